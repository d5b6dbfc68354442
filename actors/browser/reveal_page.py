"""Makes a page show what it holds back, by scrolling it and by letting its time pass."""

from collections.abc import AsyncIterator
from contextlib import suppress

import anyio

from evident.actors.browser import probe
from evident.actors.browser.frame import PageMoved
from evident.actors.browser.settle_page import settle
from evident.actors.browser.tab import Tab

SCROLLED_HEIGHT = 20_000
_MOST_GROWTH = 6
_SLACK = 50
_MOST_SKIPS = 40
_SLOW_START_SECONDS = 15  # Measured on the page's clock.
_MOSTLY = 0.5
_INTRO_SECONDS = 6  # Measured in real time.


async def scroll_through_page(tab: Tab) -> bool:
    """Scrolls down to trigger lazy content, and back. Returns False if the page keeps growing."""
    page = first = await tab.ask("extent", probe.ScrollExtent)
    reached, requests = 0.0, tab.loading.requests
    is_inert = len(tab.list_running_frames()) == 1
    for _ in range(_MOST_GROWTH):
        height = page.height
        limit = min(height, SCROLLED_HEIGHT)
        scrolled = await tab.ask(
            "scrollThrough", probe.ScrollResult, {"from": reached, "limit": limit}
        )
        reached = scrolled.reached
        is_inert &= not scrolled.reacted and tab.loading.requests == requests
        if not is_inert:
            await settle(tab)
        page = await tab.ask("extent", probe.ScrollExtent)
        if has_ended := page.height <= height + _SLACK:
            break
    if page.top != first.top:
        await tab.tell("scrollTo", {"top": first.top})
        if not is_inert:
            await settle(tab)
    return has_ended


async def skip_ahead(tab: Tab, seconds: float) -> AsyncIterator[float]:
    """Runs the page's timers for this long without waiting for them. Yields the time skipped."""
    skipped = 0.0
    for _ in range(_MOST_SKIPS):
        stride = min(seconds - skipped, max(2.0, skipped / 3))
        if stride <= 0 or (more := await _skip_time(tab, stride)) is None:
            return
        skipped += more
        await settle(tab)
        yield skipped


async def _skip_time(tab: Tab, seconds: float) -> float | None:
    """Advances the clock of the page and of each frame. Returns None if none has a timer left."""
    skipped = []
    for frame in tab.list_running_frames():
        with suppress(PageMoved):
            skipped.append(await frame.ask_maybe("skipTime", float, seconds))
    return min((each for each in skipped if each is not None), default=None)


async def wait_until_revealed(tab: Tab) -> bool:
    """Lets time pass for a page that hides its text. Returns False if most of it stays hidden.

    An anti-flicker snippet hides a page until a script arrives, or until its timer runs out.
    """
    hidden = await tab.ask("measureConcealment", probe.Concealment)
    if hidden.share < _MOSTLY and not hidden.has_snippet:
        return True
    earlier = hidden
    async for _ in skip_ahead(tab, _SLOW_START_SECONDS):
        hidden = await tab.ask("measureConcealment", probe.Concealment)
        if hidden.share < _MOSTLY and not hidden.has_snippet:
            break
    if hidden != earlier:
        tab.interceptor.load.newly_loaded.add("concealed_text")
        await scroll_through_page(tab)
        hidden = await tab.ask("measureConcealment", probe.Concealment)
    return hidden.share < _MOSTLY


async def wait_for_slow_start(tab: Tab) -> None:
    """Moves the mouse and lets time pass, for a page that shows nothing until then."""
    await tab.hover((20, 20))
    await settle(tab)
    async for _ in skip_ahead(tab, _SLOW_START_SECONDS):
        pass
    deadline = anyio.current_time() + _INTRO_SECONDS
    while await tab.ask("watchForCalm", str) != "calm" and anyio.current_time() < deadline:
        pass
    await settle(tab)
