"""Ranks the passages that may answer a question.

The score adds the rerankers' logits, the embeddings' cosines, shared words and topics, and the kind
of passage and page. docs/benchmarks.md says how the weights were chosen.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.questions.details import find_asked_detail, has_detail
from evident.evidence.questions.records import BuyerQuestion, Candidate, ModelPair
from evident.evidence.questions.topics import (
    TOPICS,
    Topic,
    find_asked_topics,
    is_mentioned,
    is_written_about,
)
from evident.evidence.snapshot.page_kinds import PageKind
from evident.evidence.snapshot.records import Passage, PassageForm, Zone
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import fold, split_sentences
from evident.evidence.text.tokens import find_terms


class _Weights(NamedTuple):
    logit: float
    close_logit: float
    similarity: float
    closest_sentence: float
    topics: float
    words: float
    place: float  # It scales the tables below.


# The multilingual embedder is the weaker one, so shared words count for more beside it.
_WEIGHTS: dict[ModelPair | None, _Weights] = {
    "english": _Weights(1, 3, 20, 12, 4, 0, 1),
    "multilingual": _Weights(0.4, 0.6, 2, 6, 4, 3, 0.7),
    None: _Weights(0, 0, 0, 0, 4, 12, 0.5),
}
_OF_PAGE: dict[PageKind, float] = {
    "pricing": 1.8, "help": 1, "terms": 0.2, "article": -4, "privacy": -3, "account": -3,
}  # fmt: skip
_OF_FORM: dict[PassageForm, float] = {"prose": -1, "heading": -2, "link": -4}
_OF_ZONE: dict[Zone, float] = {"review": -5, "menu": -1}
_UNDER_A_QUESTION = 1.5
_FAR_FROM_ENTRY = -1.5
_OF_LENGTH = 0.9  # for each time that a passage is e times longer than the usual one
_USUAL_LENGTH = 200
_HIDDEN = -3
_LACKS_DETAIL = -2
_LACKS_SUBJECT = -3
_MOST_TERMS = 40
_MOSTLY_THE_SAME = 0.8
# These are terms: the "t" is that of "don't", and "pa" is "pas".
_NEGATIONS = {"no", "not", "t", "canno", "never", "nicht", "kein", "keine", "pa", "non", "niet"}
# These say what an answer looks like, and not what it is about.
GENERAL_TOPICS = ("price", "duration", "limit", "free")


class SearchQuery:
    """A question, prepared for the search. `pair` is None for a search by keyword."""

    def __init__(self, question: BuyerQuestion, pair: ModelPair | None) -> None:
        self.question, self.pair = question, pair
        self.topics: list[Topic] = [TOPICS[name] for name in question.topics] or find_asked_topics(
            question.text
        )
        self.detail = question.detail if question.name else find_asked_detail(question.text)
        self.terms = tuple(dict.fromkeys(find_terms(question.text, STOP_WORDS)))[:_MOST_TERMS]

    @property
    def text(self) -> str:
        """The question for the models. English gains the usual word for each of its topics."""
        usual = (t.name for t in self.topics if t.name not in ("duration", "limit"))
        unsaid = (name for name in usual if name not in fold(self.question.text))
        return " ".join([self.question.text, *(unsaid if self.pair == "english" else ())])

    @property
    def keywords(self) -> tuple[str, ...]:
        """Its own terms, and those of its topics."""
        related = (t for topic in self.topics for w in topic.keywords for t in find_terms(w, ()))
        return tuple(dict.fromkeys([*self.terms, *related]))

    def has_subjects_in(self, passages: Sequence[Passage]) -> bool:
        """Tells whether each topic that the question is about is in one of the passages."""
        subjects = (topic for topic in self.topics if topic.name not in GENERAL_TOPICS)
        return all(any(is_mentioned(t, p.in_context) for p in passages) for t in subjects)

    def measure_cover(self, passage: Passage) -> float:
        """Returns the share of the terms that the passage has, itself or through their topic."""
        folded, covered = fold(self.question.text), set(list_index_terms(passage))
        for topic in self.topics:
            if is_written_about(topic, passage.in_context):
                for found in topic.asked.finditer(folded):
                    rest_of_word = folded[found.end() :].partition(" ")[0]
                    covered.update(find_terms(found[0] + rest_of_word, ()))
        return len(covered & set(self.terms)) / max(1, len(self.terms))

    def lacks_detail_in(self, passage: Passage) -> bool:
        return self.detail is not None and not has_detail(self.detail, passage.text)

    def is_stated_in(self, passage: Passage) -> bool:
        """Tells whether the passage is about all the question's topics, and has its detail."""
        return not self.lacks_detail_in(passage) and all(
            is_written_about(topic, passage.in_context) for topic in self.topics
        )

    def share_topics(self, passage: Passage) -> float:
        shared = [is_written_about(topic, passage.in_context) for topic in self.topics]
        return sum(shared) / max(1, len(shared))


def list_index_terms(passage: Passage) -> list[str]:
    return list(find_terms(passage.in_context, STOP_WORDS))


def split_passage(passage: Passage) -> list[str]:
    lines = (passage.reading or passage.text).splitlines()
    return [sentence for line in lines for sentence in split_sentences(line)]


def weigh_rarity(frequencies: Mapping[str, int], passages: int) -> dict[str, float]:
    """Returns each term's share of the question, from the number of passages that have it."""
    rarity = {term: math.log((passages + 2) / (n + 1)) for term, n in frequencies.items()}
    return {term: value / sum(rarity.values()) for term, value in rarity.items()}


def rank_candidates(
    query: SearchQuery, candidates: Iterable[Candidate], rarity: Mapping[str, float]
) -> list[Candidate]:
    """Returns the candidates with their scores, best first."""
    scored = (replace(c, score=round(_score(query, c, rarity), 3)) for c in candidates)
    return sorted(scored, key=lambda candidate: -candidate.score)


def drop_repeats(ranked: Iterable[Candidate]) -> list[Candidate]:
    """Drops each passage that repeats a better one's figures, negations and most of its words."""
    kept: list[tuple[Candidate, set[str]]] = []
    for candidate in ranked:
        terms = set(find_terms(candidate.passage.reading or candidate.passage.text, ()))
        figures = {term for term in terms if term[:1].isdigit() or term in _NEGATIONS}
        if not any(
            figures <= better
            and (better & _NEGATIONS) <= terms
            and len(terms & better) >= _MOSTLY_THE_SAME * len(terms | better)
            for _, better in kept
        ):
            kept.append((candidate, terms))
    return [candidate for candidate, _ in kept]


def share_words(passage: Passage, rarity: Mapping[str, float]) -> float:
    return math.fsum(rarity.get(term, 0) for term in set(list_index_terms(passage)))


def _score(query: SearchQuery, candidate: Candidate, rarity: Mapping[str, float]) -> float:
    weights, passage = _WEIGHTS[query.pair], candidate.passage
    place = (
        _OF_PAGE.get(candidate.page.kind, 0)
        + _FAR_FROM_ENTRY * (candidate.page.clicks not in (0, 1))
        + _OF_FORM.get(passage.form, 0)
        + _OF_ZONE.get(passage.zone, 0)
        + _UNDER_A_QUESTION * any(heading.endswith("?") for heading in passage.headings[-1:])
        + _OF_LENGTH * math.log(len(passage.text) / _USUAL_LENGTH)
    )
    return (
        weights.logit * candidate.logit
        + weights.close_logit * candidate.close_logit
        + weights.similarity * candidate.similarity
        + weights.closest_sentence * candidate.closest_sentence
        + weights.topics * query.share_topics(passage)
        + weights.words * share_words(passage, rarity)
        + weights.place * place
        + _HIDDEN * candidate.is_hidden
        + _LACKS_SUBJECT * (not query.has_subjects_in([passage]))
        + _LACKS_DETAIL * query.lacks_detail_in(passage)
    )
