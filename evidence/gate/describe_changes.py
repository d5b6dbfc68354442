"""Combines changed pixels and changed elements into regions that each say what changed there."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from msgspec.structs import asdict, replace

from evident.evidence.capture.step import Box
from evident.evidence.gate.box_geometry import (
    ChangedArea,
    is_mostly_within,
    is_touching,
    is_under_tolerance,
    is_within,
)
from evident.evidence.gate.comparison_scope import ComparisonScope, find_comparison_scope
from evident.evidence.gate.element_diff import (
    ElementChange,
    ElementPair,
    describe_move,
    find_change,
    name_element,
)
from evident.evidence.gate.name_changes import ChangeNamer
from evident.evidence.gate.records import (
    CHANGE_KINDS,
    Capture,
    ChangeKind,
    Difference,
    NamedChange,
    Region,
)
from evident.evidence.gate.reflows import Reflow, find_reflows
from evident.evidence.text.normalize import capitalize_first

_MOST_DESCRIBED = 3
_MOST_SELECTORS = 8
_MOST_AREAS = 400
_OVERHANG = 4  # An area may reach this many pixels into a reflow and still count as above it.
_MOST_NAMED = 20  # changes in one region


class _Explained(NamedTuple):
    region: Region
    changes: Sequence[ElementChange]
    unexplained: NamedChange | None = None  # It is set if no changed element explains the region.

    @property
    def kind(self) -> ChangeKind:
        return self.unexplained.kind if self.unexplained else self.changes[0].kind


def describe_text_changes(before: Capture, after: Capture) -> Difference:
    """Returns only the changed words, for two captures whose pictures cannot be compared."""
    pairs = find_comparison_scope(before, after).pairs
    changes = (
        find_change(pair) for pair in pairs if pair.has_text_change and pair.element.is_textual
    )
    regions = [_build_region(ChangedArea(change.box, 0), [change]) for change in changes if change]
    return _build_difference(regions[:_MOST_AREAS], after)


def describe_difference(
    before: Capture,
    after: Capture,
    scope: ComparisonScope,
    areas: Sequence[ChangedArea],
    shift: tuple[int, int],
    tolerance: float,
) -> Difference:
    """Returns the changed regions, each with a description.

    `shift` is the move of the whole picture that was undone before the areas were found. A changed
    text counts at any tolerance, and even where the picture does not show it.
    """
    pairs, growth = scope.pairs, after.whole_height - before.whole_height
    reflows = find_reflows(pairs, growth) if areas and not any(shift) else []
    reflow_top = min((reflow.top for reflow in reflows), default=max(before.height, after.height))
    causes = {id(cause.pair) for reflow in reflows for cause in reflow.causes}
    changes = [
        change
        for pair in pairs
        if id(pair) not in causes
        and (change := find_change(pair, _compute_offset(pair, reflows, shift)))
    ]

    above = [a for a in areas if a.box.y < reflow_top and a.box.bottom <= reflow_top + _OVERHANG]
    upper_parts = _cut_at_reflow(areas, changes, reflow_top)
    regions, tolerated = _explain_areas([*above, *upper_parts], changes, pairs, tolerance)
    pixels_below = sum(area.pixels for area in areas if area not in above)
    regions += [
        _build_reflow_region(reflow, after, pixels_below if reflow is reflows[0] else 0)
        for reflow in reflows
    ]

    described = {selector for each in regions for selector in each.region.elements}
    for change in _select_unpictured(changes, reflow_top, before, after, scope.unstable):
        if (selector := change.pair.element.selector) not in described:
            described.add(selector)
            regions.append(_build_region(ChangedArea(change.box, 0), [change]))
    return replace(_build_difference(regions, after), shift=shift, tolerated=tolerated)


def _build_difference(regions: Sequence[_Explained], after: Capture) -> Difference:
    """Puts changed amounts and words before colours and moves, and each kind from the top down."""
    ordered = sorted(regions, key=lambda e: (CHANGE_KINDS.index(e.kind), e.region.y, e.region.x))
    namer, named = ChangeNamer(after.things), []
    for number, (_, changes, unexplained) in enumerate(ordered):
        named += [namer.name(change, number) for change in changes[:_MOST_NAMED]]
        named += [replace(unexplained, region=number)] if unexplained else []
    return Difference(tuple(each.region for each in ordered), changes=tuple(named))


def _cut_at_reflow(
    areas: Sequence[ChangedArea], changes: Sequence[ElementChange], reflow_top: int
) -> list[ChangedArea]:
    """Returns the upper part of each area that starts at a changed element and ends in a reflow."""
    boxes = [c.box for c in changes if c.box.bottom <= reflow_top and not c.is_geometry_only]
    return [
        ChangedArea(replace(box, height=reflow_top - box.y), pixels)
        for box, pixels in areas
        if box.y < reflow_top < box.bottom - _OVERHANG
        and any(is_touching(changed, box) for changed in boxes)
    ]


def _explain_areas(
    areas: Sequence[ChangedArea],
    changes: Sequence[ElementChange],
    pairs: Sequence[ElementPair],
    tolerance: float,
) -> tuple[list[_Explained], int]:
    """Returns the areas' regions, and the number of areas that were under the tolerance.

    Areas that touch the same changes become one region. A moved button, for example, leaves two.
    """
    if len(areas) > _MOST_AREAS:
        areas = [*areas[:_MOST_AREAS], _join_areas(areas[_MOST_AREAS:])]
    # The key is the indexes of the changes that the areas touch, or one unexplained area's number.
    groups: dict[tuple[int, ...] | int, list[ChangedArea]] = {}
    tolerated = 0
    for number, area in enumerate(areas):
        touched = tuple(i for i, change in enumerate(changes) if is_touching(change.box, area.box))
        has_text_change = any(changes[index].pair.has_text_change for index in touched)
        if is_under_tolerance(*area, tolerance) and not has_text_change:
            tolerated += 1
        else:
            groups.setdefault(touched or number, []).append(area)
    regions = [
        _build_unexplained_region(_join_areas(group), pairs)
        if isinstance(key, int)
        else _build_region(_join_areas(group), _select_main_changes([changes[i] for i in key]))
        for key, group in groups.items()
    ]
    return regions, tolerated


def _select_main_changes(changes: Sequence[ElementChange]) -> list[ElementChange]:
    """Returns the changes that best explain a region.

    An edit is preferred to a move, which may only follow from it, and content to an empty box.
    """
    of_content = [change for change in changes if change.pair.element.kind != "box"]
    return (
        [change for change in of_content if not change.is_geometry_only]
        or [change for change in changes if not change.is_geometry_only]
        or of_content
        or list(changes)
    )


def _build_region(area: ChangedArea, changes: Sequence[ElementChange]) -> _Explained:
    changes = sorted(changes, key=lambda change: CHANGE_KINDS.index(change.kind))
    descriptions = list(dict.fromkeys(change.description for change in changes))
    text = "; ".join(descriptions[:_MOST_DESCRIBED])
    if omitted := len(descriptions[_MOST_DESCRIBED:]):
        text += f"; and {omitted} more"
    selectors = dict.fromkeys(change.pair.element.selector for change in changes)
    region = Region(
        **asdict(area.box),
        description=capitalize_first(text),
        elements=tuple(selectors)[:_MOST_SELECTORS],
        changed_pixels=area.pixels,
    )
    return _Explained(region, changes)


def _build_unexplained_region(area: ChangedArea, pairs: Sequence[ElementPair]) -> _Explained:
    """Describes pixels that no changed element explains, by the element that fits them best."""
    element = min(
        (pair.element for pair in pairs if is_touching(pair.element.box, area.box)),
        key=lambda each: each.box.joined(area.box).width * each.box.joined(area.box).height,
        default=None,
    )
    where = f" at {name_element(element)}" if element else ""
    region = Region(
        **asdict(area.box),
        description=f"{area.pixels:,} pixels changed{where}",
        elements=(element.selector,) if element else (),
        changed_pixels=area.pixels,
    )
    return _Explained(region, (), NamedChange("pixels", f"pixels{where}", "changed"))


def _build_reflow_region(reflow: Reflow, after: Capture, pixels: int) -> _Explained:
    top = min(reflow.top, after.height - 1)
    area = ChangedArea(Box(0, top, after.width, after.height - top), pixels)
    region, causes, _ = _build_region(area, reflow.causes)
    start = f"{region.description}, and" if reflow.causes else f"From {top} px down,"
    move = describe_move(0, reflow.distance)
    region = replace(region, description=f"{start} what follows moved {move}")
    moved = NamedChange("layout", f"what is below {top} px", f"moved {move}")
    return _Explained(region, causes, None if causes else moved)


def _select_unpictured(
    changes: Sequence[ElementChange],
    reflow_top: int,
    before: Capture,
    after: Capture,
    unstable: Sequence[Box],
) -> Iterator[ElementChange]:
    """Yields the changes that pixels cannot show.

    They are masked, outside the picture, inside a reflow, or in a field, whose value is greyed out.
    """
    picture = Box(0, 0, after.width, after.height)
    records_same_boxes = before.format == after.format
    for change in changes:
        (old, new), element = change.pair, change.pair.element
        if change.is_geometry_only:
            if change.box.bottom <= reflow_top and is_mostly_within(element.box, unstable):
                yield change
            continue
        is_in_reflow = reflow_top < after.height and change.box.bottom > reflow_top
        is_masked = any(is_touching(change.box, mask) for mask in unstable)
        # An added or removed box is often only the side effect of another change.
        if element.kind == "box" and change.pair.has_text_change:
            is_below = element.box.y >= after.height and not is_in_reflow
            if records_same_boxes and (is_below or is_mostly_within(element.box, unstable)):
                yield change
            continue
        is_outside = element.clipped or not is_within(element.box, picture)
        is_out_of_view = (is_outside and element.text) or element.box.y >= after.height
        is_filled = any(side and side.value and side.value.text != "" for side in (old, new))
        is_in_field = is_filled and old and new and old.value and new.value
        if is_in_reflow or is_masked or is_out_of_view or is_in_field:
            yield change


def _compute_offset(
    pair: ElementPair, reflows: Sequence[Reflow], shift: tuple[int, int]
) -> tuple[int, int]:
    """Returns how far the picture's shift and the reflows above the element have moved it."""
    y = pair.element.box.y
    return shift[0], shift[1] + sum(reflow.distance for reflow in reflows if reflow.top <= y)


def _join_areas(areas: Sequence[ChangedArea]) -> ChangedArea:
    box = reduce(Box.joined, (area.box for area in areas))
    return ChangedArea(box, sum(area.pixels for area in areas))
