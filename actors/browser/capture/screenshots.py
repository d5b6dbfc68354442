"""Takes screenshots without resizing the page, and finds the best one for each subject.

A subject is an element or a link. The step's elements are numbered first, and then its links.
"""

import base64
import io
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import anyio
from PIL import Image as Pillow

from evident.actors.browser import probe
from evident.actors.browser.capture.compact_picture import compact_png
from evident.actors.browser.capture.frame_boxes import (
    PicturedDocument,
    locate_frame,
    move_to_screenshot,
)
from evident.actors.browser.tab import Tab
from evident.evidence.capture.budget import Budget
from evident.evidence.capture.step import Box, Image, Word

MAX_IMAGE_BYTES = 2_000_000
_BAND = 6000  # A taller band of dense text would exceed MAX_IMAGE_BYTES at a readable quality.
# For each band Chromium paints the whole document, which takes seconds beyond this height.
_TALLEST_IN_BANDS = 20_000
_PICTURED_OF_TALL_PAGE = 3000
_OVERLAP = 160
_TALLEST_PNG = 3200
_PHOTO_BYTES = 150_000  # A page that loads more in images has photographs, which suit a JPEG.
_JPEG_QUALITIES = (85, 65, 45)
_WHOLE = 0.98
_MOSTLY = 0.9


class Placement(NamedTuple):
    """Where a subject is in a step's pictures. `share` is the visible part of it, up to 1."""

    image: int
    box: Box
    share: float
    words: tuple[Word, ...]


class Screenshotter:
    """Takes and keeps the pictures of one step."""

    def __init__(self, tab: Tab, budget: Budget, *, compacts: bool) -> None:
        self.images: list[Image] = []
        self.pictures: list[bytes] = []
        self.placements: dict[int, Placement] = {}
        self.documents: list[PicturedDocument] = []  # The page, and then its frames.
        self._tab = tab
        self._budget = budget
        self._compacts = compacts
        # A step gets a share of what is left, so that later pages can still be pictured.
        self._allowance = budget.left("image_bytes") // 4
        self._screens = 0

    async def capture_overlay(self, frozen: probe.Held) -> None:
        """Pictures the screen before the overlay on it is hidden."""
        await self._screen("an overlay" if self.images else "first view", top=frozen.top)
        self._screens = 0

    async def capture_page(self, frozen: probe.Held, height: int, *, in_bands: bool) -> float:
        """Pictures the page down to `height`, or until the allowance is spent. Returns how far."""
        if frozen.height > _TALLEST_IN_BANDS:
            height, in_bands = min(height, _PICTURED_OF_TALL_PAGE), False
        end = min(frozen.height, height)
        top, whole = 0.0, frozen.height <= min(height, _BAND)
        while True:
            if in_bands:
                bottom = min(top + _BAND, max(end, frozen.window))
                await self._band("whole page" if whole else "part of the page", top, bottom)
            else:
                bottom = top + frozen.window
                await self._screen("part of the page", top=top)
            if bottom >= end - 1 or sum(map(len, self.pictures)) > self._allowance:
                return bottom
            top = bottom - min(_OVERLAP, frozen.window / 5)

    async def capture_screen(self, frozen: probe.Held) -> None:
        await self._screen("the screen", top=frozen.top)

    async def capture_subjects(self, subjects: Iterable[int], most: int) -> None:
        """Takes up to `most` more screenshots, for subjects that no picture shows whole."""
        for subject in subjects:
            placed = self.placements.get(subject)
            if most and not (placed and placed.share >= _WHOLE):
                await self._screen("around a passage", subject=subject)
                most -= 1

    async def _band(self, label: str, top: float, bottom: float) -> None:
        height = math.ceil(bottom - top)
        lossless = top == 0 and height <= _TALLEST_PNG
        for is_last_try in (False, True):
            frame = await self._tab.ask(
                "frameBand", probe.ScreenshotArea, {"top": top, "height": height}
            )
            clip = {"x": 0, "y": top, "width": frame.width, "height": height, "scale": 1}
            area = {"clip": clip, "captureBeyondViewport": bottom > frame.window}
            picture, steady = await self._take_and_measure(lossless, area)
            # The first tall screenshot can itself shift the layout, so there is a second try.
            if is_last_try or len(steady) >= _MOSTLY * frame.subjects:
                return self._keep(label, frame, picture, steady)

    async def _screen(
        self, label: str, top: float | None = None, subject: int | None = None
    ) -> None:
        where = {"top": top, "subject": None, "again": self._screens > 0 or subject is not None}
        self._screens += 1
        for document, subjects in self.documents if subject is not None else ():
            if subject in subjects and document.parent:
                await document.frame.tell("revealSubject", subjects.index(subject))
            elif subject in subjects:
                where["subject"] = subjects.index(subject)
        frame = await self._tab.ask("frameScreen", probe.ScreenshotArea, where)
        self._keep(label, frame, *await self._take_and_measure(False, {}))

    async def _take_and_measure(
        self, lossless: bool, area: dict[str, Any]
    ) -> tuple[bytes | None, list[probe.MeasuredBox]]:
        """Takes a screenshot, and returns it with the boxes that did not move meanwhile."""
        for document, _ in self.documents[1:]:
            await document.frame.ask("measureScreen", probe.ScreenshotArea)
        places = [await locate_frame(document) for document, _ in self.documents]
        picture, steady = await self._take_screenshot(lossless, area), []
        for (document, subjects), windows in zip(self.documents, places, strict=True):
            if windows != await locate_frame(document):
                continue
            for box in await document.frame.ask("steadyBoxes", list[probe.MeasuredBox]):
                box.subject = subjects[box.subject]
                steady.append(move_to_screenshot(box, windows))
        return picture, [box for box in steady if box]

    def _keep(
        self,
        label: str,
        frame: probe.ScreenshotArea,
        picture: bytes | None,
        steady: list[probe.MeasuredBox],
    ) -> None:
        if picture is None:
            return
        width, height = Pillow.open(io.BytesIO(picture)).size
        scale = width / frame.width
        if abs(height - frame.height * scale) > 3:  # The layout changed after it was measured.
            return
        self._budget.spend("image_bytes", len(picture))
        number = len(self.images)
        self.images.append(Image("", width, height, label, round(frame.top)))
        self.pictures.append(picture)
        for measured in steady:
            earlier = self.placements.get(measured.subject)
            if earlier is None or measured.share > earlier.share + 0.01:
                box = _in_pixels(measured, scale, width, height)
                words = tuple(
                    Word(letters, *(round(length * scale) for length in lengths))
                    for letters, *lengths in (measured.words if len(measured.words) > 1 else ())
                )
                self.placements[measured.subject] = Placement(number, box, measured.share, words)

    async def _take_screenshot(self, lossless: bool, area: dict[str, Any]) -> bytes | None:
        """Takes a screenshot in the best encoding that fits the budget."""
        left = self._budget.left("image_bytes")
        encodings: list[tuple[dict[str, Any], int]] = [
            ({"format": "png"}, self._allowance // 4),
            *(({"format": "jpeg", "quality": q}, self._allowance) for q in _JPEG_QUALITIES[:-1]),
            ({"format": "jpeg", "quality": _JPEG_QUALITIES[-1]}, left),
        ]
        has_photos = self._tab.interceptor.load.weight.media_bytes > _PHOTO_BYTES
        tries_png = not has_photos and (lossless or self._compacts)
        for encoding, fair in encodings[0 if tries_png else 1 :]:
            shot = await self._tab.send(
                "Page.captureScreenshot", optimizeForSpeed=True, **encoding, **area
            )
            # Chromium returns no bytes, and no error, for a picture that it cannot make.
            picture = base64.b64decode(shot["data"])
            if picture and self._compacts and encoding["format"] == "png":
                picture = await anyio.to_thread.run_sync(compact_png, picture, _JPEG_QUALITIES[0])
            if 0 < len(picture) <= min(fair, MAX_IMAGE_BYTES):
                return picture
        if len(picture) > left:
            self._budget.exhaust("image_bytes")
        return None


def _in_pixels(measured: probe.MeasuredBox, scale: float, width: int, height: int) -> Box:
    x, y = max(0, round(measured.x * scale)), max(0, round(measured.y * scale))
    right = min(width, round((measured.x + measured.width) * scale))
    bottom = min(height, round((measured.y + measured.height) * scale))
    return Box(x, y, max(1, right - x), max(1, bottom - y))
