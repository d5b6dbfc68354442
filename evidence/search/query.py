"""A visitor's question, as the terms to look for.

Only the question is stemmed. Pages are searched for each stem as the start of a word, which works
in any language and costs one scan of the text for each term.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import snowballstemmer

from evident.evidence.text import lexicon
from evident.evidence.text.amounts import find_prices
from evident.evidence.text.normalize import fold, split_words
from evident.evidence.text.tokens import HANGUL, HIRAGANA, UNSPACED_LETTERS, split_into_pairs

_MOST_TERMS = 24
_UNSPACED = re.compile(f"([{UNSPACED_LETTERS}]+)")
_GRAMMAR = re.compile(f"[{HIRAGANA}]")  # Japanese writes its particles and endings in these.
_HANGUL = re.compile(f"[{HANGUL}]")
_INFLECTIONS = ("", "s", "es", "d", "ed", "ing", "en", "e")
# The credit for a term that is found inside a longer word, and for a synonym of it.
_IN_A_COMPOUND = 0.5
_AS_SYNONYM = 0.7
_LIGHT_WORD_SHARE = 0.3
_STEMMERS = {
    "ar": "arabic",
    "ca": "catalan",
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "es": "spanish",
    "et": "estonian",
    "fa": "persian",
    "fi": "finnish",
    "fr": "french",
    "hi": "hindi",
    "hu": "hungarian",
    "id": "indonesian",
    "it": "italian",
    "lt": "lithuanian",
    "nb": "norwegian",
    "nl": "dutch",
    "no": "norwegian",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sr": "serbian",
    "sv": "swedish",
    "tr": "turkish",
    "uk": "ukrainian",
}


class Term(NamedTuple):
    """One stem to search for, with its synonyms."""

    stem: str
    spaced: bool  # whether its script marks where words start
    synonyms: frozenset[str]
    share: float = 1.0  # its weight, which is lower for a common word or a pair of letters

    def find_in(self, text: str) -> Iterator[tuple[int, float]]:
        """Yields each offset at which folded text has this term, with a credit from 0 to 1."""
        yield from _find_occurrences(self.stem, self.spaced, text)
        for other in self.synonyms:
            spaced = not (_UNSPACED.match(other) or _HANGUL.match(other))
            found = _find_occurrences(other, spaced, text)
            yield from ((at, _AS_SYNONYM) for at, credit in found if credit == 1)


class Objective:
    """A question, with its terms and the pattern (`shape`) that its answer should match."""

    def __init__(self, text: str | None, language: str = "") -> None:
        self.text = text
        folded = fold(text or "")
        for phrase, plain in lexicon.PHRASES:
            folded = phrase.sub(plain, folded)
        self.terms = _extract_terms(folded, language[:2].lower())
        self.shape = next((a for asks, a in lexicon.ANSWER_PATTERNS if asks.search(folded)), None)
        self.asks_price = self.shape is lexicon.ANSWER_PATTERNS[0][1]

    def is_implied(self, term: Term, answer: str) -> bool:
        """Tells whether the answer implies a term of a question about prices.

        Any amount implies "cost", and a recurring amount implies "plan" too.
        """
        if not self.asks_price:
            return False
        is_plan = term.synonyms == lexicon.PLAN_WORDS and any(
            price.period for price in find_prices(answer)
        )
        return is_plan or term.synonyms == lexicon.PRICE_WORDS


@lru_cache(maxsize=64)
def _extract_terms(question: str, language: str) -> tuple[Term, ...]:
    terms: dict[str, Term] = {}
    # `words` would split Thai and Hindi at their vowel signs, so unspaced scripts come out first.
    for number, part in enumerate(_UNSPACED.split(question)):
        for term in _terms_from_pairs(part) if number % 2 else _terms_from_words(part, language):
            terms.setdefault(term.stem, term)
    return tuple(terms.values())[:_MOST_TERMS]


def _terms_from_words(text: str, language: str) -> Iterator[Term]:
    for word in split_words(text):
        if word in lexicon.STOP_WORDS or (len(word) == 1 and not word.isdigit()):
            continue
        if _HANGUL.match(word):  # Korean joins endings on, and most roots have two syllables.
            yield Term(word[:2], False, _find_synonyms(word))
        else:
            stem = _stem(word, language)
            share = _LIGHT_WORD_SHARE if word in lexicon.GENERIC_WORDS else 1
            yield Term(stem if len(stem) >= 3 else word, True, _find_synonyms(word), share)


def _terms_from_pairs(run: str) -> Iterator[Term]:
    for pair in split_into_pairs(run):
        if pair not in lexicon.STOP_WORDS and not _GRAMMAR.search(pair):
            yield Term(pair, False, _find_synonyms(pair), 0.6)
    # "電話はいくら" asks for a price with a word in hiragana, which the loop above skips.
    if word := next((w for w in lexicon.PRICE_WORDS if _GRAMMAR.match(w) and w in run), None):
        yield Term(word, False, _find_synonyms(word))


def _find_synonyms(word: str) -> frozenset[str]:
    def is_member(other: str) -> bool:
        return word.startswith(other) and _is_inflection(other, word[len(other) :])

    return next(
        (group for group in lexicon.SYNONYM_GROUPS if any(map(is_member, group))), frozenset()
    )


def _find_occurrences(stem: str, spaced: bool, text: str) -> Iterator[tuple[int, float]]:
    for found in _pattern(stem).finditer(text):
        at = found.start()
        starts_word = at == 0 or not text[at - 1].isalnum()
        if not spaced or (starts_word and _is_inflection(stem, found[1])):
            yield at, 1.0
        elif len(stem) >= 4 and (starts_word or found[1] in _INFLECTIONS):
            yield at, _IN_A_COMPOUND


def _is_inflection(stem: str, ending: str) -> bool:
    """Tells whether the stem and this ending are still the same word.

    A shorter stem allows fewer endings: "pro" is not "product", and "cost" is not "costume".
    """
    if not stem.isascii():
        return len(ending) <= 4
    return (
        ending in _INFLECTIONS
        or len(stem) >= 6
        or (len(stem) == 5 and len(ending) <= 3)
        or (
            len(stem) == 4 and ending in ("et", "er", "ly", "ping", "ped", "ment", "ning", "o", "i")
        )
    )


@lru_cache(maxsize=1024)
def _pattern(stem: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(stem)}(?=([^\W_]{{0,12}}))")


def _stem(word: str, language: str) -> str:
    """Returns the part of the stem that the word starts with: "policy" stems to "polici"."""
    stemmed = fold(snowballstemmer.stemmer(_STEMMERS.get(language, "english")).stemWord(word))
    return "".join(
        a for a, _ in takewhile(lambda p: p[0] == p[1], zip(word, stemmed, strict=False))
    )
