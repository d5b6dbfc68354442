"""Judges whether words can be read, from one picture with them and one without."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from statistics import mean
from typing import Literal, NamedTuple

from PIL import Image, ImageChops

WordState = Literal["legible", "hidden", "struck"]

_FAINTEST_INK = 28  # of 255; #e3e3e3 on white
_SOFTEST_EDGE = 0.3  # of the ink's strength, across a sixteenth of the font's size
_FAINTEST_LINE = 40
_THICKEST_LINE = 0.28  # of the word's height
_UNDERLINE = 0.8  # from the word's top
_LINE_COVERAGE = 0.7  # of the word's width
_MIDDLE = (0.33, 0.7)  # where a line strikes words out, from their top
_SAMPLED_COLUMNS = 16


class WordBox(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    font_size: float

    def crop(self, picture: Image.Image, margin: float) -> Image.Image:
        """Crops the word. `margin` is the share of its height to leave out above and below."""
        cut = margin * self.height
        left, top = max(0, round(self.x)), max(0, round(self.y + cut))
        right = min(picture.width, round(self.x + self.width))
        bottom = min(picture.height, round(self.y + self.height - cut))
        return picture.crop((left, top, max(right, left + 1), max(bottom, top + 1)))


def judge_words(
    with_text: Image.Image, without_text: Image.Image, boxes: Sequence[WordBox]
) -> list[WordState]:
    """Returns each word's state. `with_text` shows the text, and `without_text` does not.

    `boxes` must be in reading order.
    """
    states: list[WordState] = [
        "legible" if _is_legible(with_text, without_text, box) else "hidden" for box in boxes
    ]
    heights = [_find_line_position(box.crop(without_text, 0)) for box in boxes]
    # A slanting line is too high on one word and too low on another, so they are averaged.
    for (is_lined, _), group in groupby(
        range(len(boxes)), lambda at: (heights[at] is not None, round(boxes[at].y))
    ):
        words = list(group)
        if is_lined and _MIDDLE[0] <= mean(heights[at] or 0 for at in words) <= _MIDDLE[1]:
            for at in (at for at in words if states[at] == "legible"):
                states[at] = "struck"
    return states


def _is_legible(with_text: Image.Image, without_text: Image.Image, box: WordBox) -> bool:
    ink = _difference(box.crop(with_text, 0.15), box.crop(without_text, 0.15))
    step = max(1, round(box.font_size / 16))
    if (strength := _find_brightest(ink)) < _FAINTEST_INK or min(ink.size) <= step:
        return strength >= _FAINTEST_INK
    width, height = ink.size
    here = ink.crop((0, 0, width - step, height - step))
    beside, below = (
        ink.crop((step, 0, width, height - step)),
        ink.crop((0, step, width - step, height)),
    )
    edge = max(_find_brightest(ImageChops.difference(here, other)) for other in (beside, below))
    return edge >= _SOFTEST_EDGE * strength


def _find_line_position(background: Image.Image) -> float | None:
    """Returns how far down a thin line crosses an otherwise plain background, from 0 to 1."""
    width, height = background.size
    _, usual = max(background.getcolors(width * height) or [], key=lambda counted: counted[0])
    marks = _difference(background, Image.new("RGB", background.size, usual))  # type: ignore[arg-type]
    if _find_brightest(marks) < _FAINTEST_LINE:
        return None
    columns = range(0, width, max(1, width // _SAMPLED_COLUMNS))
    found = [
        at for x in columns for at in _find_crossing(marks.crop((x, 0, x + 1, height)).tobytes())
    ]
    return mean(found) if len(found) >= _LINE_COVERAGE * len(columns) else None


def _find_crossing(column: bytes) -> Iterator[float]:
    """Yields the middle of the one or two thin marks in a column, if it has no other marks."""
    height = len(column)
    runs = groupby(range(height), lambda y: column[y] >= _FAINTEST_LINE)
    marks = [list(rows) for is_marked, rows in runs if is_marked]
    marks = [rows for rows in marks if rows[-1] > 0.08 * height and rows[0] < _UNDERLINE * height]
    if 0 < len(marks) <= 2 and all(len(rows) <= _THICKEST_LINE * height for rows in marks):
        yield mean(mean(rows) + 0.5 for rows in marks) / height


def _difference(one: Image.Image, other: Image.Image) -> Image.Image:
    """Returns each pixel's difference in the colour channel that differs most."""
    return reduce(ImageChops.lighter, ImageChops.difference(one, other).split())


def _find_brightest(grey: Image.Image) -> int:
    return max(grey.tobytes())
