"""Bringing a page to the state a visitor would read it in.

We wait for a stable layout with a deadline: never for an idle network, and never a fixed time.
"""

from collections.abc import AsyncIterator
from contextlib import suppress

import anyio

from evident.actors.browser import probe
from evident.actors.browser.tab import PageMoved, Tab

SETTLE_SECONDS = 12
# Seconds, before a page is taken to be one that never rests. A counter that runs up to its figure
# must be waited for, while mere movement is held still for the picture anyway.
_PATIENCE = {"rewriting": 2.0, "moving": 0.6}
_MOST_HURRIES = 12
SCROLLED_HEIGHT = 20_000
_MOST_GROWTH = 6
_SLACK = 50
_MOST_SKIPS = 40
_SLOW_START_SECONDS = 15  # of the page's clock
_INTRO_SECONDS = 6  # of real time


async def settle(tab: Tab) -> None:
    deadline = anyio.current_time() + SETTLE_SECONDS
    hurries, changing = 0, 0.0
    while anyio.current_time() < deadline:
        if tab.loading.is_navigating:  # the time a page has to settle starts when it arrives
            await tab.loading.navigated()
            deadline = anyio.current_time() + SETTLE_SECONDS
        if not await _loaded(tab, deadline) or tab.loading.is_navigating:
            continue
        began = anyio.current_time()
        with suppress(PageMoved):
            calm = await tab.ask("watchForCalm", str)
            if calm in _PATIENCE:
                changing += anyio.current_time() - began
                tab.restless |= changing > _PATIENCE[calm]
            if tab.loading.is_busy or calm == "loading" or (calm in _PATIENCE and not tab.restless):
                continue
            hurries += 1
            if hurries > _MOST_HURRIES or not await tab.ask("hurry", bool):
                return
    tab.interceptor.withheld["the page was still loading when it was read"] = None


async def _loaded(tab: Tab, deadline: float) -> bool:
    """What has stalled is given up, so that the page carries on as it would after an error."""
    with anyio.CancelScope(deadline=deadline):
        if await tab.loading.drained():
            return True
    tab.interceptor.abandon_transfers()
    tab.loading.give_up()
    return False


async def unroll(tab: Tab) -> bool:
    """Scroll down for what loads or fades in on the way, then go back. False if it never ends."""
    page = first = await tab.ask("extent", probe.Extent)
    reached, is_inert, requests = 0.0, True, tab.loading.requests
    for _ in range(_MOST_GROWTH):
        height = page.height
        limit = min(height, SCROLLED_HEIGHT)
        scrolled = await tab.ask("scrollThrough", probe.Scrolled, {"from": reached, "limit": limit})
        reached = scrolled.reached
        is_inert &= not scrolled.reacted and tab.loading.requests == requests
        if not is_inert:
            await settle(tab)
        page = await tab.ask("extent", probe.Extent)
        if has_ended := page.height <= height + _SLACK:
            break
    if page.top != first.top:
        await tab.tell("scrollTo", {"top": first.top})
        if not is_inert:
            await settle(tab)
    return has_ended


async def skip_ahead(tab: Tab, seconds: float) -> AsyncIterator[float]:
    """Run the page's timers for this long without waiting for them. Yields the time skipped."""
    skipped = 0.0
    for _ in range(_MOST_SKIPS):
        stride = min(seconds - skipped, max(2.0, skipped / 3))
        if stride <= 0 or (more := await tab.ask("skipTime", float | None, stride)) is None:  # type: ignore[arg-type]
            return
        skipped += more
        await settle(tab)
        yield skipped


async def wait_for_slow_start(tab: Tab) -> None:
    """Give a page that shows nothing yet what a visitor would: a move of the mouse, and time."""
    await tab.hover((20, 20))
    await settle(tab)
    async for _ in skip_ahead(tab, _SLOW_START_SECONDS):
        pass
    deadline = anyio.current_time() + _INTRO_SECONDS
    while await tab.ask("watchForCalm", str) != "calm" and anyio.current_time() < deadline:
        pass
    await settle(tab)
