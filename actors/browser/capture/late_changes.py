"""Finds what an open page shows later, by advancing its animations and its clock."""

from collections.abc import AsyncIterator, Sequence
from operator import gt

from evident.actors.browser.capture.read_page import read_page
from evident.actors.browser.reveal_page import skip_ahead
from evident.actors.browser.tab import Tab
from evident.evidence.text.normalize import fold
from evident.evidence.text.phrase_search import find_phrase
from evident.evidence.wrong_page import phrases as notices

_WATCHED_SECONDS = 65  # This is long enough for a timer of one minute.
_FIRST_SECONDS = 10  # A page that fails or redirects within this time counts as failed.
_MOMENTS = 32  # The number of moments at which an animation is sampled.


async def await_change(tab: Tab, phrases: Sequence[str], waited: float) -> float | None:
    """Returns the page's age when a phrase shows in one more place, or when the page fails.

    Returns None if neither happens. `waited` is what an earlier call returned.
    """
    animated = await tab.ask("animatedTexts", list[tuple[str, float]]) if phrases else []
    runs = [seconds for text, seconds in animated if any(_counts(phrases, [text]))]
    has_timers = len(tab.list_running_frames()) > 1 or await tab.ask("hasTimers", bool)
    if not (runs or has_timers):
        return None
    tab.interceptor.tried_to_leave_for = ""  # An earlier attempt did not come from a timer.
    before = await _shown(tab)
    most = _counts(phrases, before)
    async for _ in _seek_through(tab, runs):
        if any(map(gt, _counts(phrases, await _shown(tab)), most)):
            return waited
    watched = _WATCHED_SECONDS if phrases else _FIRST_SECONDS
    async for skipped in skip_ahead(tab, watched - waited):
        now = await _shown(tab)
        is_early = waited + skipped <= _FIRST_SECONDS + 1
        has_failed = is_early and (tab.interceptor.tried_to_leave_for or _has_failed(before, now))
        if has_failed or any(map(gt, _counts(phrases, now), _counts(phrases, before))):
            return waited + skipped
        before = now
    return None


async def _seek_through(tab: Tab, runs: Sequence[float]) -> AsyncIterator[None]:
    """Pauses the animations at evenly spaced moments, and restores them at the end."""
    if runs:
        length = min(max(runs), _WATCHED_SECONDS)
        for moment in range(_MOMENTS):
            await tab.tell("seekAnimations", length * (moment + 0.5) / _MOMENTS)
            yield
        await tab.tell("seekAnimations", None)


async def _shown(tab: Tab) -> list[str]:
    return [element.shown for element in (await read_page(tab)).elements]


def _counts(phrases: Sequence[str], texts: Sequence[str]) -> list[int]:
    return [len(list(find_phrase(phrase, texts))) for phrase in phrases]


def _has_failed(before: Sequence[str], now: Sequence[str]) -> bool:
    """Tests whether the change looks like a failure. The capture that follows decides."""
    has_shrunk = 2 * sum(map(len, now)) < sum(map(len, before))
    return has_shrunk or any(notices.ERROR.search(fold(text)) for text in {*now} - {*before})
