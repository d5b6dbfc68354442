"""Tracks the controls that a scan has seen, and which of them the model has yet to decide."""

from collections.abc import Sequence

from evident.evidence.capture.actions import ControlIdentity
from evident.evidence.capture.step import Control, Step
from evident.evidence.capture.urls import page_key
from evident.evidence.navigation.model_choices import PendingControl

_SITE_WIDE_LANDMARKS = ("navigation", "header", "footer", "aside")


class PendingControls:
    def __init__(self) -> None:
        self.pending: list[PendingControl] = []
        # These repeat a site-wide control of an earlier page.
        self.repeats: list[PendingControl] = []
        self._known: set[tuple[str, ControlIdentity]] = set()
        self._site_wide: set[ControlIdentity] = set()
        self._used: set[tuple[str, str]] = set()
        self._first_shown: dict[tuple[str, ControlIdentity], int] = {}
        self._steps_seen = 0

    def add_new_steps(self, steps: Sequence[Step]) -> list[int]:
        """Notes the controls of the steps added since the last call.

        Returns the numbers of those steps, without the failed ones and the returns to a page.
        """
        new = range(self._steps_seen, len(steps))
        self._steps_seen = len(steps)
        for number in new:
            self._add_step(number, steps[number])
        return [n for n in new if not steps[n].fault and steps[n].action != "return_to"]

    def mark_decided(self, offered: Sequence[PendingControl]) -> None:
        self.pending = [pending for pending in self.pending if pending not in offered]

    def find_openers(self, steps: Sequence[Step], pending: PendingControl) -> list[Control]:
        """Returns the controls that brought this one into view, outermost first."""
        step = steps[pending.step]
        if not step.change:
            return []
        used = step.change.control
        opener = Control(used.kind, used.selector, used.text, used.group or "")
        shown_at = self._first_shown.get((page_key(step.url), used), pending.step)
        outer = (
            self.find_openers(steps, PendingControl(shown_at, opener))
            if shown_at < pending.step
            else []
        )
        return [*outer, opener]

    def _add_step(self, number: int, step: Step) -> None:
        page = page_key(step.url)
        if step.change:
            self._used.add((page, step.change.control.selector))
        for control in () if step.fault else step.controls:
            key = (page, control.identity)
            # Using a control may change its label, which does not make it a new control.
            was_used = (page, control.selector) in self._used and not control.shares_selector
            is_new = key not in self._known and not was_used
            self._known.add(key)
            self._first_shown.setdefault(key, number)
            if is_new and not control.active:
                is_repeat = control.identity in self._site_wide
                (self.repeats if is_repeat else self.pending).append(
                    PendingControl(number, control)
                )
            if control.landmark in _SITE_WIDE_LANDMARKS:
                self._site_wide.add(control.identity)
