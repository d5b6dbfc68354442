"""Measures the contrast of text from two pictures, one with the text and one without it."""

from collections.abc import Iterator, Sequence

import numpy as np

from evident.evidence.capture.step import Box
from evident.evidence.gate.pixel_diff import Pixels

_FEWEST_PIXELS = 6
_CHANNEL = np.arange(256) / 255
_LINEAR = np.where(_CHANNEL <= 0.04045, _CHANNEL / 12.92, ((_CHANNEL + 0.055) / 1.055) ** 2.4)


def measure_contrast(
    without_text: Pixels, with_text: Pixels, words: Sequence[Box], font_size: float
) -> tuple[float, float] | None:
    """Returns the lower and upper quartiles of the contrast ratios in the text's weakest letter.

    A letter may leave no mark, because it is covered or has exactly its background's colour. The
    lower value is then 1. If no letter left a mark, the result is None.
    """
    quartiles = [
        _measure_cell(without_text, with_text, cell)
        for word in words
        for cell in _split_word(word, font_size)
    ]
    if not (measured := [each for each in quartiles if each]):
        return None
    low = min(low for low, _ in measured) if len(measured) == len(quartiles) else 1.0
    return low, min(high for _, high in measured)


def _split_word(word: Box, font_size: float) -> Iterator[Box]:
    """Splits a word's box into cells of one or two letters each."""
    parts = max(1, round(word.width / font_size))
    for part in range(parts):
        left, right = (word.x + word.width * edge // parts for edge in (part, part + 1))
        yield Box(left, word.y, right - left, word.height)


def _measure_cell(without_text: Pixels, with_text: Pixels, cell: Box) -> tuple[float, float] | None:
    if not (visible := cell.within(Box(0, 0, without_text.shape[1], without_text.shape[0]))):
        return None
    under, over = (
        p[visible.y : visible.bottom, visible.x : visible.right] for p in (without_text, with_text)
    )
    drawn = (under != over).any(axis=2)
    # An edge is blended with the background, so only pixels with text on all four sides count.
    solid = (
        drawn[1:-1, 1:-1] & drawn[:-2, 1:-1] & drawn[2:, 1:-1] & drawn[1:-1, :-2] & drawn[1:-1, 2:]
    )
    if solid.sum() < _FEWEST_PIXELS:
        return None
    luminances = [
        _LINEAR[p[1:-1, 1:-1][solid]] @ [0.2126, 0.7152, 0.0722] + 0.05 for p in (under, over)
    ]
    low, high = np.percentile(np.maximum(*luminances) / np.minimum(*luminances), [25, 75])
    return float(low), float(high)
