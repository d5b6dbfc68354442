"""Estimates how likely it is that a site answers a question, from its ranked passages.

This is a logistic regression, which `benchmarks/calibrate_questions.py` fits.
"""

import math
import re
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from evident.evidence.questions.ranking import SearchQuery, share_words
from evident.evidence.questions.records import SHOWN_PASSAGES, Candidate, ModelPair
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import fold
from evident.evidence.text.tokens import find_terms

_MOST_TERMS = 8
_BACKGROUND_RANK = 10
_MOST_BACKGROUND = 5  # A tenth passage that scores more is an answer too, as in a list of prices.
_UNRELATED_SCORE = -6  # It stands in for the tenth passage on a site that has fewer.
_ASKS_WHETHER = re.compile(
    r"(?:do|does|is|are|can|will|could|have|has|kann|gibt|ist|sind|habt|haben|est-ce|y a|peut|puis"
    r"|avez|hay|puedo|tienen|posso|avete|tem|kan|zijn|hebben|heeft)\b"
)


class AnswerSigns(NamedTuple):
    score: float  # of the best passage
    lead: float  # of that score over the tenth's
    has_topics: float  # The score of a question that has topics includes a bonus for them.
    lacks_topic: float  # The leading passages are silent on one of those topics.
    lacks_topic_anywhere: float  # All the candidates are silent on it.
    lacks_name: float  # The site never uses a name that the question does.
    lacks_detail: float  # The leading passages lack the amount or other detail that it asks for.
    shared_words: float
    nearness: float  # how much nearer the nearest passage is in meaning than the middle one
    asks_whether: float  # Sites describe what they offer, and are silent on what they do not.
    terms: float  # A longer question scores lower, whatever its answer.


class Calibration(NamedTuple):
    weights: AnswerSigns
    bias: float
    not_found_below: float
    answered_from: float


CALIBRATIONS: dict[ModelPair, Calibration] = {
    "english": Calibration(
        AnswerSigns(0.05, 0.06, -0.72, -0.22, -1.65, -0.92, -0.95, -0.11, 2.57, -0.12, 0.33),
        bias=-1.6,
        not_found_below=0.38,
        answered_from=0.80,
    ),
    "multilingual": Calibration(
        AnswerSigns(0.15, 0.16, -0.65, -0.22, -1.54, -1.44, -2.47, -0.16, 2.86, -0.17, 0.25),
        bias=-1.94,
        not_found_below=0.21,
        answered_from=0.87,
    ),
}


def measure_signs(
    query: SearchQuery,
    ranked: Sequence[Candidate],
    frequencies: Mapping[str, int],
    rarity: Mapping[str, float],
    language: str,
) -> AnswerSigns:
    leading = [candidate.passage for candidate in ranked[:SHOWN_PASSAGES]]
    ceiling = _MOST_BACKGROUND if len(ranked) >= _BACKGROUND_RANK else _UNRELATED_SCORE
    background = min(ranked[:_BACKGROUND_RANK][-1].score, ceiling)
    # German writes every noun with a capital.
    names = (w for w in query.question.text.split()[1:] if w[0].isupper() and language != "de")
    similarities = [candidate.similarity for candidate in ranked]
    return AnswerSigns(
        score=ranked[0].score,
        lead=ranked[0].score - background,
        has_topics=bool(query.topics),
        lacks_topic=not query.has_subjects_in(leading),
        lacks_topic_anywhere=not query.has_subjects_in([c.passage for c in ranked]),
        lacks_name=any(
            frequencies.get(term) == 0 and len(term) > 1
            for name in names
            for term in find_terms(name.partition("'")[0], STOP_WORDS)
        ),
        lacks_detail=all(map(query.lacks_detail_in, leading)),
        shared_words=max(share_words(passage, rarity) for passage in leading),
        nearness=max(similarities) - median(similarities),
        asks_whether=bool(_ASKS_WHETHER.match(fold(query.question.text))),
        terms=min(len(query.terms), _MOST_TERMS),
    )


def estimate_confidence(signs: AnswerSigns, calibration: Calibration) -> float:
    logit = calibration.bias + math.fsum(
        sign * weight for sign, weight in zip(signs, calibration.weights, strict=True)
    )
    return round(1 / (1 + math.exp(-logit)), 3)
