"""Finds two passages that give different answers to one question."""

from collections.abc import Sequence
from typing import NamedTuple

from evident.evidence.facts.records import Contradiction
from evident.evidence.questions.ranking import SearchQuery
from evident.evidence.questions.records import SHOWN_PASSAGES, Candidate
from evident.evidence.questions.topics import is_mentioned
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.tokens import find_terms


class AnswerConflict(NamedTuple):
    first: Candidate
    second: Candidate
    difference: str


def find_answer_conflict(
    query: SearchQuery, ranked: Sequence[Candidate], contradictions: Sequence[Contradiction]
) -> AnswerConflict | None:
    """Finds a contradiction on the question's subject that has a leading passage as one side."""
    found = {(each.page.url, each.passage): each for each in ranked}
    for contradiction in contradictions:
        sides = [
            found.get((side.page.url, side.passage)) or Candidate(side.page, side.passage)
            for side in contradiction.sides
            if side.source == "page" and side.page.kind != "article"
        ]
        leading = [candidate for candidate in ranked[:SHOWN_PASSAGES] if candidate in sides]
        is_visible = not any(side.is_hidden for side in sides)
        if len(sides) == 2 and leading and is_visible and _is_asked_about(query, contradiction):
            first, second = sorted(sides, key=lambda side: side != leading[0])
            return AnswerConflict(first, second, f"{contradiction.title}.")
    return None


def _is_asked_about(query: SearchQuery, contradiction: Contradiction) -> bool:
    """Tells whether the question names the plan or the feature, or has the subject's topic."""
    shared = set(find_terms(contradiction.about, STOP_WORDS)) & set(query.terms)
    return bool(shared) or any(is_mentioned(topic, contradiction.about) for topic in query.topics)
