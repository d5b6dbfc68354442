"""Waits until a page is in the state in which a visitor would read it.

We wait for a stable layout, with a deadline. We never wait for an idle network or a fixed time.
"""

from contextlib import suppress

import anyio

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


async def settle(tab: Tab) -> None:
    """Waits until the page has loaded and stopped changing, running its short timers early."""
    if not await _wait_until_still(tab):
        tab.interceptor.load.is_unfinished = True
    for frame in tab.list_running_frames():
        if (load := tab.interceptor.find_load(frame.id)).has_refused_posts:
            with suppress(PageMoved):
                unused = await frame.ask_maybe("askWatcher", list[str], "unusedPosts")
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
        tab.interceptor.load.newly_loaded.add("counters")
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
