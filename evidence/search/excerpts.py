"""Cutting a long source down to the sentences that bear on some claims.

A sentence scores by the claim's rare words that it holds. The best are taken first, and then those
with words that the best lack, because a claim's parts are often stated far apart.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import fold, sentences

PER_CLAIM = 4000  # characters
_TOKEN = re.compile(r"[\u0e00-\u0eff\u2e80-\ud7ff]+|\d+(?:[.,]\d+)*|[^\W\d_]+")
_UNSPACED = re.compile("[\u0e00-\u0eff\u2e80-\ud7ff]")
_STEM = 5
_LONGEST_SENTENCE = 600
_MOST_RANKED = 300
_AGAIN = 0.6  # what a word is worth each further time that it is found
_FROM_NEIGHBOUR = {-2: 0.1, -1: 0.25, 1: 0.2, 2: 0.1}
_LEAD = 0.25  # titles, dates and bylines say what the rest takes for granted
_LEAD_LENGTH = 6
_SETTING_FADE, _SETTING_FLOOR = 0.9, 0.3  # neighbours and the lead matter less with each choice
_BREVITY = 0.4


def sentences_of(blocks: Iterable[str]) -> list[str]:
    """Each is an exact piece of its block, and none is too long to be chosen."""
    pattern = re.compile(rf"\S.{{0,{_LONGEST_SENTENCE}}}(?=\s|$)|\S{{1,{_LONGEST_SENTENCE}}}")
    return [p for block in blocks for whole in sentences(block) for p in pattern.findall(whole)]


def bearing(claims: Sequence[str], source: Sequence[str], room: int = PER_CLAIM) -> list[int]:
    """The indexes of sentences that fit in `room` characters, with each claim taking turns."""
    held = [set(_terms(sentence)) for sentence in source]
    turns = zip_longest(*(_ranked(claim, source, held) for claim in claims))
    ranked = (index for turn in turns for index in turn if index is not None)
    kept: list[int] = []
    for index in dict.fromkeys([*ranked, *range(len(source))]):
        if len(source[index]) + 1 <= room:
            kept.append(index)
            room -= len(source[index]) + 1
    return sorted(kept)


def passages(source: Sequence[str], kept: Sequence[int]) -> list[str]:
    """Sentences that were neighbours stay together."""
    joined: list[str] = []
    for before, index in zip([-2, *kept], kept, strict=False):
        joined.append(f"{joined.pop()}\n{source[index]}" if index == before + 1 else source[index])
    return joined


def _ranked(claim: str, source: Sequence[str], held: Sequence[set[str]]) -> Iterator[int]:
    wanted = set(_terms(claim))
    shared = [sorted(terms & wanted) for terms in held]
    spread = Counter(term for terms in shared for term in terms)
    weight = {term: math.log(1 + len(source) / number) for term, number in spread.items()}
    own = [sum(map(weight.__getitem__, terms)) for terms in shared]
    best = max(own, default=0)
    setting = [
        sum(
            share * own[at + way]
            for way, share in _FROM_NEIGHBOUR.items()
            if 0 <= at + way < len(own)
        )
        + _LEAD * best * math.exp(-at / _LEAD_LENGTH)
        for at in range(len(own))
    ]

    def score(at: int) -> float:
        found = sum(map(weight.__getitem__, shared[at]))
        return float((found + setting[at] * fading) / (len(source[at]) + 40) ** _BREVITY)

    fading = 1.0
    left = sorted(range(len(source)), key=score, reverse=True)[:_MOST_RANKED]
    length = 0
    while left and length < 2 * PER_CLAIM:
        left.remove(chosen := max(left, key=score))
        yield chosen
        length += len(source[chosen])
        fading = max(_SETTING_FLOOR, fading * _SETTING_FADE)
        for term in shared[chosen]:
            weight[term] *= _AGAIN


def _terms(text: str) -> Iterator[str]:
    for token in _TOKEN.findall(fold(text)):
        if _UNSPACED.match(token):
            yield from (token[at : at + 2] for at in range(max(1, len(token) - 1)))
        elif token[0].isdigit():
            yield token.replace(",", "")
        elif token not in STOP_WORDS:
            yield token.removesuffix("s")[:_STEM]
