"""Binding a quote that someone offers to the text that a step captured. Nothing else is cited."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from evident.evidence.capture.step import Step
from evident.evidence.findings.records import Citation, CitedFrom
from evident.evidence.text.normalize import as_read, bind, count, fold, opening, sentences

_SHORTLIST = 8
_LONGEST_NEAREST = 400


class Unbound(NamedTuple):
    reason: str
    nearest: str = ""


class Bound(NamedTuple):
    citations: list[Citation]
    mend: str = ""


def bind_quote(
    steps: Sequence[Step], number: int, quote: str, element: int | None = None
) -> list[Citation] | Unbound:
    """One citation, or one for each element that the quote runs over."""
    if unciteable := _unciteable(steps, number):
        return unciteable
    step = steps[number]
    if citations := _in_elements(step, number, quote, element) or _in_declarations(
        step, number, quote
    ):
        return citations
    return _not_there(steps, number, quote)._replace(nearest=nearest(step, quote))


def bind_indexed(
    steps: Sequence[Step], number: int, quote: str, element: int | None
) -> Bound | Unbound:
    """For one who was shown the indexes. A wrong one is mended only if there is no doubt."""
    if unciteable := _unciteable(steps, number):
        return unciteable
    if not any(map(str.isalnum, quote)):
        return Unbound("The quote holds no words.")
    step = steps[number]
    places = _places(step, number, quote)
    if named := next((p for p in places if element in (c.element for c in p)), None):
        return Bound(named)
    if (element is None or not places) and (declared := _in_declarations(step, number, quote)):
        return Bound(declared)
    if not places:
        return _not_there(steps, number, quote)
    wrong = "It named no element" if element is None else "It named the wrong element"
    if len(places) == 1:
        return Bound(places[0], f"{wrong}; only element {places[0][0].element} holds the quote.")
    unplaced = Citation(number, None, "\n".join(citation.quote for citation in places[0]))
    return Bound([unplaced], f"{wrong}; several hold the quote, so none is highlighted.")


def _unciteable(steps: Sequence[Step], number: int) -> Unbound | None:
    if not 0 <= number < len(steps):
        return Unbound(f"There is no step {number}; the run has {count(len(steps), 'step')}.")
    if steps[number].fault:
        return Unbound(f"Step {number} is a wall or an error, which is not the site's content.")
    return None


def _not_there(steps: Sequence[Step], number: int, quote: str) -> Unbound:
    holders = (n for n, other in enumerate(steps) if not other.fault and bind(quote, other.text))
    elsewhere = next((f" It is in step {holder}." for holder in holders), "")
    return Unbound(f"The quote is not in the visible text of step {number}.{elsewhere}")


def _places(step: Step, number: int, quote: str) -> list[list[Citation]]:
    """Each element that holds the quote, or else each run of elements that does."""
    if not (bound := bind(quote, step.text)):
        return []
    wanted = as_read(quote)
    holders = ((i, e.text) for i, e in enumerate(step.elements) if wanted in as_read(e.text))
    whole = [[Citation(number, i, own)] for i, text in holders if (own := bind(quote, text))]
    starts = (found.start() for found in re.finditer(re.escape(bound), step.text))
    return whole or [list(_spread(step, number, bound, start)) for start in starts]


def declarations(step: Step) -> Iterator[tuple[CitedFrom, str]]:
    """What can be quoted of a page beside its visible text."""
    head = step.head
    for text in (step.title, head.description, head.canonical, head.robots, *head.social.values()):
        yield "head", text
    for text in head.json_ld:
        yield "json_ld", text


def nearest(step: Step, quote: str) -> str:
    """The real passage most like a quote that is not one."""
    wanted = fold(quote)
    pairs = _pairs(wanted)
    lines = [line for line in step.text.splitlines() if line.strip()]
    passages = {
        opening(p, _LONGEST_NEAREST): None for line in lines for p in (line, *sentences(line))
    }

    def overlap(passage: str) -> float:
        own = _pairs(fold(passage))
        return len(pairs & own) / (len(pairs | own) or 1)

    shortlist = sorted(passages, key=overlap, reverse=True)[:_SHORTLIST]
    return max(shortlist, key=lambda p: SequenceMatcher(None, wanted, fold(p)).ratio(), default="")


def _in_elements(step: Step, number: int, quote: str, hinted: int | None) -> list[Citation]:
    wanted = as_read(quote)
    holders = [i for i, element in enumerate(step.elements) if wanted in as_read(element.text)]

    def preference(index: int) -> tuple[bool, ...]:
        element = step.elements[index]
        return (
            index != hinted,
            as_read(element.text) != wanted,
            element.landmark != "main",
            not element.box,
        )

    for index in sorted(holders, key=preference):
        if bound := bind(quote, step.elements[index].text):
            return [Citation(number, index, bound)]
    if not (bound := bind(quote, step.text)):
        return []
    return (
        list(_spread(step, number, bound, step.text.index(bound)))
        if step.elements
        else [Citation(number, None, bound, "source")]
    )


def _spread(step: Step, number: int, bound: str, start: int) -> Iterator[Citation]:
    offset = 0
    for index, element in enumerate(step.elements):
        low, high = max(0, start - offset), max(0, start + len(bound) - offset)
        if piece := element.text[low:high].strip():
            yield Citation(number, index, piece)
        offset += len(element.text) + 1


def _in_declarations(step: Step, number: int, quote: str) -> list[Citation]:
    found = ((source, bind(quote, text)) for source, text in declarations(step))
    return [Citation(number, None, bound, source) for source, bound in found if bound][:1]


def _pairs(text: str) -> set[str]:
    return {text[at : at + 2] for at in range(len(text) - 1)}
