"""Which parts of a run's pictures a model is shown."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key
from evident.evidence.llm.page_text import ElementRef

SIDE = 1280  # vision models scale down whatever is much larger, and its text with it
_HEIGHT = 900
_STRIDE = 450
_BEST_FEW = 5


class ScreenshotSlice(NamedTuple):
    step: int
    image: int
    top: int  # in that image
    height: int = _HEIGHT


def views(
    steps: Sequence[Step], worth: Mapping[ElementRef, float], most: int
) -> list[ScreenshotSlice]:
    """The visitor's first screen, then the best screen of each page, and then the next best."""
    held: defaultdict[ScreenshotSlice, list[float]] = defaultdict(list)
    for (number, index), value in worth.items():
        element = steps[number].elements[index]
        if element.box and element.image is not None:
            lowest = max(0, steps[number].images[element.image].height - _HEIGHT)
            top = min(lowest, max(0, (element.box.y - 150) // _STRIDE * _STRIDE))
            held[ScreenshotSlice(number, element.image, top)].append(value)
    ranked = sorted(held, key=lambda view: -sum(sorted(held[view])[-_BEST_FEW:]))
    chosen = [ScreenshotSlice(0, 0, 0)] if steps and steps[0].images else []
    for one_a_page in (True, False):
        for view in ranked:
            page = page_key(steps[view.step].url)
            is_seen = any(page_key(steps[other.step].url) == page for other in chosen)
            if not (one_a_page and is_seen) and not any(_overlap(view, other) for other in chosen):
                chosen.append(view)
    return sorted(chosen[:most])


def _overlap(one: ScreenshotSlice, other: ScreenshotSlice) -> bool:
    return one[:2] == other[:2] and abs(one.top - other.top) < _HEIGHT
