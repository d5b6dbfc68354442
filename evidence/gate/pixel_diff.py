"""Where two pictures differ. It knows nothing of what they show."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evident.evidence.capture.step import Box
from evident.evidence.gate.text_contrast import Pixels

Mask = NDArray[np.bool_]
LARGEST_SHIFT = 2
_CELL = 8  # changes less than about two cells apart are one region
_SAMPLED_ROWS = 600
# A threshold up to this forgives only the noise of edges and photographs. A higher one was set to
# forgive changes of colour, and applies to backgrounds and borders too.
_NOISE = 12
_ROUNDING = 1  # by which two drawings of one translucent colour may differ
_SHORTEST_LINE = 16
_BAND = 1024  # rows that are worked on at once


class Patch(NamedTuple):
    box: Box
    pixels: int


class Changes(NamedTuple):
    mask: Mask  # as large as the larger picture
    shift: tuple[int, int]


def changes(
    before: Pixels,
    after: Pixels,
    threshold: int,
    masked: Iterable[Box],
    repainted: Iterable[Box],
    *,
    align: bool,
) -> Changes:
    """A small shift of the whole is undone only if that at least halves the changed pixels."""
    hidden, exact = (_filled(before, after, boxes) for boxes in (masked, repainted))
    plain = _differing(before, after, threshold, exact, (0, 0)) & ~hidden
    if (
        align
        and plain.any()
        and (shift := _likeliest_shift(before, after, threshold, plain)) != (0, 0)
    ):
        aligned = _differing(before, after, threshold, exact, shift) & ~hidden
        if 2 * aligned.sum() <= plain.sum():
            return Changes(aligned, shift)
    return Changes(plain, (0, 0))


def patches(mask: Mask) -> list[Patch]:
    """Top first."""
    rows, columns = (-(-length // _CELL) for length in mask.shape)
    padded = np.zeros((rows * _CELL, columns * _CELL), dtype=bool)
    padded[: mask.shape[0], : mask.shape[1]] = mask
    found = []
    cells = np.asarray(padded.reshape(rows, _CELL, columns, _CELL).any(axis=(1, 3)))
    for group in _groups(cells):
        part = mask[group.y * _CELL : group.bottom * _CELL, group.x * _CELL : group.right * _CELL]
        ys, xs = np.flatnonzero(part.any(axis=1)), np.flatnonzero(part.any(axis=0))
        x, y = group.x * _CELL + int(xs[0]), group.y * _CELL + int(ys[0])
        found.append(
            Patch(Box(x, y, int(xs[-1] - xs[0]) + 1, int(ys[-1] - ys[0]) + 1), int(part.sum()))
        )
    return sorted(found, key=lambda patch: (patch.box.y, patch.box.x))


def _filled(before: Pixels, after: Pixels, boxes: Iterable[Box]) -> Mask:
    mask = np.zeros(np.maximum(before.shape[:2], after.shape[:2]), dtype=bool)
    for box in boxes:
        mask[max(0, box.y) : max(0, box.bottom), max(0, box.x) : max(0, box.right)] = True
    return mask


def _differing(
    before: Pixels, after: Pixels, threshold: int, exact: Mask, shift: tuple[int, int]
) -> Mask:
    """What only one picture has counts as changed, but for the strip that a shift uncovers."""
    (across, down), (height, width) = shift, np.minimum(before.shape[:2], after.shape[:2])
    mask = np.ones(np.maximum(before.shape[:2], after.shape[:2]), dtype=bool)
    mask[: height + abs(down), : width + abs(across)] = False
    top, left = max(0, down), max(0, across)
    bottom, right = (
        min(after.shape[0], before.shape[0] + down),
        min(after.shape[1], before.shape[1] + across),
    )
    one = after[top:bottom, left:right]
    other = before[top - down : bottom - down, left - across : right - across]
    if one.size:
        rows = np.flatnonzero((one != other).reshape(len(one), -1).any(axis=1))
        for start in range(0, len(rows), _BAND):
            band = rows[start : start + _BAND]
            new, old = one[band], other[band]
            changed = _apart(new, old, threshold)
            if threshold <= _NOISE:
                changed |= _apart(new, old, 0) & exact[top + band, left:right]
                changed |= _pale_lines(new, old, _apart(new, old, _ROUNDING) & ~changed, band)
            mask[top + band, left:right] = changed
    return mask


def _pale_lines(one: Pixels, other: Pixels, faint: Mask, rows: NDArray[np.intp]) -> Mask:
    """The faint changes that form a line, across or down, of one colour in either picture.

    Backgrounds, borders and shadows are made of such lines, and noise is not. `rows` has the
    number of each row in the whole picture.
    """
    found = np.zeros_like(faint)
    for is_across in (True, False):
        ys, xs = np.nonzero(faint) if is_across else np.nonzero(faint.T)[::-1]
        steps = np.diff(xs), np.diff(rows[ys])
        along, sideways = steps if is_across else steps[::-1]
        for picture in (one, other) if len(xs) else ():
            colours = picture[ys, xs]
            continues = (along == 1) & (sideways == 0) & (colours[1:] == colours[:-1]).all(axis=1)
            line = np.concatenate(([0], np.cumsum(~continues)))
            is_long = np.bincount(line)[line] >= _SHORTEST_LINE
            found[ys[is_long], xs[is_long]] = True
    return found


def _apart(one: Pixels, other: Pixels, threshold: int) -> Mask:
    over = (np.maximum(one, other) - np.minimum(one, other)) > threshold
    apart: Mask = over[..., 0] | over[..., 1] | over[..., 2]
    return apart


def _likeliest_shift(before: Pixels, after: Pixels, threshold: int, plain: Mask) -> tuple[int, int]:
    """Judged on a sample of the rows that changed."""
    edge, (height, width) = LARGEST_SHIFT, np.minimum(before.shape[:2], after.shape[:2])
    changed = np.flatnonzero(plain[edge : height - edge].any(axis=1)) + edge
    rows = changed[:: max(1, len(changed) // _SAMPLED_ROWS)]
    if width <= 2 * edge:
        return 0, 0
    sample = after[rows, edge : width - edge]

    def error(shift: tuple[int, int]) -> tuple[int, int]:
        moved = before[rows - shift[1], edge - shift[0] : width - edge - shift[0]]
        return int(_apart(sample, moved, threshold).sum()), abs(shift[0]) + abs(shift[1])

    offsets = range(-edge, edge + 1)
    return min(product(offsets, offsets), key=error)


def _groups(cells: Mask) -> list[Box]:
    """The bounds, in cells, of what touches or nearly touches."""
    done: list[Box] = []
    growing: list[Box] = []
    for row in map(int, np.flatnonzero(cells.any(axis=1))):
        done += [box for box in growing if box.bottom < row - 1]
        growing = [box for box in growing if box.bottom >= row - 1]
        for run in _runs(cells[row], row):
            near = [box for box in growing if box.x <= run.right + 1 and run.x <= box.right + 1]
            growing = [box for box in growing if box not in near]
            for box in near:
                run = run.joined(box)
            growing.append(run)
    return done + growing


def _runs(line: Mask, row: int) -> Iterator[Box]:
    edges = np.flatnonzero(np.diff(line, prepend=False, append=False)).tolist()
    return (
        Box(start, row, stop - start, 1)
        for start, stop in zip(edges[::2], edges[1::2], strict=True)
    )
