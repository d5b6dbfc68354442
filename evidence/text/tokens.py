"""Cuts text into the stems and terms by which texts are compared and ranked.

`find_stems` is for short statements, and takes its words from `normalize.py`. `find_terms` is
for searching a long source in any script. The public constants are ranges of characters, to be used
inside the brackets of a regular expression.
"""

import re
from collections.abc import Container, Iterator

from evident.evidence.text.normalize import fold, split_words

_THAI_AND_LAO = "\u0e00-\u0eff"
_BURMESE_AND_KHMER = "\u1000-\u109f\u1780-\u17ff"
_KANA = "\u3040-\u30ff"
_HAN = "\u3400-\u9fff"
HIRAGANA = "\u3041-\u309f"
HANGUL = "\uac00-\ud7af"

# The letters of scripts that put no spaces between words. Punctuation ends a run of them.
UNSPACED_LETTERS = _THAI_AND_LAO + _BURMESE_AND_KHMER + _KANA + _HAN
# Thai, Lao, Chinese and Japanese with their punctuation, so that a run can span several sentences.
UNSPACED_TEXT = _THAI_AND_LAO + "\u2e80-\u9fff"
# The same and the blocks up to Korean, which has spaces but joins its endings on to words.
_UNSPACED_TEXT_AND_KOREAN = UNSPACED_TEXT + "\ua000-\ud7ff"

_UNSPACED = re.compile(f"[{_UNSPACED_TEXT_AND_KOREAN}]+")
_TERM = re.compile(rf"{_UNSPACED.pattern}|\d+(?:[.,]\d+)*|[^\W\d_]+")
_SHORT_STEM = 5


def find_stems(text: str, ignored: Container[str]) -> frozenset[str]:
    """Returns the stems of the text's words, leaving out the `ignored` words."""
    return frozenset(_shorten_to_stem(word) for word in split_words(text) if word not in ignored)


def find_terms(text: str, ignored: Container[str]) -> Iterator[str]:
    """Yields stems, whole numbers, and pairs of letters from scripts that have no spaces.

    Unlike `find_stems`, this keeps "1,200.50" as one term and splits "10GB" into two, so that a
    claim's amounts are found however the source writes them.
    """
    for token in _TERM.findall(fold(text)):
        if not token.isascii() and _UNSPACED.match(token):
            yield from split_into_pairs(token)
        elif token[0].isdigit():
            yield token.replace(",", "")
        elif token not in ignored:
            yield _shorten_to_stem(token.removesuffix("s"))


def _shorten_to_stem(word: str) -> str:
    """Returns the first letters of a word, which most of its forms share in any language.

    This is for comparing two texts. A question is stemmed with Snowball in `search/query.py`,
    because there the site's language is known and a wrong match costs more.
    """
    return word[:_SHORT_STEM]


def split_into_pairs(text: str) -> list[str]:
    """Returns each two neighbouring letters, which serve as words where there are no spaces."""
    return [text[at : at + 2] for at in range(max(1, len(text) - 1))]
