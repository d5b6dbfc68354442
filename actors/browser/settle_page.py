"""Waits until a page is in the state in which a visitor would read it.

We wait for a stable layout, with a deadline. We never wait for an idle network or a fixed time.
"""

from collections.abc import AsyncIterator
from contextlib import suppress

import anyio

from evident.actors.browser import probe
from evident.actors.browser.tab import PageMoved, Tab

SETTLE_SECONDS = 12
# The seconds after which a page is treated as one that never stops changing. Text gets longer,
# because a counter must reach its final number, while movement is frozen for the picture anyway.
_TIMEOUTS = {"rewriting": 2.0, "moving": 0.6}
_MOST_TIMER_ROUNDS = 12
SCROLLED_HEIGHT = 20_000
_MOST_GROWTH = 6
_SLACK = 50
_MOST_SKIPS = 40
_SLOW_START_SECONDS = 15  # Measured on the page's clock.
_INTRO_SECONDS = 6  # Measured in real time.


async def settle(tab: Tab) -> None:
    """Waits until the page has loaded and stopped changing, running its short timers early."""
    deadline = anyio.current_time() + SETTLE_SECONDS
    timer_rounds, changing = 0, 0.0
    while anyio.current_time() < deadline:
        if tab.loading.is_navigating:  # The deadline starts again when a new document arrives.
            await tab.loading.wait_for_document()
            deadline = anyio.current_time() + SETTLE_SECONDS
        if not await _wait_for_requests(tab, deadline) or tab.loading.is_navigating:
            continue
        began = anyio.current_time()
        with suppress(PageMoved):
            calm = await tab.ask("watchForCalm", str)
            if calm in _TIMEOUTS:
                changing += anyio.current_time() - began
                tab.never_settles |= changing > _TIMEOUTS[calm]
            if (
                tab.loading.is_busy
                or calm == "loading"
                or (calm in _TIMEOUTS and not tab.never_settles)
            ):
                continue
            timer_rounds += 1
            if timer_rounds > _MOST_TIMER_ROUNDS or not await tab.ask("hurry", bool):
                return
    tab.interceptor.withheld["the page was still loading when it was read"] = None


async def _wait_for_requests(tab: Tab, deadline: float) -> bool:
    """Waits for pending requests, and aborts stalled ones so that the page can handle the error."""
    with anyio.CancelScope(deadline=deadline):
        if await tab.loading.wait_until_drained():
            return True
    tab.interceptor.abandon_transfers()
    tab.loading.give_up()
    return False


async def scroll_through_page(tab: Tab) -> bool:
    """Scrolls down to trigger lazy content, and back. Returns False if the page keeps growing."""
    page = first = await tab.ask("extent", probe.ScrollExtent)
    reached, is_inert, requests = 0.0, True, tab.loading.requests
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
        if stride <= 0 or (more := await tab.ask("skipTime", float | None, stride)) is None:  # type: ignore[arg-type]
            return
        skipped += more
        await settle(tab)
        yield skipped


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
