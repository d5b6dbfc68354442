"""Chooses which parts of a run's screenshots a model is shown."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key
from evident.evidence.llm.page_text import ElementRef

MAX_SIDE = 1280  # Vision models shrink a much larger picture, which makes its text unreadable.
_HEIGHT = 900
_STRIDE = 450
_ELEMENTS_SCORED = 5


class ScreenshotSlice(NamedTuple):
    step: int
    image: int
    top: int  # Pixels from the top of that image.
    height: int = _HEIGHT


def choose_slices(
    steps: Sequence[Step], priority: Mapping[ElementRef, float], most: int
) -> list[ScreenshotSlice]:
    """Chooses up to `most` slices that do not overlap.

    The entry page's first screen comes first, then the best slice of each other page, then the best
    of the rest.
    """
    values: defaultdict[ScreenshotSlice, list[float]] = defaultdict(list)
    for (number, index), value in priority.items():
        element = steps[number].elements[index]
        if element.box and element.image is not None:
            lowest = max(0, steps[number].images[element.image].height - _HEIGHT)
            top = min(lowest, max(0, (element.box.y - 150) // _STRIDE * _STRIDE))
            values[ScreenshotSlice(number, element.image, top)].append(value)
    ranked = sorted(values, key=lambda part: -sum(sorted(values[part])[-_ELEMENTS_SCORED:]))
    chosen = [ScreenshotSlice(0, 0, 0)] if steps and steps[0].images else []
    for one_per_page in (True, False):
        for part in ranked:
            page = page_key(steps[part.step].url)
            is_seen = any(page_key(steps[other.step].url) == page for other in chosen)
            if not (one_per_page and is_seen) and not any(
                _overlap(part, other) for other in chosen
            ):
                chosen.append(part)
    return sorted(chosen[:most])


def _overlap(one: ScreenshotSlice, other: ScreenshotSlice) -> bool:
    return one[:2] == other[:2] and abs(one.top - other.top) < _HEIGHT
