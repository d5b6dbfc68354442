"""Measures the subjects in a frame, and converts their boxes to those of the page's screenshot."""

from collections.abc import Sequence
from typing import NamedTuple

from evident.actors.browser import probe
from evident.actors.browser.capture.read_page import ReadDocument


class PicturedDocument(NamedTuple):
    document: ReadDocument
    subjects: Sequence[int]  # The step's number for each of the document's own subjects.


async def locate_frame(document: ReadDocument) -> list[probe.FrameWindow]:
    """Returns where the frame is within each document around it, from the inside out."""
    return [
        await parent.ask("placeFrame", probe.FrameWindow, place.key)
        for parent, place in document.list_lineage()
    ]


def move_to_screenshot(
    box: probe.MeasuredBox, windows: Sequence[probe.FrameWindow]
) -> probe.MeasuredBox | None:
    """Returns the part of the box that the screenshot shows, or None if it shows none."""
    for window in windows:
        left, top, width, height = _move(window, box.x, box.y, box.width, box.height)
        sides = (left, top, left + width, top + height)
        shown = _intersect(sides, window.shown)
        if not shown or any(_intersect(shown, cover) for cover in window.covers):
            return None
        x, y, right, bottom = shown
        share = (right - x) * (bottom - y) / (width * height)
        words = [(letters, *_move(window, *place)) for letters, *place in box.words]
        box = probe.MeasuredBox(
            box.subject,
            x,
            y,
            right - x,
            bottom - y,
            box.share * share,
            words if share > 0.98 else [],
        )
    return box


def _move(window: probe.FrameWindow, *box: float) -> probe.Sides:
    x, y, width, height = (length * window.scale for length in box)
    return window.left + x, window.top + y, width, height


def _intersect(one: probe.Sides, other: probe.Sides) -> probe.Sides | None:
    left, top = max(one[0], other[0]), max(one[1], other[1])
    right, bottom = min(one[2], other[2]), min(one[3], other[3])
    return (left, top, right, bottom) if right - left >= 2 and bottom - top >= 2 else None
