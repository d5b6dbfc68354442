"""Lists what a page's frames say, for the gate. A frame is compared by its words alone."""

from collections.abc import Iterator, Mapping

from evident.actors.browser import probe
from evident.actors.browser.capture.read_page import PageReading, ReadDocument
from evident.evidence.capture.step import Box
from evident.evidence.capture.urls import web_url
from evident.evidence.gate.records import GateElement

_LINE_HEIGHT = 20


def list_framed_words(reading: PageReading, frames: Mapping[int, Box]) -> Iterator[GateElement]:
    """Yields the text in each of `frames`, or else the host of a frame that was not loaded."""
    for element, (document, _) in zip(reading.elements, reading.origins, strict=True):
        if (
            document.place
            and (outermost := _find_outermost(document, document.place)).key in frames
        ):
            box = frames[outermost.key]
            line = Box(box.x, box.y + element.top - outermost.top, box.width, _LINE_HEIGHT)
            is_clipped = line.within(box) is None
            yield GateElement(
                "text", element.shown, outermost.selector, line, clipped=is_clipped, is_framed=True
            )
    for parent, place, address in reading.unread:
        outermost, url = _find_outermost(parent, place), web_url(address)
        if url and outermost.key in frames:
            label, box = f"Frame from {url.host}", frames[outermost.key]
            yield GateElement("text", label, outermost.selector, box, is_framed=True)


def _find_outermost(document: ReadDocument, place: probe.ProbedFrame) -> probe.ProbedFrame:
    return [place, *(outer for _, outer in document.list_lineage())][-1]
