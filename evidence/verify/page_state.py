"""How a captured state was reached, and which of a page's controls is the one that was used."""

from collections.abc import Sequence

from evident.evidence.capture.actions import ControlIdentity
from evident.evidence.capture.step import Control, Step, opens_an_answer
from evident.evidence.capture.urls import page_key, short_name
from evident.evidence.text.normalize import clip, fold
from evident.evidence.verify.records import Click, PageState, Undecidable

_ON_THE_SAME_PAGE = ("activate_control", "focus_heading", "scroll")


def approach_to(steps: Sequence[Step], number: int, element: int | None) -> PageState:
    """The page, and the controls used on it since it loaded."""
    step, first = steps[number], number
    while (
        first
        and page_key(steps[first - 1].url) == page_key(step.url)
        and (steps[first].action in _ON_THE_SAME_PAGE or steps[first].altered)
    ):
        first -= 1
    text = None if element is None else step.elements[element].text
    presses = []
    for at in range(first + 1, number + 1):
        change = steps[at].change
        if change and (change.outcome == "changed" or (change.after and not change.before)):
            shows_it = text is not None and text in change.shown_text
            needed = shows_it or not opens_an_answer(change.control)
            presses.append(press_of(change.control, steps[at - 1], needed=needed))
    was_clicked = first and steps[first].action in ("follow_href", "follow_link")
    return PageState(steps[first].url, tuple(presses), steps[first - 1].url if was_clicked else "")


def step_after(approach: PageState, steps: Sequence[Step]) -> int:
    """The first of a run's steps that shows the page after the approach's controls were used."""
    page, name = page_key(approach.url), clip(short_name(approach.url), 80)
    states = [n for n, step in enumerate(steps) if not step.fault and page_key(step.url) == page]
    if not states:
        raise Undecidable(f"{name} was not read again.")
    for press in (press for press in approach.presses if press.needed):
        label = fold(press.control.text)
        used = [n for n in states if (c := steps[n].change) and fold(c.control.text) == label]
        if not used:
            raise Undecidable(f"“{clip(press.control.text, 60)}” on {name} was not opened again.")
        states = [n for n in states if n >= used[0]]
    return states[0]


def press_of(used: ControlIdentity, page: Step, *, needed: bool = True) -> Click:
    alike = [control.selector for control in _alike(used, page.controls)]
    turn = alike.index(used.selector) if used.selector in alike else 0
    return Click(used, turn, max(1, len(alike)), needed)


def same_control(press: Click, page: Step) -> Control:
    """By its label, as its selector changes with any new wrapper."""
    alike, label = _alike(press.control, page.controls), clip(press.control.text, 60)
    if not alike:
        raise Undecidable(f"The control “{label}” has changed or gone.")
    if len(alike) != press.of:
        raise Undecidable(f"{len(alike)} controls are now labelled “{label}”, not {press.of}.")
    return alike[press.turn]


def _alike(used: ControlIdentity, controls: Sequence[Control]) -> list[Control]:
    wanted = used.kind, fold(used.text), fold(used.group or "")
    return [c for c in controls if (c.kind, fold(c.text), fold(c.group)) == wanted]
