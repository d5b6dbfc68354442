"""Learns from two loads of a page what varies by itself.

Varying words are recorded on their elements, and everything else as boxes. `comparison_scope` then
leaves exactly that much out of a comparison.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from evident.evidence.capture.step import Box
from evident.evidence.gate.box_geometry import (
    is_mostly_within,
    is_touching,
    is_under_tolerance,
    is_within,
)
from evident.evidence.gate.element_diff import (
    ElementPair,
    find_change,
    pair_elements,
    split_reordered,
)
from evident.evidence.gate.records import Capture, GateElement, Region, Variation, VaryingWords
from evident.evidence.gate.varying_words import (
    find_varying_words,
    locate_varying_words,
    substitute_varying_words,
)


def mark_varying_words(first: Capture, second: Capture) -> Capture:
    """Returns `first` with the words marked that were different on the second load."""
    pairs, _ = split_reordered(list(pair_elements(first.things, second.things)))
    return _mark_elements(
        first, pairs, lambda before, after: find_varying_words(before.text, after.text) or ()
    )


def copy_varying_marks(capture: Capture, known: Sequence[GateElement]) -> Capture:
    """Returns `capture` with the words marked that correspond to the varying words of `known`."""

    def locate_marks(element: GateElement, other: GateElement) -> tuple[VaryingWords, ...]:
        found = (
            locate_varying_words(other.text, other.varying, element.text) if other.varying else ()
        )
        return tuple(ours for _, ours in found) or element.varying

    return _mark_elements(capture, list(pair_elements(capture.things, known)), locate_marks)


def reword_like_baseline(capture: Capture, baseline: Capture) -> tuple[GateElement, ...]:
    """Returns the elements of `capture`, with the baseline's words wherever either one varies."""
    reworded = {}
    for before, after in pair_elements(baseline.things, capture.things):
        if not (before and after and (before.varying or after.varying)):
            continue
        learned = tuple(
            theirs for _, theirs in locate_varying_words(after.text, after.varying, before.text)
        )
        options = (
            substitute_varying_words(before.text, varying, after.text)
            for varying in (before.varying, learned)
        )
        text, varying = max(options, key=lambda each: (each[0] == before.text, len(each[1])))
        reworded[id(after)] = replace(after, text=text, varying=varying)
    return tuple(reworded.get(id(element), element) for element in capture.things)


def record_variation(
    first: Capture, second: Capture, regions: Sequence[Region], tolerance: float
) -> Capture:
    """Returns `first` with a record of what differed on the second load, and of where to mask it.

    `regions` are those that still differ once both loads show the same varying words.
    """
    variation = _find_variation(first, second)
    replaced = (*variation.replaced, *variation.regenerated)
    varied = (*variation.moved, *variation.restyled, *replaced)
    masks = []
    for region in regions:
        image = _find_enclosing_image(region.box, first)
        # A canvas draws somewhere else each time, so all of it is masked.
        if image and image.is_drawing and not any(is_within(region.box, b) for b in varied):
            masks.append(image.box)
        elif not (
            region.changed_pixels
            and is_under_tolerance(region.box, region.changed_pixels, tolerance)
        ):
            element_boxes = [
                each.box
                for each in first.things
                if each.selector in region.elements and each.kind != "box"
            ]
            masks += (
                element_boxes
                if any(is_within(region.box, b) for b in element_boxes)
                else [*element_boxes, region.box]
            )
    return replace(first, unstable=_drop_nested_boxes([*masks, *replaced]), variation=variation)


def is_mostly_unstable(capture: Capture) -> bool:
    """Tells whether more than half of the picture varies between loads.

    An image that varies behind unchanging text does not count, as the text is still compared.
    """

    def is_backdrop(box: Box) -> bool:
        return (
            _find_enclosing_image(box, capture) is not None
            and any(
                each.is_textual and is_mostly_within(each.box, [box]) for each in capture.things
            )
            and not any(is_touching(box, moved) for moved in capture.variation.moved)
        )

    page = Box(0, 0, capture.width, capture.height)
    visible = (box.within(page) for box in capture.unstable if not is_backdrop(box))
    return 2 * sum(box.width * box.height for box in visible if box) > page.width * page.height


def _mark_elements(
    capture: Capture,
    pairs: Sequence[ElementPair],
    find: Callable[[GateElement, GateElement], tuple[VaryingWords, ...]],
) -> Capture:
    found = {
        id(ours): find(ours, theirs)
        for ours, theirs in pairs
        if ours and theirs and ours.is_textual and (theirs.varying or ours.text != theirs.text)
    }
    elements = (
        replace(each, varying=found[id(each)]) if id(each) in found else each
        for each in capture.things
    )
    return replace(capture, things=tuple(elements))


def _find_variation(first: Capture, second: Capture) -> Variation:
    pairs, reordered = split_reordered(list(pair_elements(first.things, second.things)))
    moved = [box for pair in reordered for box in pair.boxes]
    restyled: list[Box] = []
    replaced: list[Box] = []
    regenerated: list[Box] = []
    for pair in pairs:
        if not (change := find_change(pair)):
            continue
        if (
            pair.has_text_change
            and pair.element.is_textual
            and not (pair.before and pair.before.varying)
        ):
            (regenerated if pair.element.is_generated else replaced).extend(pair.boxes)
        elif not change.is_geometry_only and not (pair.has_text_change and pair.element.is_textual):
            restyled += pair.boxes
        if pair.before and pair.after and pair.before.box != pair.after.box:
            moved += pair.boxes
    kinds = (moved, restyled, replaced, regenerated)
    return Variation(*(tuple(dict.fromkeys(boxes)) for boxes in kinds))


def _find_enclosing_image(box: Box, capture: Capture) -> GateElement | None:
    around = (each for each in capture.things if each.kind == "image" and is_within(box, each.box))
    return min(
        around,
        key=lambda each: (each.box.width * each.box.height, not each.is_drawing),
        default=None,
    )


def _drop_nested_boxes(boxes: Sequence[Box]) -> tuple[Box, ...]:
    kept: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.width * box.height):
        if not any(is_within(box, other) for other in kept):
            kept.append(box)
    return tuple(sorted(kept, key=lambda box: (box.y, box.x)))
