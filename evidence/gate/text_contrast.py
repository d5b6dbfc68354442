"""The contrast of text from pixels: what is drawn in a glyph's middle, against what is under it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evident.evidence.capture.step import Box

Pixels = NDArray[np.uint8]  # rows, columns, and red, green and blue
_FEWEST_PIXELS = 6
_CHANNEL = np.arange(256) / 255
_LINEAR = np.where(_CHANNEL <= 0.04045, _CHANNEL / 12.92, ((_CHANNEL + 0.055) / 1.055) ** 2.4)


def pixels_of(picture: Any) -> Pixels:
    return np.asarray(picture.convert("RGB"))


def contrast_range(
    bare: Pixels, inked: Pixels, words: Sequence[Box], size: float
) -> tuple[float, float] | None:
    """The lower and upper quartile of the weakest letter's ratios.

    None if some of it left no mark, unless the rest is weak enough to settle the matter. It may be
    covered, or the very colour of its background.
    """
    quartiles = [_quartiles(bare, inked, cell) for word in words for cell in _cells(word, size)]
    if not (measured := [found for found in quartiles if found]):
        return None
    low = min(low for low, _ in measured) if len(measured) == len(quartiles) else 1.0
    return low, min(high for _, high in measured)


def _cells(word: Box, size: float) -> Iterator[Box]:
    """About a letter or two each."""
    parts = max(1, round(word.width / size))
    for part in range(parts):
        left, right = (word.x + word.width * edge // parts for edge in (part, part + 1))
        yield Box(left, word.y, right - left, word.height)


def _quartiles(bare: Pixels, inked: Pixels, cell: Box) -> tuple[float, float] | None:
    if not (shown := cell.within(Box(0, 0, bare.shape[1], bare.shape[0]))):
        return None
    under, over = (p[shown.y : shown.bottom, shown.x : shown.right] for p in (bare, inked))
    drawn = (under != over).any(axis=2)
    # An edge is blended with the background, so only pixels with ink on all four sides count.
    solid = (
        drawn[1:-1, 1:-1] & drawn[:-2, 1:-1] & drawn[2:, 1:-1] & drawn[1:-1, :-2] & drawn[1:-1, 2:]
    )
    if solid.sum() < _FEWEST_PIXELS:
        return None
    light = [_LINEAR[p[1:-1, 1:-1][solid]] @ [0.2126, 0.7152, 0.0722] + 0.05 for p in (under, over)]
    low, high = np.percentile(np.maximum(*light) / np.minimum(*light), [25, 75])
    return float(low), float(high)
