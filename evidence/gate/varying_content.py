"""Learns from two loads of a page what varies by itself.

Varying words are recorded on their things, and everything else as boxes. `pairing` then leaves
exactly that much out of a comparison.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from evident.evidence.capture.step import Box
from evident.evidence.gate.box_geometry import contains, is_mostly_within, is_speck, touch
from evident.evidence.gate.element_diff import Pair, edit_of, paired, split_reordered
from evident.evidence.gate.records import Capture, Region, Thing, Variation, VaryingWords
from evident.evidence.gate.varying_words import find_varying, locate, with_words_of


def with_varying_words(first: Capture, second: Capture) -> Capture:
    """Marks the words of `first` that were others on the second load."""
    pairs, _ = split_reordered(list(paired(first.things, second.things)))
    return _marked(first, pairs, lambda was, now: find_varying(was.text, now.text) or ())


def with_words_marked_as(capture: Capture, known: Sequence[Thing]) -> Capture:
    """Marks the words of `capture` that stand where those of `known` vary."""

    def located(thing: Thing, other: Thing) -> tuple[VaryingWords, ...]:
        found = locate(other.text, other.varying, thing.text) if other.varying else ()
        return tuple(ours for _, ours in found) or thing.varying

    return _marked(capture, list(paired(capture.things, known)), located)


def reworded_as(capture: Capture, baseline: Capture) -> tuple[Thing, ...]:
    """Returns the things of `capture`, with the baseline's words wherever either one varies."""
    reworded = {}
    for was, now in paired(baseline.things, capture.things):
        if not (was and now and (was.varying or now.varying)):
            continue
        learned = tuple(theirs for _, theirs in locate(now.text, now.varying, was.text))
        options = (with_words_of(was.text, varying, now.text) for varying in (was.varying, learned))
        text, varying = max(options, key=lambda each: (each[0] == was.text, len(each[1])))
        reworded[id(now)] = replace(now, text=text, varying=varying)
    return tuple(reworded.get(id(thing), thing) for thing in capture.things)


def with_variation(
    first: Capture, second: Capture, regions: Sequence[Region], tolerance: float
) -> Capture:
    """`regions` are all that differ between the loads once their varying words are the same."""
    variation = _variation_between(first, second)
    replaced = (*variation.replaced, *variation.regenerated)
    varied = (*variation.moved, *variation.restyled, *replaced)
    masks = []
    for region in regions:
        picture = _picture_around(region.box, first)
        # A canvas draws somewhere else each time, so all of it is masked.
        if picture and picture.is_drawing and not any(contains(b, region.box) for b in varied):
            masks.append(picture.box)
        elif not (region.changed_pixels and is_speck(region.box, region.changed_pixels, tolerance)):
            named = [
                t.box for t in first.things if t.selector in region.elements and t.kind != "box"
            ]
            masks += named if any(contains(b, region.box) for b in named) else [*named, region.box]
    return replace(first, unstable=_outermost([*masks, *replaced]), variation=variation)


def is_mostly_unstable(capture: Capture) -> bool:
    """A picture that varies behind steady text does not count, as the text is still compared."""

    def is_backdrop(box: Box) -> bool:
        return (
            _picture_around(box, capture) is not None
            and any(t.is_worded and is_mostly_within(t.box, [box]) for t in capture.things)
            and not any(touch(box, moved) for moved in capture.variation.moved)
        )

    page = Box(0, 0, capture.width, capture.height)
    shown = (box.within(page) for box in capture.unstable if not is_backdrop(box))
    return 2 * sum(box.width * box.height for box in shown if box) > page.width * page.height


def _marked(
    capture: Capture,
    pairs: Sequence[Pair],
    find: Callable[[Thing, Thing], tuple[VaryingWords, ...]],
) -> Capture:
    found = {
        id(ours): find(ours, theirs)
        for ours, theirs in pairs
        if ours and theirs and ours.is_worded and (theirs.varying or ours.text != theirs.text)
    }
    things = (replace(t, varying=found[id(t)]) if id(t) in found else t for t in capture.things)
    return replace(capture, things=tuple(things))


def _variation_between(first: Capture, second: Capture) -> Variation:
    pairs, reordered = split_reordered(list(paired(first.things, second.things)))
    moved = [box for pair in reordered for box in pair.boxes]
    restyled: list[Box] = []
    replaced: list[Box] = []
    regenerated: list[Box] = []
    for pair in pairs:
        if not (edit := edit_of(pair, (0, 0))):
            continue
        if pair.rewrites and pair.thing.is_worded and not (pair.was and pair.was.varying):
            (regenerated if pair.thing.is_generated else replaced).extend(pair.boxes)
        elif not edit.is_only_a_move and not (pair.rewrites and pair.thing.is_worded):
            restyled += pair.boxes
        if pair.was and pair.now and pair.was.box != pair.now.box:
            moved += pair.boxes
    kinds = (moved, restyled, replaced, regenerated)
    return Variation(*(tuple(dict.fromkeys(boxes)) for boxes in kinds))


def _picture_around(box: Box, capture: Capture) -> Thing | None:
    around = (t for t in capture.things if t.kind == "image" and contains(t.box, box))
    return min(around, key=lambda t: (t.box.width * t.box.height, not t.is_drawing), default=None)


def _outermost(boxes: Sequence[Box]) -> tuple[Box, ...]:
    kept: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.width * box.height):
        if not any(contains(other, box) for other in kept):
            kept.append(box)
    return tuple(sorted(kept, key=lambda box: (box.y, box.x)))
