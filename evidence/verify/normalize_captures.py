"""Makes two captures of a page comparable, whichever versions of Evident took them.

The first collector read text that was covered or blurred, and did not read dialogs, frames, or
what `::before` and `::after` draw. Those differences come from Evident, so they must not decide a
test.
"""

from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.capture.step import Element, Step
from evident.evidence.text.amounts import find_amounts
from evident.evidence.text.normalize import has_phrase
from evident.evidence.text.phrase_search import find_phrase
from evident.evidence.verify.records import Criterion

FIRST_COLLECTOR = 1
_POSITION_TOLERANCE = 8  # In pixels.


class ComparableCaptures(NamedTuple):
    before: Step
    target: int  # The index of the criterion's element in `before`.
    after: Step
    stored_indexes: Sequence[int]  # The index in the stored step of each element of `after`.


def normalize_captures(
    criterion: Criterion, before: Step, after: Step, collector: int
) -> ComparableCaptures:
    """Reduces both captures to the elements that can be compared.

    `collector` is the version that took `before`. A page and its dialogs are compared separately.
    """
    target = criterion.text_element
    in_dialog = before.elements[target].landmark == "overlay"
    old, new = (
        [i for i, e in enumerate(step.elements) if (e.landmark == "overlay") == in_dialog]
        for step in (before, after)
    )
    if collector <= FIRST_COLLECTOR:
        after = replace(
            after, elements=tuple(_remove_generated_text(e, criterion) for e in after.elements)
        )
        new = [i for i in new if after.elements[i].text and not after.elements[i].frame]
        unreadable = set(_find_unreadable(before, target, _keep_elements(after, new)))
        old = [i for i in old if i not in unreadable]
    return ComparableCaptures(
        _keep_elements(before, old), old.index(target), _keep_elements(after, new), new
    )


def note_newly_read_frames(collector: int, steps: Sequence[Step]) -> tuple[str, ...]:
    """Returns a note if the steps have framed text that an earlier run could not have read."""
    if collector > FIRST_COLLECTOR or not any(e.frame for step in steps for e in step.elements):
        return ()
    return (
        "Evident now reads frames, and did not in the earlier run. Text in a frame is therefore "
        "new to Evident, and may not be new to the site.",
    )


def read_as_first_collector(step: Step) -> str:
    """Returns the text that the first collector would have read, in no particular order."""
    own = (element for element in step.elements if not element.frame)
    read = (e.text for e in own if e.landmark != "overlay" and e.role != "generated")
    return " ".join([*read, *step.covered_text])


def _remove_generated_text(element: Element, criterion: Criterion) -> Element:
    """Removes generated text, unless it repeats the old text or changes an amount."""
    if element.role == "generated":
        return element if _repeats_old_text(element.text, criterion) else replace(element, text="")
    if not element.with_generated:
        return element
    keeps_its_amount = any(find_phrase(element.text, [element.shown], same_amount=True))
    added = element.shown.replace(element.text, " ", 1)
    if keeps_its_amount and not _repeats_old_text(added, criterion):
        return replace(element, with_generated="")
    return element


def _repeats_old_text(text: str, criterion: Criterion) -> bool:
    was, wanted, said = (
        {(amount.unit, amount.value) for amount in find_amounts(each)}
        for each in (criterion.was, criterion.expected_text, text)
    )
    return bool(said & (was - wanted)) or has_phrase(criterion.was, text)


def _find_unreadable(before: Step, target: int, after: Step) -> Iterator[int]:
    """Yields the baseline's elements that are missing now because they are covered or blurred.

    Blurred text is not recorded, but it still takes up space on the page, and deleted text does
    not.
    """
    was, now = before.elements, after.elements
    texts = [[element.text for element in page] for page in (was, now)]
    edits = SequenceMatcher(None, texts[0], texts[1], autojunk=False).get_opcodes()
    for _, start, stop, low, _ in (edit for edit in edits if edit[0] != "equal"):
        yield from (
            i for i in range(start, stop) if i != target and was[i].text in after.covered_text
        )
        following = target if start <= target < stop else stop
        if start and low and start < following < len(was) and low < len(now):
            distance, height = (was[following].top - was[i].top for i in (start - 1, start))
            if (
                height > _POSITION_TOLERANCE
                and abs(now[low].top - now[low - 1].top - distance) <= _POSITION_TOLERANCE
            ):
                yield from range(start, following)


def _keep_elements(step: Step, kept: Collection[int]) -> Step:
    """Returns the step with only these elements, keeping their nesting and table headers."""
    if len(kept) == len(step.elements):
        return step
    new_indexes = {i: new_index for new_index, i in enumerate(kept)}
    elements, start = [], 0
    for index in kept:
        element = step.elements[index]
        fork = min(between.fork for between in step.elements[start : index + 1])
        headers = tuple(new_indexes[header] for header in element.headers if header in new_indexes)
        elements.append(replace(element, fork=fork, headers=headers))
        start = index + 1
    return replace(step, elements=tuple(elements))
