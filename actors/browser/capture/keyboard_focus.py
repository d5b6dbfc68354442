"""Pressing Tab through a page, while probes/keyboard.js watches where the focus goes."""

from functools import partial

from msgspec import Struct

from evident.actors.browser.tab import Tab
from evident.actors.runtime.gather import together
from evident.evidence.gate.accessibility import KEYBOARD_RULES, Flaw, OwnResults

MOST_STOPS = 400
_A_FEW = 14  # more than the parts of any one field, such as a date and time
_KEY_CODES = {"Tab": 9, "Escape": 27}
_SHIFT = 8


class _Begun(Struct):
    stops: int  # about as many as the walk will make
    may_react: bool  # the page's scripts can tell when a press scrolls it


class _Progress(Struct):
    has_left: bool  # the focus has gone past the page's end
    idle: int  # presses since it reached anything new


class _Walked(Struct):
    violations: list[Flaw]
    stops: int


async def walk_by_keyboard(tab: Tab, selector: str) -> OwnResults:
    begun = await tab.ask("beginWalk", _Begun)
    # A page that reacts to scrolling gets one press at a time, and its reaction is waited for.
    first, later = (1, 1) if begun.may_react else (min(begun.stops + 1, MOST_STOPS), _A_FEW)
    progress = await _press(tab, "Tab", pressed := first)
    while not progress.has_left and pressed < MOST_STOPS:
        if progress.idle >= _A_FEW and pressed > begun.stops:
            break
        progress, pressed = await _press(tab, "Tab", later), pressed + later
    is_stuck = not progress.has_left and progress.idle >= _A_FEW
    is_trapped = is_stuck and not await _gets_out(tab, pressed)
    is_whole = progress.has_left or not begun.stops
    ending = {"selector": selector, "is_trapped": is_trapped, "is_whole": is_whole}
    walked = await tab.ask("endWalk", _Walked, ending)
    cut_short = Flaw("keyboard-walk", "", f"The keyboard walk ended after {walked.stops} stops")
    return OwnResults(
        walked.violations,
        [] if is_whole else [cut_short],
        list(KEYBOARD_RULES) if walked.stops else [],
    )


async def _gets_out(tab: Tab, pressed: int) -> bool:
    await _press(tab, "Escape", 1)
    progress = await _press(tab, "Tab", _A_FEW)
    if progress.has_left or progress.idle < _A_FEW:
        return True
    return (await _press(tab, "Tab", pressed, _SHIFT)).has_left


async def _press(tab: Tab, key: str, times: int, modifiers: int = 0) -> _Progress:
    """Sent without waiting for one another. They still arrive, and are handled, in order."""
    event = {
        "key": key,
        "code": key,
        "windowsVirtualKeyCode": _KEY_CODES[key],
        "modifiers": modifiers,
    }

    send = partial(tab.send, "Input.dispatchKeyEvent", **event)
    await together(partial(send, type=change) for change in ("rawKeyDown", "keyUp") * times)
    return await tab.ask("walkProgress", _Progress)
