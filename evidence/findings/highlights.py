"""Finding where a quote is in a run's pictures."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from evident.evidence.capture.step import Box, Element, Step, Word
from evident.evidence.capture.urls import page_key
from evident.evidence.findings.records import Citation, Finding, Match, Review
from evident.evidence.text.normalize import find_text

Pointer = TypeVar("Pointer", Citation, Match)


def find_highlight_boxes(element: Element, quote: str) -> tuple[Box, ...]:
    """Returns a box for each line of the quote, or the element's box if it has no word boxes."""
    if element.box is None:
        return ()
    start = max(find_text(quote, element.text), 0)
    first = _count_letters(element.text[:start])
    last = first + _count_letters(quote)
    # A stylesheet can add or change letters, and then counting letters finds the wrong words.
    if sum(word.letters for word in element.words) != _count_letters(element.text):
        return (element.box,)
    lines: list[Box] = []
    for word in _words_between(element.words, first, last):
        if not (box := word.box.within(element.box)):
            continue
        if lines and _continues_line(lines[-1], box):
            box = lines.pop().joined(box)
        lines.append(box)
    return tuple(lines)


def list_unpictured(review: Review, steps: Sequence[Step]) -> list[tuple[int, int]]:
    """Returns the (step, element) of each main match or citation that is in no picture."""
    main: list[Match | Citation] = [
        *review.matches[:3],
        *(c for f in review.findings for c in f.citations[:2]),
    ]
    places = ((pointer.step, pointer.element) for pointer in main)
    return [(s, e) for s, e in places if e is not None and steps[s].elements[e].image is None]


def move_to_pictured_step(pointer: Pointer, steps: Sequence[Step]) -> Pointer:
    """Moves a pointer with no picture to a capture of the same page that pictures its element."""
    if pointer.element is None or (wanted := steps[pointer.step].elements[pointer.element]).box:
        return pointer
    page = page_key(steps[pointer.step].url)
    for number, step in enumerate(steps):
        for index, element in enumerate(step.elements if page_key(step.url) == page else ()):
            if element.box and (element.text, element.selector) == (wanted.text, wanted.selector):
                moved = replace(pointer, step=number, element=index)
                return replace(moved, link=None) if isinstance(moved, Citation) else moved
    return pointer


def with_best_pictures(finding: Finding, steps: Sequence[Step]) -> Finding:
    """Returns the finding with each citation moved to a step that pictures it, if any does."""
    return replace(
        finding, citations=tuple(move_to_pictured_step(c, steps) for c in finding.citations)
    )


def _count_letters(text: str) -> int:
    return len("".join(text.split()))


def _words_between(words: Sequence[Word], first: int, last: int) -> Iterator[Word]:
    at = 0
    for word in words:
        if at < last and at + word.letters > first:
            yield word
        at += word.letters


def _continues_line(line: Box, word: Box) -> bool:
    """Tells whether the word is next to the line on either side, as text can run both ways."""
    height = min(line.height, word.height)
    shared = min(line.bottom, word.bottom) - max(line.y, word.y)
    return shared > height / 2 and max(word.x - line.right, line.x - word.right) < 2 * height
