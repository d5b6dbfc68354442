"""The stages of a scan: walk, judge, review, retake and second opinion, with the context beside."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import anyio

from actors.browser.messages import BrowserChoice
from actors.planner.messages import Endpoint, Host
from actors.renderer.messages import Judge
from actors.store.messages import SaveRecord, SaveWalk
from daemon.counsel import Counsel
from daemon.flights import Flight
from daemon.settings import Settings
from daemon.workflows.context.inquiry import Inquiry, freeze_questions
from daemon.workflows.context.library import Library
from daemon.workflows.explorer import explore
from daemon.workflows.guide import Guide
from daemon.workflows.journey import Journey, open_journey, open_reader
from daemon.workflows.recalling import Recalled, set_beside
from daemon.workflows.reviewer import review_by_model
from daemon.workflows.scouting import Scouting, scouting_lease
from daemon.workflows.second_opinion import Hearing
from daemon.workflows.walker import Walker
from evidence.context.records import Brief
from evidence.opinion import Roster
from evidence.picturing import unpictured
from evidence.plan import BrowserPlan
from evidence.problem import Problem, first_problem
from evidence.summary import page_count
from sandbox.grant import Grant

# Ten screens. What bears on the objective is pictured wherever it is.
PICTURED_HEIGHT = 8000


@dataclass
class SiteReview:
    settings: Settings
    browser: BrowserChoice
    grant: Grant
    route: Endpoint | Host | None
    recalled: Recalled = field(default_factory=Recalled)
    roster: Roster | None = None  # of those who give a second opinion
    model_plans: bool = True  # otherwise the explorer walks, and the model only reviews

    async def conduct(self, flight: Flight) -> None:
        settings = self.settings
        flight.memory = self.recalled.memory
        counsel = Counsel(flight, self.route, settings, flight.budget) if self.route else None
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
            frozen = self.recalled.questions(flight.plan)
            walker = Walker(journey, Scouting(reader, settings.scout_pages), self.grant)
            if counsel:
                await self._with_model(walker, counsel, frozen)
            else:
                await _by_rules(walker, frozen)
        await set_beside(flight, self.recalled)
        if counsel and self.roster:
            await _second_opinion(flight, Hearing(counsel, self.roster, settings.model_concurrency))

    async def _with_model(self, walker: Walker, counsel: Counsel, frozen: Brief | None) -> None:
        flight, settings = walker.flight, self.settings
        inquiry = Inquiry(
            flight, counsel, Library(flight, settings, self.grant, self.browser), settings
        )
        counsel.set_aside("review", counsel.prompter.window)

        async def lead() -> None:
            await walker.read_site_files()
            await walker.scout()
            if flight.plan.wants_context:
                beside.start_soon(inquiry.conduct, frozen)
            if self.model_plans:
                await Guide(walker, counsel).lead()
            else:
                await explore(walker, flight.steps[:1])

        async with anyio.create_task_group() as beside:
            with _going_on_regardless(flight):
                await _walk(walker, lead)
            with suppress(Problem):  # it may be the browser that ended the walk
                await walker.rest()
            await judge(flight)
            inquiry.walked.set()
            await review_by_model(flight, counsel, with_pictures=settings.model_images)
            with _going_on_regardless(flight):
                await _retake(walker)
                await walker.rest()


async def _by_rules(walker: Walker, frozen: Brief | None) -> None:
    async def lead() -> None:
        if walker.flight.plan.wants_context:
            await freeze_questions(walker.flight, frozen)
        await walker.read_site_files()
        await explore(walker, walker.flight.steps[:1])

    await _walk(walker, lead)
    await judge(walker.flight)
    await _retake(walker)


@contextmanager
def _going_on_regardless(flight: Flight) -> Iterator[None]:
    """The pages that a broken walk did reach are still worth a review."""
    try:
        yield
    except Exception as error:
        if not ((problem := first_problem(error)) and page_count(flight.run())):
            raise
        flight.fall_short(problem.fault, first=True)


async def _walk(walker: Walker, lead: Callable[[], Awaitable[None]]) -> None:
    flight = walker.flight
    try:
        with flight.timed():
            await walker.enter()
            await lead()
    finally:
        with anyio.CancelScope(shield=True):
            flight.survey = await walker.survey()
            walked = SaveWalk(flight.plan.run_id, _expanded(walker.journey), flight.survey)
            await flight.actors.store.ask(walked)


async def judge(flight: Flight) -> None:
    flight.review = await flight.actors.renderer.ask(Judge(flight.run()))
    await flight.actors.store.ask(SaveRecord(flight.plan.run_id, "review", flight.review))


async def _second_opinion(flight: Flight, hearing: Hearing) -> None:
    """Last of all, so that it holds no browser and takes no tokens from the review."""
    flight.say("The verifiers are reading the findings")
    heard = await hearing.of_findings(flight.run(), by_host=False)
    await flight.actors.store.ask(SaveRecord(flight.plan.run_id, "second-opinion", heard))
    flight.second_opinion = heard
    if "tokens_exhausted" in hearing.refusals:
        flight.limits_reached.add("tokens")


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
        objective=plan.objective or "A general review",
        steps=tuple(journey.actions),
        viewport=plan.viewport,
        network=plan.network,
        mobile=plan.mobile,
    )
