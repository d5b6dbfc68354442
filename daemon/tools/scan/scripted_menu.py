"""Finds the pages behind a menu whose items are scripts, and not links."""

from collections import deque
from collections.abc import Sequence

from evident.daemon.tools.scan.navigator import Navigator
from evident.evidence.capture.actions import ReturnTo
from evident.evidence.capture.step import Control, Step
from evident.evidence.navigation.choose_controls import has_scripted_menu, list_scripted_links

_MOST_TRIED = 10
_MOST_FRUITLESS = 4  # If this many in a row open nothing, they are not a menu.


async def try_scripted_menu(navigator: Navigator) -> None:
    """Tries the entry page's plain controls, if its links alone would not get a visitor far.

    A control that tries to open a page adds a link to its step, which the frontier then has.
    """
    entry = navigator.active_run.steps[0]
    items = list_scripted_links(entry, navigator.objective)
    is_dead_end = bool(items) and not await navigator.rank_pages(1)
    if is_dead_end or has_scripted_menu(entry, items):
        await _try_items(navigator, entry, items)
        if navigator.active_run.steps[-1].altered and navigator.can_spare(1):
            await navigator.take(ReturnTo(url=entry.url))  # The tab's network has been shut off.


async def _try_items(navigator: Navigator, entry: Step, items: Sequence[Control]) -> None:
    steps, objective = navigator.active_run.steps, navigator.objective
    waiting: deque[tuple[Control, ...]] = deque((item,) for item in items)
    known, fruitless = {control.selector for control in entry.controls}, 0
    for _ in range(_MOST_TRIED):
        if not waiting or fruitless == _MOST_FRUITLESS or not navigator.has_room():
            return
        *openers, control = path = waiting.popleft()
        if not await navigator.go_back(entry.url):
            return
        for opener in () if navigator.find_control(control) else openers:
            await navigator.use_control(entry.url, opener, "Open the menu again")
        if await navigator.use_control(entry.url, control, "See which page it opens"):
            continue
        step, has_left = steps[-1], not navigator.is_at(entry.url)
        inner = [] if has_left else list_scripted_links(step, objective)
        inner = [each for each in inner if each.selector not in known]
        known |= {each.selector for each in inner}
        waiting.extendleft((*path, each) for each in reversed(inner))
        has_led = has_left or inner or (step.change and step.change.leads_to)
        fruitless = 0 if has_led else fruitless + 1
