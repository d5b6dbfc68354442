"""From patches of changed pixels to regions that say what changed."""

from collections.abc import Iterator, Sequence
from functools import reduce

from msgspec.structs import asdict, replace

from evident.evidence.capture.step import Box
from evident.evidence.gate.box_geometry import contains, is_mostly_within, is_speck, touch
from evident.evidence.gate.comparison_scope import Pairing
from evident.evidence.gate.element_diff import Edit, Pair, Push, edit_of, named, pushes, way
from evident.evidence.gate.pixel_diff import Patch
from evident.evidence.gate.records import Capture, Difference, Region

_MOST_SAID = 3
_MOST_PATCHES = 400


def difference(
    before: Capture,
    after: Capture,
    pairing: Pairing,
    found: Sequence[Patch],
    shift: tuple[int, int],
    tolerance: float,
) -> Difference:
    """Changed words fail at any tolerance, and even where no picture shows them."""
    pairs = pairing.pairs
    moved = (
        pushes(pairs, after.whole_height - before.whole_height) if found and not any(shift) else []
    )
    floor = min((push.top for push in moved), default=max(before.height, after.height))
    causes = {id(cause.pair) for push in moved for cause in push.causes}
    edits = [
        edit
        for pair in pairs
        if id(pair) not in causes and (edit := edit_of(pair, _carried(pair, moved, shift)))
    ]
    above = [patch for patch in found if patch.box.y < floor and patch.box.bottom <= floor + 4]
    straddling = [
        Patch(Box(p.box.x, p.box.y, p.box.width, floor - p.box.y), p.pixels)
        for p in found
        if p.box.y < floor < p.box.bottom - 4
        and any(
            touch(e.box, p.box) for e in edits if e.box.bottom <= floor and not e.is_only_a_move
        )
    ]
    regions, tolerated = _named([*above, *straddling], edits, pairs, tolerance)
    below = sum(patch.pixels for patch in found if patch not in above)
    regions += [_pushed(push, after, below if push is moved[0] else 0) for push in moved]
    said = {selector for region in regions for selector in region.elements}
    for edit in _unseen(edits, floor, before, after, pairing.unstable):
        if (selector := edit.pair.thing.selector) not in said:
            said.add(selector)
            regions.append(_region(Patch(edit.box, 0), [edit]))
    return Difference(tuple(sorted(regions, key=lambda r: (r.y, r.x))), shift, tolerated)


def _named(
    found: Sequence[Patch], edits: Sequence[Edit], pairs: Sequence[Pair], tolerance: float
) -> tuple[list[Region], int]:
    """Patches with one explanation are one region: a button that moves leaves two."""
    if len(found) > _MOST_PATCHES:
        found = [*found[:_MOST_PATCHES], _joined(found[_MOST_PATCHES:])]
    explained: dict[tuple[int, ...], list[Patch]] = {}
    tolerated = 0
    for number, patch in enumerate(found):
        own = [at for at, edit in enumerate(edits) if touch(edit.box, patch.box)]
        if is_speck(*patch, tolerance) and not any(edits[at].pair.rewrites for at in own):
            tolerated += 1
        else:
            explained.setdefault(tuple(own) or (-1, number), []).append(patch)
    regions = []
    for own_edits, alike in explained.items():
        whole = _joined(alike)
        told = _telling([edits[at] for at in own_edits] if own_edits[0] >= 0 else [])
        regions.append(_region(whole, told) if told else _unexplained(whole, pairs))
    return regions, tolerated


def _telling(edits: Sequence[Edit]) -> list[Edit]:
    """What was done comes before what merely followed from it, and words before bare boxes."""
    worded = [edit for edit in edits if edit.pair.thing.kind != "box"]
    tiers = ([e for e in listed if not e.is_only_a_move] for listed in (worded, edits))
    return next(filter(None, [*tiers, worded, list(edits)]), [])


def _region(patch: Patch, edits: Sequence[Edit]) -> Region:
    said = list(dict.fromkeys(edit.description for edit in edits))
    more = f"; and {len(said) - _MOST_SAID} more" if len(said) > _MOST_SAID else ""
    return Region(
        **asdict(patch.box),
        description=_sentence("; ".join(said[:_MOST_SAID]) + more),
        elements=tuple(dict.fromkeys(edit.pair.thing.selector for edit in edits))[:8],
        changed_pixels=patch.pixels,
    )


def _unexplained(patch: Patch, pairs: Sequence[Pair]) -> Region:
    near = [pair.thing for pair in pairs if touch(pair.thing.box, patch.box)]
    thing = min(
        near,
        key=lambda t: t.box.joined(patch.box).width * t.box.joined(patch.box).height,
        default=None,
    )
    where = f" at {named(thing)}" if thing else ""
    return Region(
        **asdict(patch.box),
        description=f"{patch.pixels:,} pixels changed{where}",
        elements=(thing.selector,) if thing else (),
        changed_pixels=patch.pixels,
    )


def _pushed(push: Push, after: Capture, pixels: int) -> Region:
    top = min(push.top, after.height - 1)
    moved = f"what follows moved {way(0, push.distance)}"
    area = Patch(Box(0, top, after.width, after.height - top), pixels)
    region = _region(area, push.causes)
    said = f"{region.description}, and {moved}" if push.causes else f"From {top} px down, {moved}"
    return replace(region, description=said)


def _unseen(
    edits: Sequence[Edit], floor: int, before: Capture, after: Capture, unstable: Sequence[Box]
) -> Iterator[Edit]:
    """Edits that pixels cannot show: they are masked, out of the picture, or in what was pushed."""
    picture = Box(0, 0, after.width, after.height)
    has_same_boxes = before.format == after.format
    for edit in edits:
        (was, now), thing = edit.pair, edit.pair.thing
        if edit.is_only_a_move:
            if edit.box.bottom <= floor and is_mostly_within(thing.box, unstable):
                yield edit
            continue
        is_pushed = floor < after.height and edit.box.bottom > floor
        is_masked = any(touch(edit.box, mask) for mask in unstable)
        if thing.kind == "box" and edit.pair.rewrites:  # often the side effect of another edit
            is_below = thing.box.y >= after.height and not is_pushed
            if has_same_boxes and (is_below or is_mostly_within(thing.box, unstable)):
                yield edit
            continue
        is_outside = thing.clipped or not contains(picture, thing.box)
        is_unpictured = (is_outside and thing.text) or thing.box.y >= after.height
        is_filled = any(t and t.value and t.value.text != "" for t in (was, now))
        is_in_field = is_filled and was and now and was.value and now.value
        if is_pushed or is_masked or is_unpictured or is_in_field:
            yield edit


def _carried(pair: Pair, moved: Sequence[Push], shift: tuple[int, int]) -> tuple[int, int]:
    y = pair.thing.box.y
    return shift[0], shift[1] + sum(push.distance for push in moved if push.top <= y)


def _joined(found: Sequence[Patch]) -> Patch:
    box = reduce(Box.joined, (patch.box for patch in found))
    return Patch(box, sum(patch.pixels for patch in found))


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
