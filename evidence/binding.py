"""Binding a quote that someone offers to the text that a step captured. Nothing else is cited."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from evidence.finding import Citation, CitedFrom
from evidence.step import Step
from evidence.text import as_read, bind, count, fold, opening, sentences

_SHORTLIST = 8
_LONGEST_NEAREST = 400


class Unbound(NamedTuple):
    reason: str
    nearest: str = ""


def bind_quote(
    steps: Sequence[Step], number: int, quote: str, element: int | None = None
) -> list[Citation] | Unbound:
    """One citation, or one for each element that the quote runs over."""
    if not 0 <= number < len(steps):
        return Unbound(f"There is no step {number}; the run has {count(len(steps), 'step')}.")
    step = steps[number]
    if step.fault:
        return Unbound(f"Step {number} is a wall or an error, which is not the site's content.")
    if citations := _in_elements(step, number, quote, element) or _in_declarations(
        step, number, quote
    ):
        return citations
    holders = [n for n, other in enumerate(steps) if not other.fault and bind(quote, other.text)]
    elsewhere = f" It is in step {holders[0]}." if holders else ""
    return Unbound(
        f"The quote is not in the visible text of step {number}.{elsewhere}", nearest(step, quote)
    )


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
        list(_spread(step, number, bound))
        if step.elements
        else [Citation(number, None, bound, "source")]
    )


def _spread(step: Step, number: int, bound: str) -> Iterator[Citation]:
    start = step.text.index(bound)
    offset = 0
    for index, element in enumerate(step.elements):
        low, high = max(0, start - offset), max(0, start + len(bound) - offset)
        if piece := element.text[low:high].strip():
            yield Citation(number, index, piece)
        offset += len(element.text) + 1


def _in_declarations(step: Step, number: int, quote: str) -> list[Citation]:
    head = step.head
    said = (step.title, head.description, head.canonical, head.robots, *head.social.values())
    declared: dict[CitedFrom, Sequence[str]] = {"head": said, "json_ld": head.json_ld}
    found = ((source, bind(quote, text)) for source, texts in declared.items() for text in texts)
    return [Citation(number, None, bound, source) for source, bound in found if bound][:1]


def _pairs(text: str) -> set[str]:
    return {text[at : at + 2] for at in range(len(text) - 1)}
