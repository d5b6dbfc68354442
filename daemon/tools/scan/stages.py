"""The stages of a scan: walk, judge, review, retake and second opinion, with the context beside."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import anyio

from evident.actors.browser.messages import BrowserChoice
from evident.actors.planner.messages import ClientModel, Endpoint
from evident.actors.renderer.messages import Judge
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.fetcher_session import open_reader
from evident.daemon.runs.finish_run import add_missing_review
from evident.daemon.runs.model_session import ModelSession
from evident.daemon.runs.run_browser import SCAN_HEIGHT, RunBrowser, use_browser
from evident.daemon.settings.schema import Settings
from evident.daemon.tools.answers.read_sources import SourceReader
from evident.daemon.tools.answers.stages import AnswerPipeline, freeze_questions
from evident.daemon.tools.scan.crawl import Crawler, scouting_lease
from evident.daemon.tools.scan.model_review import review_by_model
from evident.daemon.tools.scan.model_strategy import ModelStrategy
from evident.daemon.tools.scan.navigator import Navigator
from evident.daemon.tools.scan.rule_strategy import explore
from evident.daemon.tools.second_opinion.verifiers import SecondOpinionRunner
from evident.daemon.tools.site_history import RecalledHistory, set_beside
from evident.evidence.answers.records import QuestionSet
from evident.evidence.capture.actions import BrowserPlan
from evident.evidence.errors import Problem, first_problem
from evident.evidence.findings.highlights import unpictured
from evident.evidence.report.summary import page_count
from evident.evidence.second_opinion.records import VerifierConfig
from evident.sandbox.grant import Grant


@dataclass
class SiteReview:
    settings: Settings
    browser: BrowserChoice
    grant: Grant
    route: Endpoint | ClientModel | None
    recalled: RecalledHistory = field(default_factory=RecalledHistory)
    roster: VerifierConfig | None = None  # of those who give a second opinion
    model_plans: bool = True  # otherwise the explorer walks, and the model only reviews

    async def conduct(self, active_run: ActiveRun) -> None:
        settings = self.settings
        active_run.memory = self.recalled.memory
        counsel = (
            ModelSession.for_task(active_run, self.route, settings, active_run.budget)
            if self.route
            else None
        )
        share = scouting_lease(active_run.plan.limits, settings.scout_pages)
        async with (
            open_reader(active_run, self.grant, share, settings.max_source_bytes) as reader,
            use_browser(
                active_run,
                self.browser,
                self.grant,
                max_bytes=settings.max_response_bytes,
                pictured_height=SCAN_HEIGHT,
            ) as run_browser,
        ):
            frozen = self.recalled.questions(active_run.plan)
            walker = Navigator(run_browser, Crawler(reader, settings.scout_pages), self.grant)
            if counsel:
                await self._with_model(walker, counsel, frozen)
            else:
                await _by_rules(walker, frozen)
        await set_beside(active_run, self.recalled)
        if counsel and self.roster:
            await _second_opinion(active_run, SecondOpinionRunner(counsel, self.roster))

    async def _with_model(
        self, walker: Navigator, counsel: ModelSession, frozen: QuestionSet | None
    ) -> None:
        active_run, settings = walker.active_run, self.settings
        inquiry = AnswerPipeline(
            active_run,
            counsel,
            SourceReader(active_run, settings, self.grant, self.browser),
            settings,
        )
        counsel.reserve_tokens("review", counsel.prompter.window)

        async def lead() -> None:
            await walker.read_site_files()
            await walker.scout()
            if active_run.plan.wants_context:
                beside.start_soon(inquiry.conduct, frozen)
            if self.model_plans:
                await ModelStrategy(walker, counsel).lead()
            else:
                await explore(walker, active_run.steps[:1])

        async with anyio.create_task_group() as beside:
            with _going_on_regardless(active_run):
                await _walk(walker, lead)
            with suppress(Problem):  # it may be the browser that ended the walk
                await walker.rest()
            await judge(active_run)
            inquiry.walked.set()
            await review_by_model(active_run, counsel, with_pictures=settings.model_images)
            with _going_on_regardless(active_run):
                await _retake(walker)
                await walker.rest()


async def _by_rules(walker: Navigator, frozen: QuestionSet | None) -> None:
    async def lead() -> None:
        if walker.active_run.plan.wants_context:
            await freeze_questions(walker.active_run, frozen)
        await walker.read_site_files()
        await explore(walker, walker.active_run.steps[:1])

    await _walk(walker, lead)
    await judge(walker.active_run)
    await _retake(walker)


@contextmanager
def _going_on_regardless(active_run: ActiveRun) -> Iterator[None]:
    """The pages that a broken walk did reach are still worth a review."""
    try:
        yield
    except Exception as error:
        if not ((problem := first_problem(error)) and page_count(active_run.run())):
            raise
        active_run.mark_incomplete(problem.fault, first=True)


async def _walk(walker: Navigator, lead: Callable[[], Awaitable[None]]) -> None:
    active_run = walker.active_run
    try:
        with active_run.timed():
            await walker.enter()
            await lead()
    finally:
        with anyio.CancelScope(shield=True):
            survey = await walker.survey()
            if taken := _expanded(walker.browser):
                await active_run.put(taken)
            await active_run.put(survey)


async def judge(active_run: ActiveRun) -> None:
    await active_run.put(await active_run.actors.renderer.ask(Judge(active_run.run())))


async def _judge_if_not_judged(active_run: ActiveRun) -> None:
    if fault := await add_missing_review(active_run):
        active_run.mark_incomplete(fault)


FINAL_STAGES = (_judge_if_not_judged, ActiveRun.finish, ActiveRun.write_report)


async def _second_opinion(active_run: ActiveRun, hearing: SecondOpinionRunner) -> None:
    """Last of all, so that it holds no browser and takes no tokens from the review."""
    active_run.say("The verifiers are reading the findings")
    heard = await hearing.of_findings(active_run.run(), by_host=False)
    await active_run.put(heard)
    if "tokens_exhausted" in hearing.refusals:
        active_run.limits_reached.add("tokens")


async def _retake(walker: Navigator) -> None:
    active_run = walker.active_run
    if (judged := active_run.run().judged) and (missing := unpictured(judged, active_run.steps)):
        with active_run.timed():
            await walker.retake(missing)


def _expanded(run_browser: RunBrowser) -> BrowserPlan | None:
    """What the walk came to, as a plan that `evident_browse` replays with nobody choosing."""
    plan = run_browser.active_run.plan
    if not run_browser.actions:
        return None
    return BrowserPlan(
        objective=plan.objective or "A general review",
        steps=tuple(run_browser.actions),
        viewport=plan.viewport,
        network=plan.network,
        mobile=plan.mobile,
    )
