"""Binding a proposed quote to the text that a step captured. Only bound quotes are ever cited."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec import Struct

from evident.evidence.capture.step import Step
from evident.evidence.findings.proposal import ProposedQuote
from evident.evidence.findings.records import Citation, CitedFrom
from evident.evidence.text.normalize import (
    as_read,
    clip,
    clip_at_word,
    count,
    find_exact_quote,
    fold,
    split_sentences,
)

_SHORTLIST = 8
_LONGEST_NEAREST = 400
_MOST_PLACES = 12
_LONGEST_LABEL = 80

# One place where a quote occurs, as a citation for each element that the quote runs over.
_Occurrence = list[Citation]


class UnboundQuote(NamedTuple):
    """The reason why a quote was not found in the captured text."""

    reason: str


class QuotePlace(Struct, frozen=True):
    """One of several places in which a quote occurs, with the words that tell it from the rest."""

    element: int
    heading: str  # the nearest one before it
    follows: str  # the text of the element before it
    text: str


class BoundQuote(NamedTuple):
    """The citations of a quote that was found in the captured text."""

    citations: list[Citation]
    correction: str = ""  # says how a wrong or missing element index was handled
    # If the quote fits several places equally well, these are the first of them, and `citations` is
    # only a guess.
    places: tuple[QuotePlace, ...] = ()


def bind_quote(
    steps: Sequence[Step], quoted: ProposedQuote, *, saw_indexes: bool
) -> BoundQuote | UnboundQuote:
    """Finds a quote in its step, and returns citations that have the page's own spelling.

    A model is shown the index of each element (`saw_indexes`), so a wrong index is corrected only
    if exactly one element contains the quote. For anyone else the index is a hint, and the most
    likely element is chosen. If several are as likely, the result lists their `places`.
    """
    number, quote, element = quoted.step, quoted.quote, quoted.element
    if not 0 <= number < len(steps):
        return UnboundQuote(f"There is no step {number}; the run has {count(len(steps), 'step')}.")
    if steps[number].fault:
        return UnboundQuote(
            f"Step {number} failed or was blocked, so it has none of the site's content."
        )
    if saw_indexes and not any(map(str.isalnum, quote)):
        return UnboundQuote("The quote has no words.")
    step = steps[number]
    occurrences = _find_occurrences(step, number, quote)
    # A model that gives no index for words that are also in the head means the head.
    prefers_head = not occurrences or (saw_indexes and element is None)
    if prefers_head and (declared := _find_in_declarations(step, number, quote)):
        return BoundQuote([declared])
    if not occurrences:
        return UnboundQuote(_explain_absence(steps, number, quote))
    if named := next((o for o in occurrences if element in (c.element for c in o)), None):
        return BoundQuote(named)
    if saw_indexes:
        return _correct_index(occurrences, element)
    return _choose_likeliest(step, occurrences)


def list_declarations(step: Step) -> Iterator[tuple[CitedFrom, str]]:
    """Yields the texts of a page that can be quoted although they are not visible."""
    head = step.head
    for text in (step.title, head.description, head.canonical, head.robots, *head.social.values()):
        yield "head", text
    for text in (*head.json_ld, *head.microdata):
        yield "json_ld", text


def find_nearest_text(steps: Sequence[Step], quoted: ProposedQuote) -> str:
    """Returns the passage of the cited step that is most like a quote that did not bind."""
    if not 0 <= quoted.step < len(steps) or steps[quoted.step].fault:
        return ""
    wanted = fold(quoted.quote)
    pairs = _letter_pairs(wanted)
    lines = [line for line in steps[quoted.step].text.splitlines() if line.strip()]
    passages = {
        clip_at_word(p, _LONGEST_NEAREST): None
        for line in lines
        for p in (line, *split_sentences(line))
    }

    def overlap(passage: str) -> float:
        own = _letter_pairs(fold(passage))
        return len(pairs & own) / (len(pairs | own) or 1)

    shortlist = sorted(passages, key=overlap, reverse=True)[:_SHORTLIST]
    return max(shortlist, key=lambda p: SequenceMatcher(None, wanted, fold(p)).ratio(), default="")


def _find_occurrences(step: Step, number: int, quote: str) -> list[_Occurrence]:
    """Returns each element that contains the quote, or else each run of elements that does."""
    wanted = as_read(quote)
    likely = ((i, e.text) for i, e in enumerate(step.elements) if wanted in as_read(e.text))
    if whole := [
        [Citation(number, i, own)] for i, text in likely if (own := find_exact_quote(quote, text))
    ]:
        return whole
    if not (bound := find_exact_quote(quote, step.text)):
        return []
    starts = (found.start() for found in re.finditer(re.escape(bound), step.text))
    runs = [list(_split_over_elements(step, number, bound, start)) for start in starts]
    # A page that was read without a browser has text but no elements.
    return list(filter(None, runs)) or [[Citation(number, None, bound, "source")]]


def _split_over_elements(step: Step, number: int, bound: str, start: int) -> Iterator[Citation]:
    offset = 0
    for index, element in enumerate(step.elements):
        low, high = max(0, start - offset), max(0, start + len(bound) - offset)
        if piece := element.text[low:high].strip():
            yield Citation(number, index, piece)
        offset += len(element.text) + 1


def _find_in_declarations(step: Step, number: int, quote: str) -> Citation | None:
    found = ((source, find_exact_quote(quote, text)) for source, text in list_declarations(step))
    return next((Citation(number, None, bound, source) for source, bound in found if bound), None)


def _correct_index(occurrences: Sequence[_Occurrence], given: int | None) -> BoundQuote:
    first = occurrences[0]
    wrong = "It named no element" if given is None else "It named the wrong element"
    if len(occurrences) == 1:
        return BoundQuote(first, f"{wrong}; only element {first[0].element} contains the quote.")
    unplaced = Citation(first[0].step, None, "\n".join(citation.quote for citation in first))
    return BoundQuote([unplaced], f"{wrong}; several contain the quote, so none is highlighted.")


def _choose_likeliest(step: Step, occurrences: Sequence[_Occurrence]) -> BoundQuote:
    least = min(_rank_occurrence(step, occurrence) for occurrence in occurrences)
    likeliest = [each for each in occurrences if _rank_occurrence(step, each) == least]
    indexes = [each[0].element for each in likeliest if each[0].element is not None]
    if len(indexes) < 2:
        return BoundQuote(likeliest[0])
    pictured = (each for each, at in zip(likeliest, indexes, strict=True) if step.elements[at].box)
    places = tuple(_describe_place(step, index) for index in indexes[:_MOST_PLACES])
    return BoundQuote(next(pictured, likeliest[0]), places=places)


def _describe_place(step: Step, index: int) -> QuotePlace:
    before = step.elements[:index]
    heading = next((element.text for element in reversed(before) if element.level), "")
    texts = heading, before[-1].text if before else "", step.elements[index].text
    return QuotePlace(index, *(clip(text, _LONGEST_LABEL) for text in texts))


def _rank_occurrence(step: Step, occurrence: _Occurrence) -> tuple[bool, ...]:
    """Sorts first an element that is quoted whole, and is in the main content."""
    citation = occurrence[0]
    if len(occurrence) > 1 or citation.element is None:
        return ()
    element = step.elements[citation.element]
    is_whole = as_read(element.text) == as_read(citation.quote)
    return not is_whole, element.landmark != "main"


def _explain_absence(steps: Sequence[Step], number: int, quote: str) -> str:
    others = (
        n
        for n, other in enumerate(steps)
        if not other.fault and find_exact_quote(quote, other.text)
    )
    elsewhere = next((f" It is in step {other}." for other in others), "")
    return f"The quote is not in the visible text of step {number}.{elsewhere}"


def _letter_pairs(text: str) -> set[str]:
    return {text[at : at + 2] for at in range(len(text) - 1)}
