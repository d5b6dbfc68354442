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
from evident.evidence.text.amounts import prices
from evident.evidence.text.normalize import fold, words

_MOST_TERMS = 24
_UNSPACED = re.compile("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+)")
_GRAMMAR = re.compile("[\u3041-\u309f]")
_HANGUL = re.compile("[\uac00-\ud7af]")
_INFLECTIONS = ("", "s", "es", "d", "ed", "ing", "en", "e")
_IN_A_COMPOUND = 0.5
_AS_KIN = 0.7
_LIGHT = 0.3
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
    stem: str
    spaced: bool  # whether its script marks where words start
    kin: frozenset[str]
    share: float = 1.0  # less for a light word, or for one pair of a word's letters

    def found_in(self, text: str) -> Iterator[tuple[int, float]]:
        """Offsets in folded text, each with how fully it stands for this term."""
        yield from _occurrences(self.stem, self.spaced, text)
        for other in self.kin:
            spaced = not (_UNSPACED.match(other) or _HANGUL.match(other))
            found = _occurrences(other, spaced, text)
            yield from ((at, _AS_KIN) for at, credit in found if credit == 1)


class Objective:
    def __init__(self, text: str | None, language: str = "") -> None:
        self.text = text
        folded = fold(text or "")
        for phrase, plain in lexicon.PHRASES:
            folded = phrase.sub(plain, folded)
        self.terms = _terms(folded, language[:2].lower())
        self.shape = next((a for asks, a in lexicon.ANSWER_SHAPES if asks.search(folded)), None)
        self.asks_price = self.shape is lexicon.ANSWER_SHAPES[0][1]

    def is_implied(self, term: Term, answer: str) -> bool:
        """An amount says "cost" without the word, and a recurring one says "plan" too."""
        if not self.asks_price:
            return False
        is_plan = term.kin == lexicon.PLAN_WORDS and any(price.period for price in prices(answer))
        return is_plan or term.kin == lexicon.PRICE_WORDS


@lru_cache(maxsize=64)
def _terms(question: str, language: str) -> tuple[Term, ...]:
    terms: dict[str, Term] = {}
    # `words` would split Thai and Hindi at their vowel signs, so unspaced scripts come out first.
    for number, part in enumerate(_UNSPACED.split(question)):
        for term in _pairs(part) if number % 2 else _stems(part, language):
            terms.setdefault(term.stem, term)
    return tuple(terms.values())[:_MOST_TERMS]


def _stems(text: str, language: str) -> Iterator[Term]:
    for word in words(text):
        if word in lexicon.STOP_WORDS or (len(word) == 1 and not word.isdigit()):
            continue
        if _HANGUL.match(word):  # endings are joined on, and most roots are two syllables
            yield Term(word[:2], False, _kin(word))
        else:
            stem = _stem(word, language)
            share = _LIGHT if word in lexicon.LIGHT_WORDS else 1
            yield Term(stem if len(stem) >= 3 else word, True, _kin(word), share)


def _pairs(run: str) -> Iterator[Term]:
    pairs = [run[at : at + 2] for at in range(max(1, len(run) - 1))]
    for pair in pairs:
        if pair not in lexicon.STOP_WORDS and not _GRAMMAR.search(pair):
            yield Term(pair, False, _kin(pair), 0.6)
    # "電話はいくら" asks for a price in letters that are otherwise only grammar.
    if word := next((w for w in lexicon.PRICE_WORDS if _GRAMMAR.match(w) and w in run), None):
        yield Term(word, False, _kin(word))


def _kin(word: str) -> frozenset[str]:
    def is_member(other: str) -> bool:
        return word.startswith(other) and _is_whole(other, word[len(other) :])

    return next((group for group in lexicon.KIN if any(map(is_member, group))), frozenset())


def _occurrences(stem: str, spaced: bool, text: str) -> Iterator[tuple[int, float]]:
    for found in _pattern(stem).finditer(text):
        at = found.start()
        starts_word = at == 0 or not text[at - 1].isalnum()
        if not spaced or (starts_word and _is_whole(stem, found[1])):
            yield at, 1.0
        elif len(stem) >= 4 and (starts_word or found[1] in _INFLECTIONS):
            yield at, _IN_A_COMPOUND


def _is_whole(stem: str, ending: str) -> bool:
    """The shorter the stem, the less may follow: "pro" is not "product", nor "cost" "costume"."""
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
    """Only as much as the word itself starts with: "policy" stems to "polici"."""
    stemmed = fold(snowballstemmer.stemmer(_STEMMERS.get(language, "english")).stemWord(word))
    return "".join(
        a for a, _ in takewhile(lambda p: p[0] == p[1], zip(word, stemmed, strict=False))
    )
