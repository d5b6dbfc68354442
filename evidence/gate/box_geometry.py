"""Answers questions about boxes: whether they touch, contain or cover one another."""

from collections.abc import Iterable
from typing import NamedTuple

from evident.evidence.capture.step import Box

# A smaller box counts as this large, so that a few stray pixels are never a large share of it.
_SMALLEST_AREA = 100 * 100


class ChangedArea(NamedTuple):
    box: Box
    pixels: int


def is_touching(one: Box, other: Box) -> bool:
    """Tells whether the boxes overlap or share an edge."""
    return (
        one.x <= other.right
        and other.x <= one.right
        and one.y <= other.bottom
        and other.y <= one.bottom
    )


def is_under_tolerance(box: Box, changed_pixels: int, tolerance: float) -> bool:
    """Tells whether the changed pixels are too small a share of the box to count as a change."""
    return changed_pixels <= tolerance * max(_SMALLEST_AREA, box.width * box.height)


def is_within(box: Box, outer: Box) -> bool:
    return box.within(outer) == box


def is_mostly_within(box: Box, others: Iterable[Box]) -> bool:
    """Tells whether one of the others covers half of the box or more."""
    return any(
        (inside := box.within(other)) and 2 * inside.width * inside.height >= box.width * box.height
        for other in others
    )
