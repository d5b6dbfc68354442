"""Making two captures of a page comparable, whichever versions of Evident took them.

The first collector read text that was covered or blurred, and did not read dialogs or what
`::before` and `::after` draw. Those differences are ours, so they must not decide a test.
"""

from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.capture.step import Element, Step
from evident.evidence.text.amounts import amounts_in
from evident.evidence.text.normalize import has_phrase
from evident.evidence.text.phrase_search import find_phrase
from evident.evidence.verify.records import Criterion

FIRST_COLLECTOR = 1
_SAME_PLACE = 8  # pixels


class Captures(NamedTuple):
    before: Step
    target: int  # the criterion's element in `before`
    after: Step
    places: Sequence[int]  # where each element of `after` is in the stored step


def comparable(criterion: Criterion, before: Step, after: Step, collector: int) -> Captures:
    """`collector` is the one that took `before`. A page and its dialogs are compared apart."""
    target = criterion.place
    in_dialog = before.elements[target].landmark == "overlay"
    old, new = (
        [at for at, e in enumerate(step.elements) if (e.landmark == "overlay") == in_dialog]
        for step in (before, after)
    )
    if collector <= FIRST_COLLECTOR:
        after = replace(after, elements=tuple(_as_first_read(e, criterion) for e in after.elements))
        new = [at for at in new if after.elements[at].text]
        unreadable = set(_now_unreadable(before, target, _only(after, new)))
        old = [at for at in old if at not in unreadable]
    return Captures(_only(before, old), old.index(target), _only(after, new), new)


def first_collectors_text(step: Step) -> str:
    """What the first collector would have read of this page, in no particular order."""
    read = (e.text for e in step.elements if e.landmark != "overlay" and e.role != "generated")
    return " ".join([*read, *step.covered_text])


def _as_first_read(element: Element, criterion: Criterion) -> Element:
    """Generated text is removed, unless it repeats the flaw or makes an amount another one."""
    if element.role == "generated":
        return element if _repeats_the_flaw(element.text, criterion) else replace(element, text="")
    if not element.with_generated:
        return element
    keeps_its_amount = any(find_phrase(element.text, [element.shown], same_amount=True))
    added = element.shown.replace(element.text, " ", 1)
    if keeps_its_amount and not _repeats_the_flaw(added, criterion):
        return replace(element, with_generated="")
    return element


def _repeats_the_flaw(text: str, criterion: Criterion) -> bool:
    was, wanted, said = (
        {(amount.unit, amount.value) for amount in amounts_in(each)}
        for each in (criterion.was, criterion.expected_text, text)
    )
    return bool(said & (was - wanted)) or has_phrase(criterion.was, text)


def _now_unreadable(before: Step, target: int, after: Step) -> Iterator[int]:
    """The baseline's elements that are missing now because they are covered or blurred.

    Blurred text is not recorded, but it still takes up its room, which deleted text does not.
    """
    was, now = before.elements, after.elements
    texts = [[element.text for element in page] for page in (was, now)]
    edits = SequenceMatcher(None, texts[0], texts[1], autojunk=False).get_opcodes()
    for _, start, stop, low, _ in (edit for edit in edits if edit[0] != "equal"):
        yield from (
            at for at in range(start, stop) if at != target and was[at].text in after.covered_text
        )
        following = target if start <= target < stop else stop
        if start and low and start < following < len(was) and low < len(now):
            room, own = (was[following].top - was[at].top for at in (start - 1, start))
            if own > _SAME_PLACE and abs(now[low].top - now[low - 1].top - room) <= _SAME_PLACE:
                yield from range(start, following)


def _only(step: Step, kept: Collection[int]) -> Step:
    """With these elements alone, and with their nesting and table heads as they were."""
    if len(kept) == len(step.elements):
        return step
    places = {at: place for place, at in enumerate(kept)}
    elements, start = [], 0
    for at in kept:
        element = step.elements[at]
        fork = min(between.fork for between in step.elements[start : at + 1])
        headers = tuple(places[head] for head in element.headers if head in places)
        elements.append(replace(element, fork=fork, headers=headers))
        start = at + 1
    return replace(step, elements=tuple(elements))
