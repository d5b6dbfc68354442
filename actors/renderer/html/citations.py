"""Citations made ready to show, and the marks that they leave on the replay's pictures."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evident.actors.renderer.html.images import Album, PictureWindow
from evident.evidence.capture.step import AssertionResult, Box, Step
from evident.evidence.capture.urls import short_name, web_url
from evident.evidence.findings.highlights import highlight
from evident.evidence.findings.records import Citation, Finding, Match
from evident.evidence.report.quote_source import source_of
from evident.evidence.text.normalize import find

_DECLARED = ("head", "json_ld")


class ShownCitation(NamedTuple):
    page: str
    anchor: str  # its mark in the replay, or else its step; empty for another run's
    quote: str
    source: str
    is_code: bool
    after: str  # the control that was used to show it
    view: PictureWindow | None
    number: int | None


@dataclass
class ReplayMark:
    """One that no crop shows is drawn only when a link leads to it."""

    anchor: str
    image: int
    boxes: Sequence[Box]
    quote: str
    numbers: list[int] = field(default_factory=list)
    is_drawn: bool = False


class Citer:
    """Of one run's steps. Only this report's own run is `replayed`."""

    def __init__(
        self, steps: Sequence[Step], pictures: Mapping[str, bytes], album: Album, *, replayed: bool
    ) -> None:
        self._steps = steps
        self._pictures = pictures
        self._album = album
        self._replayed = replayed
        self._marks: defaultdict[int, dict[tuple[int, Sequence[Box]], ReplayMark]] = defaultdict(
            dict
        )

    def __call__(
        self, pointer: Citation | Match, number: int | None = None, *, cropped: bool = True
    ) -> ShownCitation:
        if isinstance(pointer, Match):
            pointer = Citation(pointer.step, pointer.element, pointer.quote)
        step, source, view = self._steps[pointer.step], pointer.source, None
        anchor = f"step-{pointer.step}"
        image, boxes = _placement(pointer, step)
        if image is not None and boxes:
            marks = self._marks[pointer.step]
            new = ReplayMark(f"{anchor}-mark-{len(marks)}", image, boxes, pointer.quote)
            mark = marks.setdefault((image, boxes), new)
            if number and number not in mark.numbers:
                mark.numbers.append(number)
            mark.is_drawn |= cropped
            anchor = mark.anchor
            if cropped:
                content = self._pictures[step.images[image].path]
                view = self._album.crop(content, boxes, _row_headers(pointer, step, image))
        return ShownCitation(
            page="/robots.txt" if source == "robots.txt" else page_name(step.url),
            anchor=anchor if self._replayed and source != "robots.txt" else "",
            quote=pointer.quote,
            source=source_of(pointer, step),
            is_code=source in ("json_ld", "robots.txt"),
            after=step.change.control.text if step.change and source == "page" else "",
            view=view,
            number=number,
        )

    def most_telling_first(self, finding: Finding) -> tuple[list[Citation], int]:
        """And how many of them it takes to show the claim. No picture shows a declaration."""
        citations = finding.citations
        if citations and citations[0].source in _DECLARED:
            return sorted(citations, key=lambda c: c.source not in _DECLARED), 2
        pictured = sorted(citations, key=lambda c: not _placement(c, self._steps[c.step])[1])
        return pictured, 2 if finding.check == "information_agreement" else 1

    def meeting(self, step: int, assertion: AssertionResult) -> ShownCitation | None:
        """Where a page shows the text that an assertion expected."""
        if assertion.kind != "visible_text" or not assertion.outcome:
            return None
        expected, elements = str(assertion.expected), enumerate(self._steps[step].elements)
        holders = (
            n for n, element in elements if element.box and find(expected, element.text) >= 0
        )
        holder = next(holders, None)
        return None if holder is None else self(Citation(step, holder, expected))

    def marks(self, step: int) -> list[ReplayMark]:
        """Those of every citation that has been shown so far."""
        return sorted(self._marks[step].values(), key=lambda mark: (mark.image, mark.boxes[0].y))


def page_name(url: str) -> str:
    name = short_name(url) if web_url(url) else url
    return "Home page" if name == "/" else name


def short_names(urls: Iterable[str]) -> dict[str, str]:
    """Each page by the shortest end of its path that tells it from the others."""
    paths = {url: tuple(page_name(url).rstrip("/").split("/")) for url in urls}

    def ending(path: tuple[str, ...]) -> str:
        others = set(paths.values()) - {path}
        least = 2 if path[-1].startswith("index.") else 1
        lengths = (n for n in range(least, len(path)) if all(o[-n:] != path[-n:] for o in others))
        return "/".join(path[-next(lengths, len(path)) :])

    return {url: ending(path) for url, path in paths.items()}


def _placement(citation: Citation, step: Step) -> tuple[int | None, tuple[Box, ...]]:
    if citation.link is not None and (link := step.links[citation.link]).box:
        return link.image, (link.box,)
    if citation.element is None:
        return None, ()
    element = step.elements[citation.element]
    return element.image, highlight(element, citation.quote)


def _row_headers(citation: Citation, step: Step, image: int) -> list[Box]:
    """So that a price in a table keeps the name of its row."""
    if citation.element is None or not (cell := step.elements[citation.element]).box:
        return []
    headers = (step.elements[index] for index in cell.headers)
    boxes = (header.box for header in headers if header.box and header.image == image)
    return [box for box in boxes if box.y < cell.box.bottom and cell.box.y < box.bottom]
