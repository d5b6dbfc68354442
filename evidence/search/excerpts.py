"""Cutting a long source down to the sentences that are relevant to some claims.

A sentence scores by the rare words that it shares with a claim. The best sentences are taken first,
and then those with words that the best lack, because a claim's parts are often stated far apart.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import split_sentences
from evident.evidence.text.tokens import find_terms

PER_CLAIM = 4000  # characters
_LONGEST_SENTENCE = 600
_MOST_RANKED = 300
_REPEAT_DISCOUNT = 0.6  # A word's weight is multiplied by this each time a chosen sentence has it.
_FROM_NEIGHBOUR = {-2: 0.1, -1: 0.25, 1: 0.2, 2: 0.1}
# The first sentences get a bonus, because a title, date or byline is not repeated later.
_OPENING_BONUS = 0.25
_OPENING_LENGTH = 6
# The bonuses for neighbours and for the first sentences shrink with each sentence that is chosen.
_BONUS_DECAY, _BONUS_FLOOR = 0.9, 0.3
_LENGTH_PENALTY = 0.4


def split_blocks(blocks: Iterable[str]) -> list[str]:
    """Splits blocks into exact pieces, of which none is too long to be chosen."""
    pattern = re.compile(rf"\S.{{0,{_LONGEST_SENTENCE}}}(?=\s|$)|\S{{1,{_LONGEST_SENTENCE}}}")
    return [
        p for block in blocks for whole in split_sentences(block) for p in pattern.findall(whole)
    ]


def select_excerpts(
    claims: Sequence[str], source: Sequence[str], room: int = PER_CLAIM
) -> list[int]:
    """Returns the indexes of the best sentences that fit in `room`. Each claim has a share."""
    terms_in = [set(find_terms(sentence, STOP_WORDS)) for sentence in source]
    rounds = zip_longest(*(_rank_sentences(claim, source, terms_in) for claim in claims))
    ranked = (index for picks in rounds for index in picks if index is not None)
    kept: list[int] = []
    for index in dict.fromkeys([*ranked, *range(len(source))]):
        if len(source[index]) + 1 <= room:
            kept.append(index)
            room -= len(source[index]) + 1
    return sorted(kept)


def join_passages(source: Sequence[str], kept: Sequence[int]) -> list[str]:
    """Returns the kept sentences, with those that were neighbours joined into one passage."""
    joined: list[str] = []
    for before, index in zip([-2, *kept], kept, strict=False):
        joined.append(f"{joined.pop()}\n{source[index]}" if index == before + 1 else source[index])
    return joined


def _rank_sentences(
    claim: str, source: Sequence[str], terms_in: Sequence[set[str]]
) -> Iterator[int]:
    wanted = set(find_terms(claim, STOP_WORDS))
    shared = [sorted(terms & wanted) for terms in terms_in]
    frequency = Counter(term for terms in shared for term in terms)
    weight = {term: math.log(1 + len(source) / number) for term, number in frequency.items()}
    own = [sum(map(weight.__getitem__, terms)) for terms in shared]
    best = max(own, default=0)
    bonus = [
        sum(
            share * own[at + offset]
            for offset, share in _FROM_NEIGHBOUR.items()
            if 0 <= at + offset < len(own)
        )
        + _OPENING_BONUS * best * math.exp(-at / _OPENING_LENGTH)
        for at in range(len(own))
    ]

    def score(at: int) -> float:
        found = sum(map(weight.__getitem__, shared[at]))
        return float((found + bonus[at] * bonus_share) / (len(source[at]) + 40) ** _LENGTH_PENALTY)

    bonus_share = 1.0
    left = sorted(range(len(source)), key=score, reverse=True)[:_MOST_RANKED]
    length = 0
    while left and length < 2 * PER_CLAIM:
        left.remove(chosen := max(left, key=score))
        yield chosen
        length += len(source[chosen])
        bonus_share = max(_BONUS_FLOOR, bonus_share * _BONUS_DECAY)
        for term in shared[chosen]:
            weight[term] *= _REPEAT_DISCOUNT
