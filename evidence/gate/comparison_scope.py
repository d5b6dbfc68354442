"""Decides what two captures compare: which of their things, and which of their pixels."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.capture.step import Box
from evident.evidence.gate.box_geometry import is_mostly_within, touch
from evident.evidence.gate.element_diff import Pair, edit_of, paired, split_reordered
from evident.evidence.gate.records import Capture, Thing
from evident.evidence.gate.varying_words import find_varying, with_words_of

_SURFACE_LOOKS = ("background", "border", "box-shadow")
# A capture of format 1 holds no more than this.
_MOST_THINGS, _LONGEST_TEXT = 8000, 2000


class Pairing(NamedTuple):
    pairs: list[Pair]
    ignored: tuple[Box, ...]  # nothing here is compared
    unstable: tuple[Box, ...]  # things are compared here, and pixels are not
    repainted: tuple[Box, ...]  # a background or border has changed here, however pale


def pair_things(before: Capture, after: Capture) -> Pairing:
    is_old = 1 in (before.format, after.format)
    was, now = (_as_in_format_1(c.things) if is_old else c.things for c in (before, after))
    ignored, unstable = before.ignored + after.ignored, before.unstable + after.unstable
    variation = before.variation + after.variation
    pairs = [pair for pair in paired(was, now) if not is_mostly_within(pair.thing.box, ignored)]
    # The browser could not be asked to show the same words in both, as with two stored runs.
    reworded = tuple(box for pair in pairs if _differs_in_varying_words(pair) for box in pair.boxes)
    unrecorded = [box for c in (before, after) if c.format == 1 for box in c.unstable]
    moving = (*variation.moved, *variation.replaced, *variation.regenerated, *reworded, *unrecorded)
    _, reordered = split_reordered([pair for pair in pairs if _lies_in(pair, moving)])
    varying = set(map(id, reordered))

    def steady_part(pair: Pair) -> Pair | None:
        was, now = pair
        replaced = variation.replaced + (variation.regenerated if pair.thing.is_generated else ())
        if id(pair) in varying or (pair.rewrites and _lies_in(pair, replaced)):
            return None
        if _lies_in(pair, unrecorded) and not _is_reworded(pair):
            return None
        if was and now and _differs_in_varying_words(pair):
            now = replace(now, text=was.text)
        if was and now and any(_are_alike(a, b) for a in pair.boxes for b in variation.restyled):
            now = replace(now, looks={}, value=None)
        if not (pair.thing.is_worded or pair.thing.value) and _lies_in(pair, variation.restyled):
            return None
        edit = edit_of(Pair(was, now), (0, 0))
        is_a_move = edit and edit.is_only_a_move
        may_move = is_a_move and any(touch(a, b) for a in pair.boxes for b in moving)
        return None if may_move else Pair(was, now)

    steady = [part for pair in pairs if (part := steady_part(pair))]
    repainted = tuple(box for pair in steady if _is_repainted(pair) for box in pair.boxes)
    return Pairing(steady, ignored, (*unstable, *reworded), repainted)


def _differs_in_varying_words(pair: Pair) -> bool:
    was, now = pair
    if not (was and now and was.text != now.text):
        return False
    return any(
        with_words_of(known.text, known.varying, other.text)[0] == known.text
        for known, other in ((was, now), (now, was))
        if known.varying
    )


def _is_reworded(pair: Pair) -> bool:
    """Format 1 did not record what varied in a region, so only an edit to a text counts there."""
    was, now = pair
    return bool(was and now and was.is_worded and find_varying(was.text, now.text))


def _is_repainted(pair: Pair) -> bool:
    was, now = pair
    if not (was and now):
        return pair.thing.kind == "box"
    return any(name.startswith(_SURFACE_LOOKS) for name in pair.restyled)


def _lies_in(pair: Pair, boxes: Sequence[Box]) -> bool:
    return any(is_mostly_within(box, boxes) for box in pair.boxes)


def _are_alike(one: Box, other: Box) -> bool:
    return is_mostly_within(one, [other]) and is_mostly_within(other, [one])


def _as_in_format_1(things: Sequence[Thing]) -> tuple[Thing, ...]:
    worded = [
        replace(t, text=t.text[:_LONGEST_TEXT])
        for t in things
        if t.is_worded and not t.is_generated
    ]
    others = [thing for thing in things if not thing.is_worded]
    return (*worded[:_MOST_THINGS], *others[:_MOST_THINGS])
