"""Presses Tab through a page, while probes/gate/keyboard_focus.js records the focus."""

from msgspec import Struct

from evident.actors.browser.tab import Tab
from evident.evidence.gate.accessibility import KEYBOARD_RULES, OwnRuleResults, ProbedIssue

_MOST_STOPS = 400
_BATCH = 14  # This is more than the parts of any one field, such as a date and time.
_SHIFT = 8


class _Start(Struct):
    stops: int  # An estimate of the number of focusable elements.
    may_react: bool  # The page's scripts can tell when a key press scrolls it.


class _Progress(Struct):
    has_left: bool  # The focus has gone past the page's end.
    idle: int  # The number of presses since the focus reached a new element.


class _Result(Struct):
    violations: list[ProbedIssue]
    stops: int
    is_held_by_dialog: bool


async def tab_through_page(tab: Tab, selector: str) -> OwnRuleResults:
    """Presses Tab until the focus leaves the page or gets stuck, and returns what was found."""
    start = await tab.ask("beginWalk", _Start)
    # A page that reacts to scrolling gets one press at a time, with a wait after each.
    first_batch, later_batch = (
        (1, 1) if start.may_react else (min(start.stops + 1, _MOST_STOPS), _BATCH)
    )
    progress = await _press_key(tab, "Tab", presses := first_batch)
    while not progress.has_left and presses < _MOST_STOPS:
        if progress.idle >= _BATCH and presses > start.stops:
            break
        progress, presses = await _press_key(tab, "Tab", later_batch), presses + later_batch
    is_stuck = not progress.has_left and progress.idle >= _BATCH
    is_trapped = is_stuck and not await _can_escape(tab, presses)
    is_complete = progress.has_left or not start.stops
    ending = {"selector": selector, "is_trapped": is_trapped, "is_whole": is_complete}
    result = await tab.ask("endWalk", _Result, ending)
    incomplete = ProbedIssue(
        "keyboard-walk", "", f"The keyboard walk ended after {result.stops} stops"
    )
    return OwnRuleResults(
        result.violations,
        [] if is_complete or result.is_held_by_dialog else [incomplete],
        list(KEYBOARD_RULES) if result.stops else [],
    )


async def _can_escape(tab: Tab, presses: int) -> bool:
    """Tells whether Escape or Shift+Tab frees a focus that Tab cannot move."""
    await _press_key(tab, "Escape", 1)
    progress = await _press_key(tab, "Tab", _BATCH)
    if progress.has_left or progress.idle < _BATCH:
        return True
    return (await _press_key(tab, "Tab", presses, _SHIFT)).has_left


async def _press_key(tab: Tab, key: str, times: int, modifiers: int = 0) -> _Progress:
    await tab.press_key(key, times, modifiers)
    return await tab.ask("walkProgress", _Progress)
