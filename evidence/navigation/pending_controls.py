"""The controls that a walk has seen, and which of them still await a decision."""

from collections.abc import Sequence

from evident.evidence.capture.actions import ControlIdentity
from evident.evidence.capture.step import Control, Step
from evident.evidence.capture.urls import page_key
from evident.evidence.navigation.model_choices import Pending

_CHROME = ("navigation", "header", "footer", "aside")


class PendingControls:
    def __init__(self) -> None:
        self.pending: list[Pending] = []
        self.repeats: list[Pending] = []  # of a control that the site has on every page
        self._known: set[tuple[str, ControlIdentity]] = set()
        self._chrome: set[ControlIdentity] = set()
        self._used: set[tuple[str, str]] = set()
        self._first_shown: dict[tuple[str, ControlIdentity], int] = {}
        self._read = 0

    def catch_up(self, steps: Sequence[Step]) -> list[int]:
        """Returns the steps that are new, and show something."""
        new = range(self._read, len(steps))
        self._read = len(steps)
        for number in new:
            self._note(number, steps[number])
        return [n for n in new if not steps[n].fault and steps[n].action != "return_to"]

    def decided(self, offered: Sequence[Pending]) -> None:
        self.pending = [pending for pending in self.pending if pending not in offered]

    def openers(self, steps: Sequence[Step], pending: Pending) -> list[Control]:
        """The controls that brought this one into view, outermost first."""
        step = steps[pending.step]
        if not step.change:
            return []
        used = step.change.control
        opener = Control(used.kind, used.selector, used.text, used.group or "")
        shown_at = self._first_shown.get((page_key(step.url), used), pending.step)
        outer = self.openers(steps, Pending(shown_at, opener)) if shown_at < pending.step else []
        return [*outer, opener]

    def _note(self, number: int, step: Step) -> None:
        page = page_key(step.url)
        if step.change and step.change.control.kind != "select":  # its options share a selector
            self._used.add((page, step.change.control.selector))
        for control in () if step.fault else step.controls:
            key = (page, control.identity)
            # A control that was used may be labelled anew, and is no new control for that.
            is_new = key not in self._known and (page, control.selector) not in self._used
            self._known.add(key)
            self._first_shown.setdefault(key, number)
            if is_new and not control.active:
                is_repeat = control.identity in self._chrome
                (self.repeats if is_repeat else self.pending).append(Pending(number, control))
            if control.landmark in _CHROME:
                self._chrome.add(control.identity)
