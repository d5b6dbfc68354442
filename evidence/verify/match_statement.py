"""Judges whether a page has a criterion's whole statement in place, with nothing against it."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from evident.evidence.capture.step import CHOICE_KINDS, Element, Step
from evident.evidence.capture.urls import short_name
from evident.evidence.findings.records import Citation
from evident.evidence.text.amounts import Quantity, find_amounts, find_prices
from evident.evidence.text.lexicon import find_subject_stems
from evident.evidence.text.normalize import as_read, clip, fold, has_phrase
from evident.evidence.text.phrase_search import find_phrase
from evident.evidence.verify.locate_element import ElementLocation, locate_element
from evident.evidence.verify.page_structure import is_label, is_price, remove_struck_text
from evident.evidence.verify.records import CheckVerdict, Criterion, Outcome, Undecidable
from evident.evidence.wrong_page.redirects import is_same_page

_MAX_PIECES = 6  # A statement may be split over this many elements.
_NEARBY_ELEMENTS = 12
_MIN_VARIANT_SIMILARITY = 0.7
_OPTIONAL_SPACE = re.compile(r"(?<!\w) | (?!\w)")  # A space that does not separate two words.


def judge_criterion(
    criterion: Criterion, before: Step, after: tuple[int, Step] | str, others: Sequence[Criterion]
) -> CheckVerdict:
    """Judges a criterion about visible text.

    `after` is a numbered step, or the reason why the page was not reached. `others` are the test's
    other criteria for the same page, whose text is expected to change too.
    """
    verdict = CheckVerdict(
        name=f"{clip(short_name(before.url), 80)} says “{clip(criterion.expected_text, 80)}”",
        outcome="inconclusive",
        detail="",
        expected=criterion.expected_text,
        before=Citation(criterion.step, criterion.element, criterion.was),
        finding=criterion.finding,
    )
    if isinstance(after, str):
        return replace(verdict, detail=after)
    number, step = after
    try:
        _require_same_state(before, step)
        fixed = [other for other in others if other != criterion]
        location = locate_element(
            _apply_other_fixes(before, criterion, fixed, step),
            criterion.text_element,
            step.elements,
        )
        outcome, detail, shown = _judge_location(criterion, before, step, location, fixed)
    except Undecidable as reason:
        return replace(verdict, detail=str(reason))
    found = step.elements[shown].text if shown is not None else ""
    cited = Citation(number, shown, found) if found else None
    return replace(verdict, outcome=outcome, detail=detail, found=found, after=cited)


def _require_same_state(before: Step, after: Step) -> None:
    if not is_same_page(before.url, after.url):
        raise Undecidable(f"The page now leads to {clip(after.url, 200)}.")
    if before.text_truncated or after.text_truncated:
        raise Undecidable("Only part of the page's text could be captured.")
    was, now = _read_choice_states(before), _read_choice_states(after)
    if changed := [label for label in was if label in now and was[label] != now[label]]:
        label = clip(changed[0], 60)
        raise Undecidable(f"The control “{label}” is in a different state than before.")


def _read_choice_states(step: Step) -> dict[str, set[bool]]:
    states: dict[str, set[bool]] = {}
    for control in step.controls:
        if control.kind in CHOICE_KINDS and control.active is not None:
            states.setdefault(as_read(control.text), set()).add(control.active)
    return states


def _apply_other_fixes(
    before: Step, criterion: Criterion, others: Sequence[Criterion], after: Step
) -> list[Element]:
    """Returns the baseline's elements with the other criteria's changes that have been made.

    A heading that the same test rewords can then still identify its section.
    """
    now = {fold(element.text) for element in after.elements}
    fixes = {
        o.was: o.expected_text
        for o in others
        if fold(o.was) not in now and fold(o.expected_text) in now
    }
    return [
        replace(element, text=fixes.get(element.text, element.text))
        if i != criterion.element
        else element
        for i, element in enumerate(before.elements)
    ]


def _judge_location(
    criterion: Criterion,
    before: Step,
    after: Step,
    location: ElementLocation,
    others: Sequence[Criterion],
) -> tuple[Outcome, str, int | None]:
    """Returns the outcome, its explanation, and the index of the element to cite."""
    page = after.elements
    spans = list(_find_statement(criterion.expected_text, page, location.gap))
    if len(spans) > 1:
        raise Undecidable(
            f"The statement appears {len(spans)} times there, so it is unclear which one to check."
        )
    if not location.gap:
        if after.degraded:
            raise Undecidable(
                f"Nothing is shown there, and the page may lack content: {after.degraded[0]}."
            )
        return "failed", "Nothing is shown there now.", None
    if not spans:
        shown = max(
            location.gap,
            key=lambda index: _measure_similarity(
                page[index].text, criterion.was, criterion.expected_text
            ),
        )
        still = "still says" if as_read(page[shown].text) == as_read(criterion.was) else "says"
        return "failed", f"It {still} “{clip(page[shown].text, 300)}”.", shown
    [span] = spans
    _require_no_new_label(page, [i for i in location.gap if i < span[0]], span[0])
    was = before.elements[criterion.text_element]
    was_struck = {mark.text for mark in was.marks if mark.kind == "struck"}
    if any(_is_crossed_out(page[i], criterion.was, was_struck) for i in span):
        return "failed", "The statement is there, but it is crossed out.", span[0]
    for index in span:
        if _is_altered_by_style(page[index], was):
            return "failed", f"A stylesheet makes it read “{clip(page[index].shown, 300)}”.", index
    confirmed = {fold(other.expected_text) for other in others}
    rest = (i for i in location.region if i not in span and fold(page[i].text) not in confirmed)
    known = {fold(e.text) for i, e in enumerate(before.elements) if i != criterion.element}
    for index in rest:
        text, is_near = page[index].text, abs(index - span[0]) <= _NEARBY_ELEMENTS
        is_new = index in location.gap or (is_near and is_price(text) and fold(text) not in known)
        if _contradicts(criterion, page[index], is_new=is_new, is_near=is_near):
            detail = f"The statement is there, but nearby text contradicts it: “{clip(text, 300)}”."
            return "failed", detail, index
    # Rules cannot tell whether other new text disagrees, so the result quotes it for a reader.
    beside = (page[i].text for i in location.gap if i not in span)
    added = [text for text in beside if fold(text) not in known]
    note = f" This new text beside it was not checked: “{clip(added[0], 200)}”" if added else ""
    return "passed", f"The statement is there, in the same place and page state.{note}", span[0]


def _is_crossed_out(element: Element, was: str, was_struck: set[str]) -> bool:
    """Tells whether the statement is crossed out. The old price may be, beside the new one."""
    struck = {mark.text for mark in element.marks if mark.kind == "struck"} - was_struck
    rest = remove_struck_text(element)

    def is_old_value(text: str) -> bool:
        is_old_amount = find_amounts(text) and find_amounts(rest)
        return has_phrase(text, was) and bool(is_old_amount or fold(text) == fold(was))

    return bool(struck) and not (rest.strip() and all(map(is_old_value, struck)))


def _is_altered_by_style(element: Element, was: Element) -> bool:
    """Tells whether `::before` or `::after` changes the amount, or adds a new price beside it."""
    if not element.with_generated or element.text not in element.shown:
        return False
    if not any(find_phrase(element.text, [element.shown], same_amount=True)):
        return bool(find_prices(element.text))
    added = element.shown.replace(element.text, " ", 1).strip()
    return bool(find_prices(added)) and added not in was.shown


def _find_statement(
    expected: str, page: Sequence[Element], gap: Sequence[int]
) -> Iterator[Sequence[int]]:
    """Yields each span of the gap's elements whose text is exactly the statement."""
    wanted = _OPTIONAL_SPACE.sub("", as_read(expected))
    for start in range(len(gap)):
        for stop in range(start + 1, min(len(gap), start + _MAX_PIECES) + 1):
            said = _OPTIONAL_SPACE.sub("", as_read(" ".join(page[i].text for i in gap[start:stop])))
            if said in (wanted, wanted.upper()):  # A stylesheet may show it in capitals.
                yield gap[start:stop]


def _require_no_new_label(page: Sequence[Element], new: Sequence[int], statement: int) -> None:
    """Raises if the statement is under a new label, because it may then be about something else.

    A label in a container of its own, such as a banner, does not count.
    """
    for index in (i for i in new if is_label(page[i])):
        shared_depth = min(page[between].fork for between in range(index + 1, statement + 1))
        if shared_depth >= page[index + 1].fork or shared_depth > page[new[0]].fork:
            label = clip(page[index].text, 60)
            raise Undecidable(f"The statement is now under a new label, “{label}”.")


def _contradicts(criterion: Criterion, element: Element, *, is_new: bool, is_near: bool) -> bool:
    """Tells whether another element repeats the old text or amount, or gives a competing one."""
    text, was, expected = remove_struck_text(element), criterion.was, criterion.expected_text
    wanted = find_amounts(expected)
    others = [a for a in find_amounts(text) if not any(_is_same_amount(a, w) for w in wanted)]
    if is_new and any(_are_comparable(a, w) for a in others for w in wanted):
        return True
    if is_new and _measure_similarity(text, expected, was) >= _MIN_VARIANT_SIMILARITY:
        return True
    length = len(was.split())
    has_old_wording = length > 1 and has_phrase(was, text) and not has_phrase(was, expected)
    if has_old_wording and (
        length > 3 or fold(text) == fold(was) or (is_near and find_prices(was))
    ):
        return True
    replaced = [a for a in others if any(_is_same_amount(a, old) for old in find_amounts(was))]
    # A nearby price is about the same thing, but "30 days" may be a trial or a guarantee.
    its_topic, topic = _extract_topic(text), _extract_topic(f"{was} {expected}")
    is_same_topic = not (its_topic and topic) or bool(its_topic & topic)
    return is_near and any(is_same_topic or amount in find_prices(text) for amount in replaced)


def _is_same_amount(one: Quantity, other: Quantity) -> bool:
    return (one.unit, one.value) == (other.unit, other.value)


def _are_comparable(one: Quantity, other: Quantity) -> bool:
    """Tells whether two amounts could conflict. A yearly total and a monthly price cannot."""
    return one.unit == other.unit and len({one.period, other.period} - {""}) < 2


def _extract_topic(text: str) -> set[str]:
    folded = fold(text)
    for amount in find_amounts(text):
        folded = folded.replace(amount.shown, " ")
    return find_subject_stems(folded)


def _measure_similarity(text: str, *others: str) -> float:
    return max(SequenceMatcher(None, fold(text)[:600], fold(o)[:600]).ratio() for o in others)
