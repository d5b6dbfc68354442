"""The stages of a scan: walk the site, judge it by rules, have a model review it, and retake."""

from contextlib import suppress
from dataclasses import dataclass

import anyio

from actors.browser.messages import BrowserChoice
from actors.planner.messages import Endpoint, Host
from actors.renderer.messages import Judge
from actors.store.messages import SaveRecord, SaveWalk
from daemon.counsel import Counsel
from daemon.flights import Flight
from daemon.settings import Settings
from daemon.workflows.explorer import explore
from daemon.workflows.guide import Guide
from daemon.workflows.journey import Journey, open_journey, open_reader
from daemon.workflows.reviewer import review_by_model
from daemon.workflows.scouting import Scouting, scouting_lease
from daemon.workflows.walker import Walker
from evidence.budget import Amounts
from evidence.picturing import unpictured
from evidence.plan import BrowserPlan
from evidence.problem import Problem, first_problem
from evidence.summary import page_count
from sandbox.grant import Grant

# Ten screens. What bears on the objective is pictured wherever it is.
PICTURED_HEIGHT = 8000
GENERAL = "A general review"


@dataclass
class SiteReview:
    settings: Settings
    browser: BrowserChoice
    grant: Grant
    route: Endpoint | Host | None

    async def conduct(self, flight: Flight) -> None:
        settings = self.settings
        share = scouting_lease(flight.plan.limits, settings.scout_pages)
        async with (
            open_reader(flight, self.grant, share, settings.max_source_bytes) as reader,
            open_journey(
                flight,
                self.browser,
                self.grant,
                max_bytes=settings.max_response_bytes,
                pictured_height=PICTURED_HEIGHT,
            ) as journey,
        ):
            walker = Walker(journey, Scouting(reader, settings.scout_pages), self.grant)
            if self.route:
                await self._with_model(
                    walker, journey, Counsel(flight, self.route, settings, flight.budget)
                )
            else:
                await _walk(walker, journey, None)
                await _judge(flight)
            await _retake(walker)

    async def _with_model(self, walker: Walker, journey: Journey, counsel: Counsel) -> None:
        flight = walker.flight
        # Set aside, so that nothing before the review can spend what it needs.
        reserve = flight.budget.lease(Amounts(tokens=counsel.prompter.window))
        try:
            await _walk(walker, journey, counsel)
        except Exception as error:  # the pages that it did reach are still worth a review
            if not ((problem := first_problem(error)) and page_count(flight.run())):
                raise
            flight.fall_short(problem.fault, first=True)
        with suppress(Problem):  # it may be the browser that ended the walk
            await walker.rest()
        await _judge(flight)
        reserve.settle()
        await review_by_model(flight, counsel, with_pictures=self.settings.model_images)


async def _walk(walker: Walker, journey: Journey, counsel: Counsel | None) -> None:
    flight = walker.flight
    try:
        with flight.timed():
            entry = await walker.enter()
            await walker.read_site_files()
            await (Guide(walker, counsel).lead() if counsel else explore(walker, [entry]))
    finally:
        with anyio.CancelScope(shield=True):
            flight.survey = await walker.survey()
            walked = SaveWalk(flight.plan.run_id, _expanded(journey), flight.survey)
            await flight.actors.store.ask(walked)


async def _judge(flight: Flight) -> None:
    flight.review = await flight.actors.renderer.ask(Judge(flight.run()))
    await flight.actors.store.ask(SaveRecord(flight.plan.run_id, "review", flight.review))


async def _retake(walker: Walker) -> None:
    flight = walker.flight
    if (judged := flight.run().judged) and (missing := unpictured(judged, flight.steps)):
        with flight.timed():
            await walker.retake(missing)


def _expanded(journey: Journey) -> BrowserPlan | None:
    """What the walk came to, as a plan that `evident_browse` replays with nobody choosing."""
    plan = journey.flight.plan
    if not journey.actions:
        return None
    return BrowserPlan(
        objective=plan.objective or GENERAL,
        steps=tuple(journey.actions),
        viewport=plan.viewport,
        network=plan.network,
        mobile=plan.mobile,
    )
