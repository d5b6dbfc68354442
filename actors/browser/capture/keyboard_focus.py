"""Presses Tab through a page, while probes/gate/keyboard_focus.js records the focus."""

from functools import partial

from msgspec import Struct

from evident.actors.browser.tab import Tab
from evident.actors.runtime.gather import together
from evident.evidence.gate.accessibility import KEYBOARD_RULES, Flaw, OwnResults

MOST_STOPS = 400
_BATCH = 14  # This is more than the parts of any one field, such as a date and time.
_KEY_CODES = {"Tab": 9, "Escape": 27}
_SHIFT = 8


class _Start(Struct):
    stops: int  # An estimate of the number of focusable elements.
    may_react: bool  # The page's scripts can tell when a key press scrolls it.


class _Progress(Struct):
    has_left: bool  # The focus has gone past the page's end.
    idle: int  # The number of presses since the focus reached a new element.


class _Result(Struct):
    violations: list[Flaw]
    stops: int


async def tab_through_page(tab: Tab, selector: str) -> OwnResults:
    begun = await tab.ask("beginWalk", _Start)
    # A page that reacts to scrolling gets one press at a time, with a wait after each.
    first, later = (1, 1) if begun.may_react else (min(begun.stops + 1, MOST_STOPS), _BATCH)
    progress = await _press(tab, "Tab", pressed := first)
    while not progress.has_left and pressed < MOST_STOPS:
        if progress.idle >= _BATCH and pressed > begun.stops:
            break
        progress, pressed = await _press(tab, "Tab", later), pressed + later
    is_stuck = not progress.has_left and progress.idle >= _BATCH
    is_trapped = is_stuck and not await _can_escape(tab, pressed)
    is_whole = progress.has_left or not begun.stops
    ending = {"selector": selector, "is_trapped": is_trapped, "is_whole": is_whole}
    result = await tab.ask("endWalk", _Result, ending)
    cut_short = Flaw("keyboard-walk", "", f"The keyboard walk ended after {result.stops} stops")
    return OwnResults(
        result.violations,
        [] if is_whole else [cut_short],
        list(KEYBOARD_RULES) if result.stops else [],
    )


async def _can_escape(tab: Tab, pressed: int) -> bool:
    await _press(tab, "Escape", 1)
    progress = await _press(tab, "Tab", _BATCH)
    if progress.has_left or progress.idle < _BATCH:
        return True
    return (await _press(tab, "Tab", pressed, _SHIFT)).has_left


async def _press(tab: Tab, key: str, times: int, modifiers: int = 0) -> _Progress:
    """Presses a key several times without waiting in between. The events arrive in order."""
    event = {
        "key": key,
        "code": key,
        "windowsVirtualKeyCode": _KEY_CODES[key],
        "modifiers": modifiers,
    }

    send = partial(tab.send, "Input.dispatchKeyEvent", **event)
    await together(partial(send, type=change) for change in ("rawKeyDown", "keyUp") * times)
    return await tab.ask("walkProgress", _Progress)
