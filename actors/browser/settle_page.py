"""Waits until a page is in the state in which a visitor would read it.

We wait for a stable layout, with a deadline. We never wait for an idle network or a fixed time.
"""

from collections.abc import AsyncIterator
from contextlib import suppress

import anyio

from evident.actors.browser import probe
from evident.actors.browser.frame import PageMoved
from evident.actors.browser.tab import Tab

SETTLE_SECONDS = 12
# The seconds after which a page is treated as one that never stops changing. Text gets longer,
# because it may be typed out, while movement is frozen for the picture anyway.
_TIMEOUTS = {"rewriting": 2.0, "moving": 0.6}
_MOST_TIMER_ROUNDS = 12
# How long a dev server gets to begin its reply. Data gets less, since a long poll looks the same.
_COLD_SECONDS = {"script": 30, "stylesheet": 30, "frame": 30, "fetch": 15, "xhr": 15}
_POLL_SECONDS = 0.1
SCROLLED_HEIGHT = 20_000
_MOST_GROWTH = 6
_SLACK = 50
_MOST_SKIPS = 40
_SLOW_START_SECONDS = 15  # Measured on the page's clock.
_MOSTLY = 0.5
_INTRO_SECONDS = 6  # Measured in real time.


async def settle(tab: Tab) -> None:
    """Waits until the page has loaded and stopped changing, running its short timers early."""
    if not await _wait_until_still(tab):
        tab.interceptor.load.is_unfinished = True
    for frame in tab.list_running_frames():
        if (load := tab.interceptor.find_load(frame.id)).has_refused_posts:
            with suppress(PageMoved):
                unused = await frame.ask("askWatcher", list[str] | None, "unusedPosts")  # type: ignore[arg-type]
                load.forget_posts(unused or ())


async def _wait_until_still(tab: Tab) -> bool:
    """Returns False if the page was still loading at the deadline."""
    started = anyio.current_time()
    deadline = started + SETTLE_SECONDS
    timer_rounds, changing = 0, 0.0
    while anyio.current_time() < deadline:
        if tab.loading.is_navigating:  # The deadline starts again when a new document arrives.
            await tab.loading.wait_for_document()
            deadline = (started := anyio.current_time()) + SETTLE_SECONDS
        if not await _wait_for_requests(tab, deadline):
            if await _wait_for_cold_server(tab, started):
                deadline = anyio.current_time() + SETTLE_SECONDS
            else:  # Aborting the stalled requests lets the page handle their failure.
                tab.interceptor.transfers.abandon()
                tab.loading.give_up()
            continue
        if tab.loading.is_navigating:
            continue
        began = anyio.current_time()
        with suppress(PageMoved):
            calm = await tab.ask("watchForCalm", str)
            if calm == "rewriting" and not changing:
                await _finish_counters(tab)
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
            may_go_on = timer_rounds <= _MOST_TIMER_ROUNDS
            has_acted = may_go_on and await _ask_each_frame(tab, "hurry")
            if not ((has_acted or await _finish_counters(tab)) and may_go_on):
                return True
    return False


async def _finish_counters(tab: Tab) -> bool:
    if has_counted := await _ask_each_frame(tab, "finishCounters"):
        tab.interceptor.load.newly_loaded.add("lets counters finish")
    return has_counted


async def _ask_each_frame(tab: Tab, call: str) -> bool:
    """Returns True if the page or any of its frames answers so."""
    page, *frames = tab.list_running_frames()
    answer = await page.ask(call, bool)
    for frame in frames:
        with suppress(PageMoved):
            answer |= await frame.ask(call, bool)
    return answer


async def _wait_for_requests(tab: Tab, deadline: float) -> bool:
    """Waits for pending requests. Returns False if they stall, or the deadline passes."""
    with anyio.CancelScope(deadline=deadline):
        return await tab.loading.wait_until_drained()
    return False


async def _wait_for_cold_server(tab: Tab, started: float) -> bool:
    """Waits while a server on this machine compiles a reply. Returns True if it then answered."""

    def count_awaited() -> int:
        waited = anyio.current_time() - started
        return tab.count_unanswered_locally(k for k, most in _COLD_SECONDS.items() if waited < most)

    before = tab.count_unanswered_locally(_COLD_SECONDS)
    while count_awaited():
        await anyio.sleep(_POLL_SECONDS)
    return tab.count_unanswered_locally(_COLD_SECONDS) < before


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
            skipped.append(await frame.ask("skipTime", float | None, seconds))  # type: ignore[arg-type]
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
        tab.interceptor.load.newly_loaded.add("waits for a page that hides itself")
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
