"""Tests on the boxes of things and regions."""

from collections.abc import Iterable

from evident.evidence.capture.step import Box

_SMALLEST_AREA = 100 * 100  # that a region's changed pixels are taken as a share of


def touch(one: Box, other: Box) -> bool:
    return (
        one.x <= other.right
        and other.x <= one.right
        and one.y <= other.bottom
        and other.y <= one.bottom
    )


def is_speck(box: Box, changed_pixels: int, tolerance: float) -> bool:
    return changed_pixels <= tolerance * max(_SMALLEST_AREA, box.width * box.height)


def contains(outer: Box, inner: Box) -> bool:
    return inner.within(outer) == inner


def is_mostly_within(box: Box, others: Iterable[Box]) -> bool:
    """Tells whether one of the others covers half of the box or more."""
    return any(
        (inside := box.within(other)) and 2 * inside.width * inside.height >= box.width * box.height
        for other in others
    )
