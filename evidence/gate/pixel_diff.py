"""Finds where two pictures differ. It knows nothing about what they show."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evident.evidence.capture.step import Box
from evident.evidence.gate.box_geometry import ChangedArea

Pixels = NDArray[np.uint8]  # The axes are rows, columns, and red, green and blue.
Mask = NDArray[np.bool_]
_LARGEST_SHIFT = 2
_CELL = 8  # Changes that are less than about two cells apart form one area.
_SAMPLED_ROWS = 600
# A threshold up to this ignores only the noise of edges and photographs. A higher one was set to
# ignore changes of colour, so it applies to backgrounds and borders too.
_NOISE_THRESHOLD = 12
_ROUNDING = 1  # Two renderings of one translucent colour may differ by this much.
_SHORTEST_LINE = 16
_BAND_ROWS = 1024  # This many rows are compared at once, which limits the memory used.


class PixelChanges(NamedTuple):
    mask: Mask  # It is as large as the larger picture.
    shift: tuple[int, int]  # The move of the whole picture that was undone.


def to_pixels(picture: Any) -> Pixels:
    """Converts a Pillow image."""
    return np.asarray(picture.convert("RGB"))


def find_changed_pixels(
    before: Pixels,
    after: Pixels,
    threshold: int,
    masked: Iterable[Box],
    repainted: Iterable[Box],
    *,
    align: bool,
) -> PixelChanges:
    """Marks the pixels in which a colour channel differs by more than `threshold`.

    Pixels in the `masked` boxes never count, and in the `repainted` boxes fainter changes count
    too. With `align`, a small shift of the whole picture is undone if that at least halves the
    changed pixels.
    """
    skipped, exact = (_build_mask(before, after, boxes) for boxes in (masked, repainted))
    unaligned = _compare_pixels(before, after, threshold, exact, (0, 0)) & ~skipped
    if (
        align
        and unaligned.any()
        and (shift := _estimate_shift(before, after, threshold, unaligned)) != (0, 0)
    ):
        aligned = _compare_pixels(before, after, threshold, exact, shift) & ~skipped
        if 2 * aligned.sum() <= unaligned.sum():
            return PixelChanges(aligned, shift)
    return PixelChanges(unaligned, (0, 0))


def group_changed_pixels(mask: Mask) -> list[ChangedArea]:
    """Groups changed pixels that lie close together into areas, from the top down."""
    rows, columns = (-(-length // _CELL) for length in mask.shape)
    padded = np.zeros((rows * _CELL, columns * _CELL), dtype=bool)
    padded[: mask.shape[0], : mask.shape[1]] = mask
    areas = []
    cells = np.asarray(padded.reshape(rows, _CELL, columns, _CELL).any(axis=(1, 3)))
    for group in _group_cells(cells):
        part = mask[group.y * _CELL : group.bottom * _CELL, group.x * _CELL : group.right * _CELL]
        ys, xs = np.flatnonzero(part.any(axis=1)), np.flatnonzero(part.any(axis=0))
        x, y = group.x * _CELL + int(xs[0]), group.y * _CELL + int(ys[0])
        box = Box(x, y, int(xs[-1] - xs[0]) + 1, int(ys[-1] - ys[0]) + 1)
        areas.append(ChangedArea(box, int(part.sum())))
    return sorted(areas, key=lambda area: (area.box.y, area.box.x))


def _build_mask(before: Pixels, after: Pixels, boxes: Iterable[Box]) -> Mask:
    mask = np.zeros(np.maximum(before.shape[:2], after.shape[:2]), dtype=bool)
    for box in boxes:
        mask[max(0, box.y) : max(0, box.bottom), max(0, box.x) : max(0, box.right)] = True
    return mask


def _compare_pixels(
    before: Pixels, after: Pixels, threshold: int, exact: Mask, shift: tuple[int, int]
) -> Mask:
    """Marks the pixels that differ once `before` is moved by `shift`.

    Pixels that only one picture has count as changed, except in the strip that the shift uncovers.
    """
    (dx, dy), (height, width) = shift, np.minimum(before.shape[:2], after.shape[:2])
    mask = np.ones(np.maximum(before.shape[:2], after.shape[:2]), dtype=bool)
    mask[: height + abs(dy), : width + abs(dx)] = False
    top, left = max(0, dy), max(0, dx)
    bottom, right = (
        min(after.shape[0], before.shape[0] + dy),
        min(after.shape[1], before.shape[1] + dx),
    )
    after_part = after[top:bottom, left:right]
    before_part = before[top - dy : bottom - dy, left - dx : right - dx]
    if after_part.size:
        rows = np.flatnonzero((after_part != before_part).reshape(len(after_part), -1).any(axis=1))
        for start in range(0, len(rows), _BAND_ROWS):
            band = rows[start : start + _BAND_ROWS]
            new, old = after_part[band], before_part[band]
            changed = _mark_over_threshold(new, old, threshold)
            if threshold <= _NOISE_THRESHOLD:
                changed |= _mark_over_threshold(new, old, 0) & exact[top + band, left:right]
                faint = _mark_over_threshold(new, old, _ROUNDING) & ~changed
                changed |= _find_pale_lines(new, old, faint, band)
            mask[top + band, left:right] = changed
    return mask


def _find_pale_lines(one: Pixels, other: Pixels, faint: Mask, rows: NDArray[np.intp]) -> Mask:
    """Marks the faint changes that form a straight line of one colour in either picture.

    Backgrounds, borders and shadows are made of such lines, and noise is not. `rows` has the number
    of each row in the whole picture.
    """
    lines = np.zeros_like(faint)
    for is_horizontal in (True, False):
        ys, xs = np.nonzero(faint) if is_horizontal else np.nonzero(faint.T)[::-1]
        steps = np.diff(xs), np.diff(rows[ys])
        along, sideways = steps if is_horizontal else steps[::-1]
        for picture in (one, other) if len(xs) else ():
            colours = picture[ys, xs]
            continues = (along == 1) & (sideways == 0) & (colours[1:] == colours[:-1]).all(axis=1)
            line = np.concatenate(([0], np.cumsum(~continues)))
            is_long = np.bincount(line)[line] >= _SHORTEST_LINE
            lines[ys[is_long], xs[is_long]] = True
    return lines


def _mark_over_threshold(one: Pixels, other: Pixels, threshold: int) -> Mask:
    over = (np.maximum(one, other) - np.minimum(one, other)) > threshold
    differs: Mask = over[..., 0] | over[..., 1] | over[..., 2]
    return differs


def _estimate_shift(
    before: Pixels, after: Pixels, threshold: int, unaligned: Mask
) -> tuple[int, int]:
    """Returns the small shift that best aligns a sample of the rows that changed."""
    margin, (height, width) = _LARGEST_SHIFT, np.minimum(before.shape[:2], after.shape[:2])
    changed = np.flatnonzero(unaligned[margin : height - margin].any(axis=1)) + margin
    rows = changed[:: max(1, len(changed) // _SAMPLED_ROWS)]
    if width <= 2 * margin:
        return 0, 0
    sample = after[rows, margin : width - margin]

    def measure_error(shift: tuple[int, int]) -> tuple[int, int]:
        moved = before[rows - shift[1], margin - shift[0] : width - margin - shift[0]]
        return int(_mark_over_threshold(sample, moved, threshold).sum()), abs(shift[0]) + abs(
            shift[1]
        )

    offsets = range(-margin, margin + 1)
    return min(product(offsets, offsets), key=measure_error)


def _group_cells(cells: Mask) -> list[Box]:
    """Returns the bounds, in cells, of each group of cells that touch or nearly touch."""
    closed_groups: list[Box] = []
    open_groups: list[Box] = []
    for row in map(int, np.flatnonzero(cells.any(axis=1))):
        closed_groups += [box for box in open_groups if box.bottom < row - 1]
        open_groups = [box for box in open_groups if box.bottom >= row - 1]
        for segment in _find_row_segments(cells[row], row):
            near = [
                box
                for box in open_groups
                if box.x <= segment.right + 1 and segment.x <= box.right + 1
            ]
            open_groups = [box for box in open_groups if box not in near]
            for box in near:
                segment = segment.joined(box)
            open_groups.append(segment)
    return closed_groups + open_groups


def _find_row_segments(line: Mask, row: int) -> Iterator[Box]:
    edges = np.flatnonzero(np.diff(line, prepend=False, append=False)).tolist()
    return (
        Box(start, row, stop - start, 1)
        for start, stop in zip(edges[::2], edges[1::2], strict=True)
    )
