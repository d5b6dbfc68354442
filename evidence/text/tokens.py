"""How text is cut into terms for ranking and comparing: scripts with no spaces, and short stems.

The constants are ranges of characters, to be used inside the brackets of a regular expression.
"""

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
UNSPACED_TEXT_AND_KOREAN = UNSPACED_TEXT + "\ua000-\ud7ff"

_SHORT_STEM = 5


def shorten_to_stem(word: str) -> str:
    """Returns the first letters of a word, which most of its forms share in any language.

    This is for comparing two texts. A question is stemmed with Snowball in `search/query.py`,
    because there the site's language is known and a wrong match costs more.
    """
    return word[:_SHORT_STEM]


def split_into_pairs(text: str) -> list[str]:
    """Returns each two neighbouring letters, which serve as words where there are no spaces."""
    return [text[at : at + 2] for at in range(max(1, len(text) - 1))]
