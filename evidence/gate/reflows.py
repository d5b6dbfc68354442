"""Finds where a change has moved the rest of a page up or down.

One inserted line changes every pixel below it. The gate reports that as one change, together with
its cause, and not as a move of each later element.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from evident.evidence.gate.element_diff import (
    ROUNDING_ERROR,
    ElementChange,
    ElementPair,
    find_change,
    join_positions,
)


class Reflow(NamedTuple):
    """A move of everything from `top` downwards by the same distance."""

    top: int
    distance: int
    causes: Sequence[ElementChange]


class _Group(NamedTuple):
    """Consecutive unchanged texts that moved by the same distance."""

    move: int
    indexes: list[int]


def find_reflows(pairs: Sequence[ElementPair], growth: int) -> list[Reflow]:
    """Returns the reflows from the top down. `growth` is how much taller the page has become."""
    texts = [
        pair
        for pair in pairs
        if pair.element.is_textual and not (pair.element.clipped or pair.element.is_generated)
    ]
    groups = _group_by_move(texts)
    reflows, distance, gap_start = [], 0, 0
    for number, (move, indexes) in enumerate(groups):
        changed_above = texts[gap_start : indexes[0]]
        gap_start = indexes[-1] + 1
        if _is_same_move(move, distance):
            continue
        # If only the last text moved, and nothing explains that, then it has moved by itself.
        is_rest_of_page = number == len(groups) - 1 and (
            len(indexes) > 1 or _is_same_move(move, growth) or changed_above
        )
        if is_rest_of_page or (len(indexes) > 2 and _has_mostly_moved(groups[number:], distance)):
            causes = [
                change for pair in changed_above if (change := find_change(pair, (0, distance)))
            ]
            boxes = (*(cause.box for cause in causes), join_positions(texts[indexes[0]]))
            reflows.append(Reflow(max(0, min(box.y for box in boxes)), move - distance, causes))
            distance = move
    return reflows


def _group_by_move(texts: Sequence[ElementPair]) -> list[_Group]:
    unchanged = (index for index, pair in enumerate(texts) if not pair.has_text_change)
    groups: list[_Group] = []
    for move, indexes in groupby(unchanged, key=lambda index: texts[index].vertical_move):
        if groups and _is_same_move(move, groups[-1].move):
            groups[-1].indexes.extend(indexes)
        else:
            groups.append(_Group(move, list(indexes)))
    return groups


def _has_mostly_moved(groups: Sequence[_Group], distance: int) -> bool:
    """Tells whether most of the texts moved by something other than `distance`.

    A reflow need not move them all, because a pinned footer or a side column stays where it is.
    """
    stayed = sum(len(group.indexes) for group in groups if _is_same_move(group.move, distance))
    return 2 * stayed < sum(len(group.indexes) for group in groups)


def _is_same_move(one: int, other: int) -> bool:
    return abs(one - other) <= ROUNDING_ERROR
