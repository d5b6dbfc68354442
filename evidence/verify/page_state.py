"""Works out how a captured state was reached, and finds that state and its controls again."""

from collections.abc import Sequence

from evident.evidence.capture.actions import ControlIdentity
from evident.evidence.capture.step import Control, Step, opens_an_answer
from evident.evidence.capture.urls import page_key, short_name
from evident.evidence.text.normalize import clip, fold
from evident.evidence.verify.records import Click, PageState, Undecidable

_SAME_PAGE_ACTIONS = ("activate_control", "focus_heading", "scroll")


def derive_page_state(steps: Sequence[Step], number: int, element: int | None) -> PageState:
    """Returns the page of step `number`, and the controls that were used on it since it loaded.

    An FAQ answer is marked as needed only if it revealed `element`.
    """
    step, first = steps[number], number
    while (
        first
        and page_key(steps[first - 1].url) == page_key(step.url)
        and (steps[first].action in _SAME_PAGE_ACTIONS or steps[first].altered)
    ):
        first -= 1
    text = None if element is None else step.elements[element].text
    clicks = []
    for index in range(first + 1, number + 1):
        change = steps[index].change
        if change and (change.outcome == "changed" or (change.after and not change.before)):
            reveals_element = text is not None and text in change.shown_text
            needed = reveals_element or not opens_an_answer(change.control)
            clicks.append(record_click(change.control, steps[index - 1], needed=needed))
    was_clicked = first and steps[first].action in ("follow_href", "follow_link")
    return PageState(steps[first].url, tuple(clicks), steps[first - 1].url if was_clicked else "")


def find_step_in_state(state: PageState, steps: Sequence[Step]) -> int:
    """Returns the first step that shows the page after the state's controls were used."""
    page, name = page_key(state.url), clip(short_name(state.url), 80)
    candidates = [
        n for n, step in enumerate(steps) if not step.fault and page_key(step.url) == page
    ]
    if not candidates:
        raise Undecidable(f"{name} was not read again.")
    for click in (click for click in state.presses if click.needed):
        label = fold(click.control.text)
        used = [n for n in candidates if (c := steps[n].change) and fold(c.control.text) == label]
        if not used:
            raise Undecidable(f"“{clip(click.control.text, 60)}” on {name} was not opened again.")
        candidates = [n for n in candidates if n >= used[0]]
    return candidates[0]


def record_click(used: ControlIdentity, page: Step, *, needed: bool = True) -> Click:
    """Records a control with its position among the page's controls that have the same label."""
    matching = [control.selector for control in _find_matching_controls(used, page.controls)]
    position = matching.index(used.selector) if used.selector in matching else 0
    return Click(used, position, max(1, len(matching)), needed)


def find_clicked_control(click: Click, page: Step) -> Control:
    """Finds the control again by its label, because any new wrapper changes its selector."""
    matching = _find_matching_controls(click.control, page.controls)
    label = clip(click.control.text, 60)
    if len(matching) > click.of:  # The first release did not list most inferred controls.
        matching = [control for control in matching if not control.is_inferred] or matching
    if not matching:
        raise Undecidable(f"The control “{label}” was renamed or removed.")
    if len(matching) != click.of:
        raise Undecidable(
            f"The number of controls labelled “{label}” changed from {click.of} to {len(matching)}."
        )
    return matching[click.turn]


def _find_matching_controls(used: ControlIdentity, controls: Sequence[Control]) -> list[Control]:
    wanted = used.kind, fold(used.text), fold(used.group or "")
    return [c for c in controls if (c.kind, fold(c.text), fold(c.group)) == wanted]
