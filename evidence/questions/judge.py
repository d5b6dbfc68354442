"""Decides a question's status from the passages that the search found for it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import parse
from evident.evidence.facts.records import Contradiction
from evident.evidence.questions.confidence import (
    CALIBRATIONS,
    AnswerSigns,
    Calibration,
    estimate_confidence,
    measure_signs,
)
from evident.evidence.questions.conflicts import find_answer_conflict
from evident.evidence.questions.locate import PassageLocator
from evident.evidence.questions.ranking import (
    SearchQuery,
    drop_repeats,
    rank_candidates,
    weigh_rarity,
)
from evident.evidence.questions.records import (
    SHOWN_PASSAGES,
    BuyerQuestion,
    Candidate,
    QuestionStatus,
    SearchedQuestion,
)
from evident.evidence.questions.standard_answers import (
    is_standard_answer,
    is_topic_absent,
    put_answers_first,
)
from evident.evidence.questions.topic_words import LANGUAGES
from evident.evidence.snapshot.coverage import is_thorough
from evident.evidence.snapshot.page_kinds import SIDE_PAGES, PageKind
from evident.evidence.snapshot.records import Passage, Snapshot
from evident.evidence.text.placeholders import is_placeholder

_KEPT = 5
_SHORTEST_NEAREST = 20  # characters
_SURE_IF_COVERED = 0.6  # This confidence is enough for a passage that has all the question's terms.
_FEW_PASSAGES = 10  # With fewer, the confidence has no others to compare the best one with.
_PAGE_FOR_TOPIC: dict[str, PageKind] = {
    **dict.fromkeys(("price", "discount", "setup fee", "tax", "annual", "trial"), "pricing"),
    **dict.fromkeys(("refund", "return", "cancel", "warranty", "delivery", "uptime"), "terms"),
    **dict.fromkeys(("contact", "address", "opening hours", "support", "parking"), "contact"),
}


class SearchResult(NamedTuple):
    """What the index and the models found for one question."""

    query: SearchQuery
    candidates: Sequence[Candidate]
    frequencies: Mapping[str, int]  # how many passages have each of the question's terms
    passages: int
    models: tuple[str, ...] = ()

    def rank(self) -> list[Candidate]:
        rarity = weigh_rarity(self.frequencies, self.passages)
        ranked = rank_candidates(self.query, self.candidates, rarity)
        return put_answers_first(self.query, ranked) if self.query.question.name else ranked

    def measure(self, ranked: Sequence[Candidate], language: str) -> AnswerSigns:
        rarity = weigh_rarity(self.frequencies, self.passages)
        return measure_signs(self.query, ranked, self.frequencies, rarity, language)


def judge_questions(
    results: Sequence[SearchResult],
    snapshot: Snapshot,
    steps: Sequence[Step],
    contradictions: Sequence[Contradiction] = (),
    kept: int = _KEPT,
) -> tuple[SearchedQuestion, ...]:
    """Gives each question its status. `steps` tell which passages a visitor cannot see."""
    locator = PassageLocator(steps)
    return tuple(
        _judge(_mark_hidden(result, locator), snapshot, contradictions, kept) for result in results
    )


def count_rendered_passages(question: BuyerQuestion) -> int:
    return 1 if question.name else SHOWN_PASSAGES


def _mark_hidden(result: SearchResult, locator: PassageLocator) -> SearchResult:
    """Marks the passages that did not show, among those that a scan tries to show."""
    ranked, tried = drop_repeats(result.rank()), count_rendered_passages(result.query.question)
    marked = [replace(c, is_hidden=locator.is_hidden(c)) for c in ranked[:tried]]
    return result._replace(candidates=[*marked, *ranked[tried:]])


def _judge(
    result: SearchResult, snapshot: Snapshot, contradictions: Sequence[Contradiction], kept: int
) -> SearchedQuestion:
    query, ranked = result.query, result.rank()
    searched = SearchedQuestion(query.question, "possible", models=result.models)
    if not ranked:
        return replace(searched, note="No passage that was read has the question's words.")
    if query.pair:
        signs, calibration = result.measure(ranked, snapshot.language), CALIBRATIONS[query.pair]
        confidence = estimate_confidence(signs, calibration)
        status, note = _decide_status(query, ranked, confidence, calibration, snapshot)
        stored = tuple(round(float(sign), 3) for sign in signs)
        searched = replace(searched, status=status, note=note, confidence=confidence, signs=stored)
    if conflict := find_answer_conflict(query, ranked, contradictions):
        first, second, difference = conflict
        searched = replace(searched, status="conflicting", note=difference)
        ranked = [first, second, *(c for c in ranked if c not in (first, second))]
    if searched.status == "not_found":
        ranked = sorted(ranked, key=lambda each: _says_little(each.passage))
    place = _find_place(query, ranked, snapshot)
    return replace(searched, candidates=tuple(ranked[:kept]), belongs_at=place)


def _says_little(passage: Passage) -> bool:
    """Tells whether it is a link, a heading or a label, which makes a poor nearest passage."""
    return not passage.is_statement or len(passage.text) < _SHORTEST_NEAREST


def _is_only_placeholder(passage: Passage) -> bool:
    lines = [line for line in passage.text.splitlines() if line not in passage.headings]
    return bool(lines) and all(map(is_placeholder, lines))


def _decide_status(
    query: SearchQuery,
    ranked: Sequence[Candidate],
    confidence: float,
    calibration: Calibration,
    snapshot: Snapshot,
) -> tuple[QuestionStatus, str]:
    """Returns the status, and the reason if something keeps it at `possible`."""
    best = ranked[0].passage
    is_sure, cover = confidence >= calibration.answered_from, query.measure_cover(best)
    if query.question.name:
        # A question of one term is covered by any word of its topic, which proves little.
        is_sure |= cover == 1 and len(query.terms) > 1
        is_answered = is_standard_answer(query, ranked[0], is_sure=is_sure)
        is_absent = snapshot.language in LANGUAGES and is_topic_absent(query, ranked)
    else:
        is_sure |= cover == 1 and confidence >= _SURE_IF_COVERED
        is_answered = is_sure and query.has_subjects_in([best]) and not query.lacks_detail_in(best)
        is_near = cover == 1 or (cover > 0 and len(ranked) < _FEW_PASSAGES)
        is_absent = confidence < calibration.not_found_below and not is_near
    if is_answered and ranked[0].is_hidden:
        return "possible", "The passage is in the page's source, but did not show."
    if is_answered and _is_only_placeholder(best):
        return "possible", "The passage is placeholder text."
    if is_answered and best.is_statement:
        return "answered", ""
    if is_absent and not is_thorough(snapshot.coverage):
        return "possible", "Nothing that was read answers it, but much of the site was not read."
    return "not_found" if is_absent else "possible", ""


def _find_place(query: SearchQuery, ranked: Sequence[Candidate], snapshot: Snapshot) -> str:
    """Returns the page for the question's topic, or the help page, or the nearest passage's."""
    by_topic = (_PAGE_FOR_TOPIC.get(topic.name) for topic in query.topics)
    kinds = filter(None, (query.question.belongs_on, *by_topic, "help"))
    linked = [page for page in snapshot.pages if page.clicks is not None]
    places = [page.url for kind in kinds for page in linked if page.kind == kind]
    nearest = [c.page.url for c in ranked if c.page.kind not in SIDE_PAGES]
    entry = [page.url for page in snapshot.pages[:1]]
    return next((url for url in (*places, *nearest, *entry) if not parse(url).is_pdf), "")
