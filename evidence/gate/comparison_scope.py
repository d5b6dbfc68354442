"""Decides which elements and which pixels of two captures are compared."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.capture.step import Box
from evident.evidence.gate.box_geometry import is_mostly_within, is_touching
from evident.evidence.gate.element_diff import (
    ElementPair,
    find_change,
    pair_elements,
    split_reordered,
)
from evident.evidence.gate.records import Capture, GateElement
from evident.evidence.gate.varying_words import find_varying_words, substitute_varying_words

_SURFACE_STYLES = ("background", "border", "box-shadow")
# A capture of format 1 holds no more than this.
_MOST_ELEMENTS, _LONGEST_TEXT = 8000, 2000


class ComparisonScope(NamedTuple):
    pairs: list[ElementPair]  # Whatever is known to vary has been taken out of these.
    ignored: tuple[Box, ...]  # Nothing is compared here.
    unstable: tuple[Box, ...]  # Elements are compared here, but pixels are not.
    repainted: tuple[Box, ...]  # A background or border has changed here, so pale pixels count.


def find_comparison_scope(before: Capture, after: Capture) -> ComparisonScope:
    """Pairs the captures' elements, and leaves out what is ignored or varies between loads."""
    captures = before, after
    has_format_1 = 1 in (before.format, after.format)
    elements = (_reduce_to_format_1(c.things) if has_format_1 else c.things for c in captures)
    ignored, unstable = before.ignored + after.ignored, before.unstable + after.unstable
    variation = before.variation + after.variation
    pairs = [p for p in pair_elements(*elements) if not is_mostly_within(p.element.box, ignored)]
    # Varying words still differ if the browser could not be asked to show the same ones in both
    # captures, as when two stored runs are compared.
    reworded = tuple(box for pair in pairs if _has_other_varying_words(pair) for box in pair.boxes)
    # Format 1 recorded where a page varied, but not what varied there.
    unexplained = [box for c in captures if c.format == 1 for box in c.unstable]
    moving = (*variation.moved, *variation.replaced, *variation.regenerated)
    moving += (*reworded, *unexplained)
    _, reordered = split_reordered([pair for pair in pairs if _is_in(pair, moving)])
    reordered_ids = set(map(id, reordered))

    def remove_variation(pair: ElementPair) -> ElementPair | None:
        """Returns the part of the pair that is stable between loads, or None if no part is."""
        (old, new), element = pair, pair.element
        replaced = variation.replaced + (variation.regenerated if element.is_generated else ())
        if id(pair) in reordered_ids or (pair.has_text_change and _is_in(pair, replaced)):
            return None
        if _is_in(pair, unexplained) and not _is_partly_reworded(pair):
            return None
        if old and new and _has_other_varying_words(pair):
            new = replace(new, text=old.text)
        if old and new and any(_is_similar(a, b) for a in pair.boxes for b in variation.restyled):
            new = replace(new, looks={}, value=None)
        if not (element.is_textual or element.value) and _is_in(pair, variation.restyled):
            return None
        change = find_change(ElementPair(old, new))
        is_move = change and change.is_geometry_only
        is_expected_move = is_move and any(is_touching(a, b) for a in pair.boxes for b in moving)
        return None if is_expected_move else ElementPair(old, new)

    stable = [part for pair in pairs if (part := remove_variation(pair))]
    repainted = tuple(box for pair in stable if _is_repainted(pair) for box in pair.boxes)
    return ComparisonScope(
        stable, ignored, (*unstable, *reworded, *before.frames, *after.frames), repainted
    )


def _has_other_varying_words(pair: ElementPair) -> bool:
    """Tells whether the texts differ, but only in words that are known to vary."""
    old, new = pair
    if not (old and new and old.text != new.text):
        return False
    return any(
        substitute_varying_words(known.text, known.varying, other.text)[0] == known.text
        for known, other in ((old, new), (new, old))
        if known.varying
    )


def _is_partly_reworded(pair: ElementPair) -> bool:
    """Tells whether the text was edited, and not replaced by an unrelated one."""
    old, new = pair
    return bool(old and new and old.is_textual and find_varying_words(old.text, new.text))


def _is_repainted(pair: ElementPair) -> bool:
    if not (pair.before and pair.after):
        return pair.element.kind == "box"
    return any(name.startswith(_SURFACE_STYLES) for name in pair.changed_styles)


def _is_in(pair: ElementPair, boxes: Sequence[Box]) -> bool:
    return any(is_mostly_within(box, boxes) for box in pair.boxes)


def _is_similar(one: Box, other: Box) -> bool:
    return is_mostly_within(one, [other]) and is_mostly_within(other, [one])


def _reduce_to_format_1(elements: Sequence[GateElement]) -> tuple[GateElement, ...]:
    """Drops what format 1 did not record, so that it is not reported as added."""
    texts = [
        replace(element, text=element.text[:_LONGEST_TEXT])
        for element in elements
        if element.is_textual and not (element.is_generated or element.is_framed)
    ]
    others = [element for element in elements if not element.is_textual]
    return (*texts[:_MOST_ELEMENTS], *others[:_MOST_ELEMENTS])
