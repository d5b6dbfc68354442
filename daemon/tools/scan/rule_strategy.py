"""The walk that needs no model: scout, then click along the paths whose words match best."""

from collections.abc import Iterable
from functools import partial

from evident.daemon.tools.scan.navigator import Navigator
from evident.evidence.capture.step import Step
from evident.evidence.navigation.choose_controls import worth_opening

_SAMPLES_ON_ENTRY = 4
_SAMPLES_ELSEWHERE = 2


async def explore(walker: Navigator, unexplored: Iterable[Step]) -> None:
    """`unexplored` are the pages, already rendered, whose controls nobody has considered."""
    for page in unexplored:
        await _look_around(walker, page)
    await walker.scout()
    while (target := await _next_page(walker)) and walker.has_room():
        await walker.walk_to(target, on_arrival=partial(_look_around, walker))
        await walker.scout()


async def _next_page(walker: Navigator) -> str | None:
    if asked_for := walker.asked_for:
        return asked_for[0]
    return next((place.url for place in await walker.places(1)), None)


async def _look_around(walker: Navigator, page: Step) -> None:
    is_entry = page is walker.active_run.steps[0]
    matters = not walker.objective.terms or walker.itinerary.is_relevant(page.url)
    samples = _SAMPLES_ON_ENTRY if is_entry else _SAMPLES_ELSEWHERE if matters else 0
    wanted = worth_opening(page, walker.objective, samples=samples, menus=is_entry)
    if wanted and await walker.go_back(page.url):
        for control in wanted:
            await walker.use(page.url, control)
