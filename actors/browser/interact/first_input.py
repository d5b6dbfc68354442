"""Gives a page its first input, since many speed plugins hold every script back until then."""

from contextlib import suppress

from evident.actors.browser.frame import PageMoved
from evident.actors.browser.tab import Tab

_MOUSE_EVENTS = {"mousemove", "mouseover", "pointermove"}


async def give_first_input(tab: Tab) -> bool:
    """Sends the most harmless input that the page listens for. Returns False if there is none."""
    awaited = set(await tab.main.ask_maybe("askWatcher", list[str], "pageEvents") or ())
    if tab.has_touch and "touchstart" in awaited:
        touch = [{"x": 1, "y": 1}]
        await tab.send("Input.dispatchTouchEvent", type="touchStart", touchPoints=touch)
        await tab.send("Input.dispatchTouchEvent", type="touchCancel", touchPoints=[])
    elif awaited & _MOUSE_EVENTS:
        with suppress(PageMoved):  # The input may have started a redirect.
            await tab.move_mouse_aside()
    elif "keydown" in awaited:
        await tab.press_key("Shift")
    elif "wheel" in awaited:
        await tab.send("Input.dispatchMouseEvent", type="mouseWheel", x=1, y=1, deltaX=0, deltaY=-1)
    else:
        return False
    return True
