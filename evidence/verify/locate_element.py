"""Finding an element's place again in a later capture, by what surrounds it and never by its text.

The search narrows from its heading, through the labels of each card around it, to the gap between
its surviving neighbours. When any of those is gone or doubled it gives up, and never guesses.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from evident.evidence.capture.step import Element, Step
from evident.evidence.findings.records import Citation
from evident.evidence.text.normalize import clip, fold
from evident.evidence.verify.page_structure import (
    LARGEST_CARD,
    as_laid_out,
    boxes,
    is_label,
    is_list_item,
    is_price,
)
from evident.evidence.verify.records import Undecidable

PageElements = Sequence[Element]
_LABELS_A_CARD = 2


class Slot(NamedTuple):
    """Indexes into the later capture."""

    region: Sequence[int]
    gap: Sequence[int]  # where the element stood, and all that is new beside it


def locate(before: PageElements, target: int, after: PageElements) -> Slot:
    return _Search(as_laid_out(before), target, as_laid_out(after)).slot()


def in_its_place(before: Step, target: int | None, number: int, after: Step) -> Citation | None:
    """What step `number` shows where the target was, if that can be told."""
    if target is None:
        return None
    try:
        gap = locate(before.elements, target, after.elements).gap
    except Undecidable:
        return None
    return Citation(number, gap[0], after.elements[gap[0]].text) if gap else None


def names_of(page: PageElements, target: int) -> list[int]:
    """What a person would call the place, nearest first."""
    page = as_laid_out(page)
    small = (box for box in boxes(page, target) if len(box) <= LARGEST_CARD)
    labels = [at for box in small for at in box if at < target and is_label(page[at])]
    heading = _heading_of(page, target)
    # The h1 and a row head name other plans' prices too.
    titles = [heading[0]] if heading else []
    names = [*_opener(page, target), *reversed(page[target].headers), *titles, *labels]
    return [at for at in dict.fromkeys(names) if page[at].level != 1]


class _Search:
    def __init__(self, before: PageElements, target: int, after: PageElements) -> None:
        self._before, self._target, self._after = before, target, after
        self._was = [fold(element.text) for element in before]
        self._now = [fold(element.text) for element in after]
        self._was[target] = ""  # whatever it said, it matches nothing
        self._scope, self._region = range(len(before)), range(len(after))

    def slot(self) -> Slot:
        if heading := _heading_of(self._before, self._target):
            self._narrow_by_heading(*heading)
        for box in reversed(list(boxes(self._before, self._target))):
            is_inside = self._scope.start <= box.start and box.stop <= self._scope.stop
            if is_inside and box != self._scope and len(box) <= LARGEST_CARD:
                self._narrow_by_labels(box)
        for opener in (at for at in _opener(self._before, self._target) if at in self._scope):
            self._narrow(next(boxes(self._before, self._target)), [self._same_label(opener)])
        # A page with no containers has only the label above to go by.
        for label in self._labels(range(self._scope.start, self._target))[-1:]:
            self._same_label(label)
        scope, region = self._same_cell()
        return Slot(region, self._gap(scope, region))

    def _narrow_by_heading(self, heading: int, box: range) -> None:
        known = {self._was[at] for at, element in enumerate(self._before) if element.level}
        trail = _trails(self._before, self._was, known)[heading]
        same = [at for at, own in _trails(self._after, self._now, known).items() if own == trail]
        found = _only(same, self._before[heading])
        self._narrow(box, [found])
        if heading < self._target:
            stop = next(
                (at for at in box if at > self._target and self._before[at].level), box.stop
            )
            self._scope = range(heading, stop)
            others = known - {self._was[at] for at in self._scope}
            ends = (at for at in self._region if self._after[at].level and self._now[at] in others)
            self._region = range(found, next((at for at in ends if at > found), self._region.stop))

    def _labels(self, box: range) -> list[int]:
        """Those that name one thing in the scope."""
        was = Counter((self._was[at], self._before[at].role) for at in self._scope)
        return [
            at
            for at in box
            if at != self._target
            and is_label(self._before[at])
            and was[self._was[at], self._before[at].role] == 1
        ]

    def _narrow_by_labels(self, box: range) -> None:
        labels = self._labels(box)
        if chosen := [at for at in labels if at < self._target][:_LABELS_A_CARD] or labels[:1]:
            self._narrow(box, [self._same_label(at) for at in chosen])

    def _same_label(self, label: int) -> int:
        wanted = self._was[label], self._before[label].role
        same = [at for at in self._region if (self._now[at], self._after[at].role) == wanted]
        return _only(same, self._before[label])

    def _narrow(self, box: range, names: Sequence[int]) -> None:
        """To the container around `names` with most of the box's elements and fewest of others'."""
        was = Counter(self._was[at] for at in self._scope)
        now = Counter(self._now[at] for at in self._region)
        votes = {
            text: 1 if at in box else -1
            for at in self._scope
            if was[text := self._was[at]] == now[text] == 1
        }
        around = (range(names[0], names[0] + 1), *boxes(self._after, names[0]))
        clipped = (
            range(max(r.start, self._region.start), min(r.stop, self._region.stop)) for r in around
        )
        holding = [r for r in clipped if all(name in r for name in names)]
        best = max(holding, key=lambda r: (sum(votes.get(self._now[at], 0) for at in r), len(r)))
        if len(names) > 1 and sum(votes.get(self._now[at], 0) < 0 for at in best) > 1:
            raise Undecidable("Its labels are no longer together, so its place is in doubt.")
        self._scope, self._region = box, best

    def _same_cell(self) -> tuple[Sequence[int], Sequence[int]]:
        if not (heads := {self._was[at] for at in self._before[self._target].headers}):
            return self._scope, self._region

        def under(page: PageElements, texts: Sequence[str], within: range) -> list[int]:
            return [at for at in within if {texts[h] for h in page[at].headers} == heads]

        if not (cells := under(self._after, self._now, self._region)):
            raise Undecidable("No cell has the same row and column heads any more.")
        return under(self._before, self._was, self._scope), cells

    def _gap(self, scope: Sequence[int], region: Sequence[int]) -> Sequence[int]:
        was, now = [self._was[at] for at in scope], [self._now[at] for at in region]
        place = scope.index(self._target)
        edits = SequenceMatcher(None, was, now, autojunk=False).get_opcodes()
        start, low, high = next((a, c, d) for _, a, b, c, d in edits if a <= place < b)
        if lost := [self._before[at] for at in scope[start:place] if is_label(self._before[at])]:
            raise _gone(lost[-1])
        return region[low:high] or self._moved_in_its_list(region)

    def _moved_in_its_list(self, region: Sequence[int]) -> list[int]:
        if not is_list_item(self._before[self._target]):
            return []
        fellows = {self._was[at] for at in next(boxes(self._before, self._target), ())}
        known = {self._was[at] for at in self._scope}
        return [
            at
            for at in region
            if self._now[at] not in known
            and is_list_item(self._after[at])
            and any(self._now[fellow] in fellows for fellow in next(boxes(self._after, at), ()))
        ]


def _opener(page: PageElements, target: int) -> list[int]:
    """A price in a card that has no label belongs to the card's first line, however long."""
    card = next(boxes(page, target), range(0))
    is_unnamed = not any(is_label(page[at]) and (at < target or page[at].level) for at in card)
    has_opener = card.start < target and len(card) < min(len(page), LARGEST_CARD)
    return [card.start] if has_opener and is_unnamed and is_price(page[target].text) else []


def _heading_of(page: PageElements, target: int) -> tuple[int, range] | None:
    """With the container that they share. In a card it may come after, as a name under a price."""
    own = page[target].level
    for box in boxes(page, target):
        headings = [at for at in box if at != target and 0 < page[at].level < (own or 99)]
        if above := [at for at in headings if at < target]:
            return above[-1], box
        if headings and not own and len(box) <= LARGEST_CARD:
            return headings[0], box
    return None


def _trails(
    page: PageElements, texts: Sequence[str], known: Collection[str]
) -> dict[int, list[str]]:
    """A new heading, such as a banner's, is in no trail. Nor is the h1, which gets reworded."""
    trails: dict[int, list[str]] = {}
    above: list[int] = []
    for at, element in enumerate(page):
        if element.level and texts[at] and texts[at] in known:
            above = [*(h for h in above if 1 < page[h].level < element.level), at]
            trails[at] = [texts[h] for h in above]
    return trails


def _only(found: Sequence[int], wanted: Element) -> int:
    if not found:
        raise _gone(wanted)
    if len(found) > 1:
        raise Undecidable(
            f"“{clip(wanted.text, 60)}” heads {len(found)} places, so which is meant is unclear."
        )
    return found[0]


def _gone(label: Element) -> Undecidable:
    return Undecidable(f"It stood with “{clip(label.text, 60)}”, which has changed, moved or gone.")
