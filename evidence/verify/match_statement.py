"""Whether a place now holds the whole statement confirmed for it, and nothing against it."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from evident.evidence.capture.step import CHOICE_KINDS, Element, Step
from evident.evidence.capture.urls import short_name
from evident.evidence.findings.records import Citation
from evident.evidence.text.amounts import Quantity, amounts_in, prices
from evident.evidence.text.lexicon import subject_of
from evident.evidence.text.normalize import as_read, clip, fold, has_phrase
from evident.evidence.text.phrase_search import find_phrase
from evident.evidence.verify.locate_element import Slot, locate
from evident.evidence.verify.page_structure import is_label, is_price, unstruck
from evident.evidence.verify.records import Checked, Criterion, Outcome, Undecidable
from evident.evidence.wrong_page.redirects import is_same_page

_MOST_PIECES = 6  # that a statement may be split into
_NEARBY = 12
_A_VARIANT = 0.7
_LOOSE_SPACE = re.compile(r"(?<!\w) | (?!\w)")  # which parts no two words or numbers


def judged(
    criterion: Criterion, before: Step, after: tuple[int, Step] | str, others: Sequence[Criterion]
) -> Checked:
    """`after` is a numbered step, or the reason that there is none. `others` change too."""
    checked = Checked(
        name=f"{clip(short_name(before.url), 80)} says “{clip(criterion.expected_text, 80)}”",
        outcome="inconclusive",
        detail="",
        expected=criterion.expected_text,
        before=Citation(criterion.step, criterion.element, criterion.was),
        finding=criterion.finding,
    )
    if isinstance(after, str):
        return replace(checked, detail=after)
    number, step = after
    try:
        _require_same_state(before, step)
        fixed = [other for other in others if other != criterion]
        slot = locate(
            _with_other_fixes(before, criterion, fixed, step), criterion.place, step.elements
        )
        outcome, detail, shown = _verdict(criterion, before, step, slot, fixed)
    except Undecidable as doubt:
        return replace(checked, detail=str(doubt))
    found = step.elements[shown].text if shown is not None else ""
    cited = Citation(number, shown, found) if found else None
    return replace(checked, outcome=outcome, detail=detail, found=found, after=cited)


def _require_same_state(before: Step, after: Step) -> None:
    if not is_same_page(before.url, after.url):
        raise Undecidable(f"The page now leads to {clip(after.url, 200)}.")
    if before.text_truncated or after.text_truncated:
        raise Undecidable("Only part of the page's text could be captured.")
    was, now = _choices(before), _choices(after)
    if changed := [label for label in was if label in now and was[label] != now[label]]:
        label = clip(changed[0], 60)
        raise Undecidable(f"The control “{label}” is not in the state that it was in.")


def _choices(step: Step) -> dict[str, set[bool]]:
    states: dict[str, set[bool]] = {}
    for control in step.controls:
        if control.kind in CHOICE_KINDS and control.active is not None:
            states.setdefault(as_read(control.text), set()).add(control.active)
    return states


def _with_other_fixes(
    before: Step, criterion: Criterion, others: Sequence[Criterion], after: Step
) -> list[Element]:
    """A heading that was itself confirmed for a change still names its section once changed."""
    now = {fold(element.text) for element in after.elements}
    fixes = {
        o.was: o.expected_text
        for o in others
        if fold(o.was) not in now and fold(o.expected_text) in now
    }
    return [
        replace(element, text=fixes.get(element.text, element.text))
        if at != criterion.element
        else element
        for at, element in enumerate(before.elements)
    ]


def _verdict(
    criterion: Criterion, before: Step, after: Step, slot: Slot, others: Sequence[Criterion]
) -> tuple[Outcome, str, int | None]:
    page = after.elements
    runs = list(_runs_saying(criterion.expected_text, page, slot.gap))
    if len(runs) > 1:
        raise Undecidable(
            f"The statement is there {len(runs)} times, so which is meant is unclear."
        )
    if not slot.gap:
        if after.degraded:
            raise Undecidable(
                f"Nothing is shown there, and it may lack content: {after.degraded[0]}."
            )
        return "failed", "Nothing is shown there now.", None
    if not runs:
        shown = max(
            slot.gap,
            key=lambda at: _likeness(page[at].text, criterion.was, criterion.expected_text),
        )
        still = "still says" if as_read(page[shown].text) == as_read(criterion.was) else "says"
        return "failed", f"It {still} “{clip(page[shown].text, 300)}”.", shown
    [run] = runs
    _require_no_new_label(page, [at for at in slot.gap if at < run[0]], run[0])
    was_struck = {m.text for m in before.elements[criterion.place].marks if m.kind == "struck"}
    if any(_is_withdrawn(page[at], criterion.was, was_struck) for at in run):
        return "failed", "The statement is there, and is crossed out.", run[0]
    for at in (
        at for at in run if _is_altered_by_style(page[at], before.elements[criterion.place])
    ):
        return "failed", f"A stylesheet makes it read “{clip(page[at].shown, 300)}”.", at
    confirmed = {fold(other.expected_text) for other in others}
    rest = (at for at in slot.region if at not in run and fold(page[at].text) not in confirmed)
    known = {fold(e.text) for at, e in enumerate(before.elements) if at != criterion.element}
    for at in rest:
        text, is_near = page[at].text, abs(at - run[0]) <= _NEARBY
        is_new = at in slot.gap or (is_near and is_price(text) and fold(text) not in known)
        if _contradicts(criterion, page[at], is_new=is_new, is_near=is_near):
            return "failed", f"It says so, and beside it “{clip(page[at].text, 300)}”.", at
    # Whether other words disagree is for a reader to say, so they are shown.
    added = [page[at].text for at in slot.gap if at not in run and fold(page[at].text) not in known]
    note = f" New beside it, and not judged: “{clip(added[0], 200)}”" if added else ""
    return "passed", f"It says so, in the same place and state.{note}", run[0]


def _is_withdrawn(element: Element, was: str, was_struck: set[str]) -> bool:
    """The old price may be crossed out beside the new one."""
    struck = {mark.text for mark in element.marks if mark.kind == "struck"} - was_struck
    rest = unstruck(element)

    def is_replaced(text: str) -> bool:
        is_old_amount = amounts_in(text) and amounts_in(rest)
        return has_phrase(text, was) and bool(is_old_amount or fold(text) == fold(was))

    return bool(struck) and not (rest.strip() and all(map(is_replaced, struck)))


def _is_altered_by_style(element: Element, was: Element) -> bool:
    """Whether `::before` or `::after` makes its amount another, or puts a new price beside it."""
    if not element.with_generated or element.text not in element.shown:
        return False
    if not any(find_phrase(element.text, [element.shown], same_amount=True)):
        return bool(prices(element.text))
    added = element.shown.replace(element.text, " ", 1).strip()
    return bool(prices(added)) and added not in was.shown


def _runs_saying(
    expected: str, page: Sequence[Element], gap: Sequence[int]
) -> Iterator[Sequence[int]]:
    wanted = _LOOSE_SPACE.sub("", as_read(expected))
    for start in range(len(gap)):
        for stop in range(start + 1, min(len(gap), start + _MOST_PIECES) + 1):
            said = _LOOSE_SPACE.sub("", as_read(" ".join(page[at].text for at in gap[start:stop])))
            if said in (wanted, wanted.upper()):  # a stylesheet may set it in capitals
                yield gap[start:stop]


def _require_no_new_label(page: Sequence[Element], new: Sequence[int], statement: int) -> None:
    """Under a new name it is another thing's, unless that name is shut in a banner of its own."""
    for at in (at for at in new if is_label(page[at])):
        shared = min(page[between].fork for between in range(at + 1, statement + 1))
        if shared >= page[at + 1].fork or shared > page[new[0]].fork:
            label = clip(page[at].text, 60)
            raise Undecidable(f"The statement now stands under “{label}”, which is new.")


def _contradicts(criterion: Criterion, element: Element, *, is_new: bool, is_near: bool) -> bool:
    text, was, expected = unstruck(element), criterion.was, criterion.expected_text
    wanted = amounts_in(expected)
    others = [a for a in amounts_in(text) if not any(_is_same(a, w) for w in wanted)]
    if is_new and any(_are_rivals(a, w) for a in others for w in wanted):
        return True
    if is_new and _likeness(text, expected, was) >= _A_VARIANT:
        return True
    length = len(was.split())
    is_left = length > 1 and has_phrase(was, text) and not has_phrase(was, expected)
    if is_left and (length > 3 or fold(text) == fold(was) or (is_near and prices(was))):
        return True
    replaced = [a for a in others if any(_is_same(a, old) for old in amounts_in(was))]
    # A price is that thing's price, but "30 days" may be a trial's or a guarantee's.
    theirs, ours = _subject(text), _subject(f"{was} {expected}")
    is_of_it = not (theirs and ours) or bool(theirs & ours)
    return is_near and any(is_of_it or amount in prices(text) for amount in replaced)


def _is_same(one: Quantity, other: Quantity) -> bool:
    return (one.unit, one.value) == (other.unit, other.value)


def _are_rivals(one: Quantity, other: Quantity) -> bool:
    """A yearly total is no rival to a monthly price."""
    return one.unit == other.unit and len({one.period, other.period} - {""}) < 2


def _subject(text: str) -> set[str]:
    folded = fold(text)
    for amount in amounts_in(text):
        folded = folded.replace(amount.shown, " ")
    return subject_of(folded)


def _likeness(text: str, *others: str) -> float:
    return max(SequenceMatcher(None, fold(text)[:600], fold(o)[:600]).ratio() for o in others)
