"""The stages of a scan, in order. `run_scan` lists them, and `FINAL_STAGES` follow.

The same list serves a scan with a model and a scan without one. A stage that needs a model does
nothing if there is none.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import anyio
from anyio.abc import TaskGroup

from evident.actors.planner.messages import ClientModel, Endpoint
from evident.actors.renderer.messages import ApplyRules
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.fetcher_session import FetcherSession
from evident.daemon.runs.finish_run import add_missing_review
from evident.daemon.runs.model.session import ModelSession
from evident.daemon.tools.answers.read_sources import SourceReader
from evident.daemon.tools.answers.stages import AnswerPipeline, store_unasked_questions
from evident.daemon.tools.competitors.stages import CompetitorInputs, CompetitorStage
from evident.daemon.tools.scan.facts import ScanFacts, list_wanted_sides
from evident.daemon.tools.scan.model_audit import ModelAudit
from evident.daemon.tools.scan.model_review import review_by_model, store_model_review
from evident.daemon.tools.scan.model_strategy import ModelStrategy
from evident.daemon.tools.scan.navigator import Navigator
from evident.daemon.tools.scan.open_site import open_site
from evident.daemon.tools.scan.picture_pdfs import picture_pdf_pages
from evident.daemon.tools.scan.questions import ScanQuestions
from evident.daemon.tools.scan.render_passages import render_passages
from evident.daemon.tools.scan.revisit import (
    list_changed_passages,
    list_cited_pdf_pages,
    revisit_findings,
)
from evident.daemon.tools.scan.rule_strategy import navigate_by_rules, read_whole_site
from evident.daemon.tools.scan.scripted_menu import try_scripted_menu
from evident.daemon.tools.second_opinion.verifiers import SecondOpinionRunner
from evident.daemon.tools.site_history import (
    RecalledHistory,
    compare_with_last_review,
    is_monitored_outage,
    register_findings,
)
from evident.evidence.answers.records import QuestionSet
from evident.evidence.capture.actions import BrowserPlan
from evident.evidence.capture.budget import Budget, reserve_for_answers
from evident.evidence.compare.site_changes import collect_last_known_facts
from evident.evidence.errors import Problem, first_problem
from evident.evidence.findings.highlights import list_unpictured
from evident.evidence.questions.records import BuyerQuestion, Candidate
from evident.evidence.report.summary import page_count
from evident.evidence.run import MONITOR
from evident.evidence.run_specs import ScanSpec
from evident.evidence.second_opinion.records import VerifierConfig


@dataclass
class ScanInputs:
    spec: ScanSpec
    route: Endpoint | ClientModel | None
    recalled: RecalledHistory = field(default_factory=RecalledHistory)
    verifiers: VerifierConfig | None = None  # Who gives the second opinion, if anyone does.
    model_navigates: bool = True  # Otherwise rules choose the pages, and the model only reviews.
    asks_standard_questions: bool = False
    competitors: CompetitorInputs | None = None


async def run_scan(inputs: ScanInputs, active_run: ActiveRun) -> None:
    async with _open_scan(inputs, active_run) as scan:
        async with _capture_phase(scan):
            await scan.navigator.open_entry_page()
            await _store_questions_for_agent(scan)
            await scan.navigator.read_site_files()
            await try_scripted_menu(scan.navigator)
            _start_ai_answers(scan)
            await _crawl(scan)
            await scan.questions.steer_navigation()
            await _visit_pages(scan)
            await read_whole_site(scan.navigator)
            await scan.questions.add_standard_questions()
            await scan.questions.render_evidence()
            await scan.facts.render_evidence()
            await _render_flaws_and_open_findings(scan)
            await _picture_pdfs(scan, await _list_wanted_passages(scan))
        await judge_by_rules(active_run)
        _let_ai_answers_finish(scan)
        await _start_comparison(scan)
        await _review_with_model(scan)
        await _retake_missing_pictures(scan)
    await _collect_postponed_ai_answers(scan)
    await compare_with_last_review(active_run, inputs.recalled)
    await register_findings(active_run)
    await _ask_for_second_opinion(scan)


async def _judge_if_not_judged(active_run: ActiveRun) -> None:
    """Judges the pages of a scan that stopped before it reached `judge_by_rules`."""
    if fault := await add_missing_review(active_run):
        active_run.mark_incomplete(fault)


# These follow `run_scan`, even if it failed or was cancelled.
FINAL_STAGES = (_judge_if_not_judged, ActiveRun.finish, ActiveRun.write_report)


@dataclass
class _Scan:
    """What the stages share."""

    inputs: ScanInputs
    active_run: ActiveRun
    navigator: Navigator
    reader: FetcherSession
    questions: ScanQuestions
    facts: ScanFacts
    model: ModelSession | None
    background: TaskGroup
    answers_budget: Budget | None  # The share that is set aside for the AI answers, if any is.
    answers: AnswerPipeline | None = None


@asynccontextmanager
async def _open_scan(inputs: ScanInputs, active_run: ActiveRun) -> AsyncIterator[_Scan]:
    """Opens the fetcher, the browser and the model. Leaving waits for the background work."""
    settings = active_run.settings
    active_run.memory = inputs.recalled.memory
    model = None
    if inputs.route:
        model = ModelSession.for_task(active_run, inputs.route, settings, active_run.budget)
        model.reserve_tokens("review", model.prompter.window)
    # With no model, this keeps the share for the answers that the calling agent may add later.
    for_answers = reserve_for_answers(active_run.budget) if inputs.spec.wants_context else None
    async with open_site(active_run) as site, anyio.create_task_group() as background:
        navigator, reader, searcher, facts = site
        given = [BuyerQuestion(text) for text in active_run.plan.questions]
        earlier = inputs.recalled.earlier if active_run.plan.series == MONITOR else None
        questions = ScanQuestions(
            navigator,
            searcher,
            facts,
            given=given,
            asks_standard=inputs.asks_standard_questions,
            repeated=earlier.search if earlier else None,
        )
        yield _Scan(
            inputs, active_run, navigator, reader, questions, facts, model, background, for_answers
        )


@asynccontextmanager
async def _capture_phase(scan: _Scan) -> AsyncIterator[None]:
    """Runs stages within the run's time limit, and stores what they covered however they end."""
    active_run, is_interrupted = scan.active_run, True
    async with _browser_phase(scan):
        try:
            with active_run.time_limit():
                yield
            is_interrupted = scan.navigator.crawler.has_crashed
        finally:
            with anyio.CancelScope(shield=True):
                survey = scan.navigator.build_survey()
                if execution_plan := _build_execution_plan(scan):
                    await active_run.put(execution_plan)
                await active_run.put(survey)
                await scan.facts.store()
                await scan.questions.store()
                if not is_monitored_outage(active_run.stored, scan.inputs.recalled):
                    await scan.questions.save_snapshot(is_interrupted=is_interrupted)


@asynccontextmanager
async def _browser_phase(scan: _Scan) -> AsyncIterator[None]:
    """Lets a scan with a model carry on after a failure, and frees its browser afterwards.

    The model can still review the pages that were reached, and is too slow to keep a browser for.
    """
    try:
        yield
    except Exception as error:
        problem = first_problem(error)
        if not (scan.model and problem and page_count(scan.active_run.stored)):
            raise
        scan.active_run.mark_incomplete(problem.fault, first=True)
    if scan.model:
        with suppress(Problem):  # The browser may be what failed.
            await scan.navigator.release_browser()


async def _store_questions_for_agent(scan: _Scan) -> None:
    """With no model, stores the questions that the calling agent can put to AI models."""
    if scan.inputs.spec.wants_context and not scan.model:
        await store_unasked_questions(scan.active_run, _recall_ai_questions(scan))


def _start_ai_answers(scan: _Scan) -> None:
    """Starts to collect and check AI answers on their share, while the other stages continue."""
    if scan.model and scan.answers_budget:
        scan.answers = _build_pipeline(scan.active_run, scan.model, scan.answers_budget)
        scan.background.start_soon(scan.answers.run, _recall_ai_questions(scan))


async def _collect_postponed_ai_answers(scan: _Scan) -> None:
    """If the limits were too low to share, gives the AI answers what the site has left."""
    if scan.model and scan.inputs.spec.wants_context and not scan.answers_budget:
        answers = _build_pipeline(scan.active_run, scan.model, scan.active_run.budget)
        answers.browsing_ended.set()
        await answers.run(_recall_ai_questions(scan))


def _recall_ai_questions(scan: _Scan) -> QuestionSet | None:
    return scan.inputs.recalled.questions(scan.active_run.plan, scan.active_run.steps)


def _build_pipeline(active_run: ActiveRun, model: ModelSession, budget: Budget) -> AnswerPipeline:
    _, grant, browser = active_run.access
    sources = SourceReader(active_run, budget, active_run.settings, grant, browser)
    return AnswerPipeline(active_run, model, sources, active_run.settings)


async def _crawl(scan: _Scan) -> None:
    """Reads the site's sources. Their passages are embedded meanwhile, on another core."""
    async with anyio.create_task_group() as beside:
        beside.start_soon(scan.questions.embed_during_crawl)
        await scan.navigator.crawler.read_pages()
        beside.cancel_scope.cancel()


async def _visit_pages(scan: _Scan) -> None:
    """Renders the pages and opens the controls that the model or the rules choose.

    The daemon has little to do meanwhile, so it starts to read the facts in the pages' sources.
    """
    async with anyio.create_task_group() as beside:
        beside.start_soon(scan.facts.read_ahead, await scan.navigator.snapshots.build())
        if scan.model and scan.inputs.model_navigates:
            await ModelStrategy(scan.navigator, scan.model).navigate()
        else:
            await navigate_by_rules(scan.navigator, scan.active_run.steps[:1])


async def _list_wanted_passages(scan: _Scan) -> list[Candidate]:
    return [
        *await scan.questions.list_wanted(),
        *list_wanted_sides(scan.facts.contradictions),
        *list_cited_pdf_pages(scan.inputs.recalled.list_open()),
        *await _list_changed_passages(scan),
    ]


async def _list_changed_passages(scan: _Scan) -> list[Candidate]:
    if not ((earlier := scan.inputs.recalled.earlier) and earlier.facts):
        return []
    sheet = await scan.facts.build_sheet()
    return list_changed_passages(collect_last_known_facts(earlier), sheet, scan.facts.pages)


async def _render_flaws_and_open_findings(scan: _Scan) -> None:
    """Renders the pages of open findings, changed facts and flawed sources.

    Findings about pages' sources come last, so that an unchanged site gets the same pages.
    """
    navigator, unfixed = scan.navigator, scan.inputs.recalled.list_open()
    await revisit_findings(navigator, [entry for entry in unfixed if not entry.finding.pages])
    await render_passages(navigator, await _list_changed_passages(scan))
    await scan.facts.render_flawed_pages()
    await revisit_findings(navigator, unfixed)


async def _picture_pdfs(scan: _Scan, wanted: Sequence[Candidate]) -> None:
    """Pictures PDFs. They come last, so that the earlier steps match the stored plan."""
    if any(candidate.passage.pdf_page for candidate in wanted):
        await scan.navigator.release_browser()  # It holds the budget for pictures.
        await picture_pdf_pages(scan.reader, wanted)


async def judge_by_rules(active_run: ActiveRun) -> None:
    await active_run.put(await active_run.actors.renderer.ask(ApplyRules(active_run.stored)))


def _let_ai_answers_finish(scan: _Scan) -> None:
    """Lets the AI answers be compared with the site, now that all its pages are captured."""
    if scan.answers:
        scan.answers.browsing_ended.set()


async def _start_comparison(scan: _Scan) -> None:
    """Starts to read the competitors' sites, while the model writes its review."""
    inputs = scan.inputs.competitors
    if inputs and (inputs.chosen or scan.answers):
        await scan.navigator.release_browser()
        stage = CompetitorStage(scan.active_run, inputs, scan.answers)
        scan.background.start_soon(stage.run, scan.model)


async def _review_with_model(scan: _Scan) -> None:
    """The model also judges the questions and audits the site. What it chooses is then rendered."""
    if not scan.model:
        return
    active_run, audit = scan.active_run, ModelAudit(scan.active_run, scan.model)
    async with anyio.create_task_group() as beside:
        beside.start_soon(audit.ask, scan.facts.pages)
        review = await review_by_model(active_run, scan.model, scan.questions)
    if not review:
        return
    wanted = [*scan.questions.list_chosen(review.answers), *list_wanted_sides(audit.contradictions)]
    try:
        if wanted:
            async with _browser_phase(scan):
                with active_run.time_limit():
                    await render_passages(scan.navigator, wanted)
                    await _picture_pdfs(scan, wanted)
    finally:
        with anyio.CancelScope(shield=True):
            await store_model_review(active_run, audit.add_findings(review))


async def _retake_missing_pictures(scan: _Scan) -> None:
    """Pictures the cited passages that no screenshot shows yet."""
    active_run = scan.active_run
    review = active_run.stored.merged_review
    if review and (missing := list_unpictured(review, active_run.steps)):
        async with _browser_phase(scan):
            with active_run.time_limit():
                await scan.navigator.picture_citations(missing)


async def _ask_for_second_opinion(scan: _Scan) -> None:
    """Asks the verifiers. It comes last, so it holds no browser or tokens that others need."""
    if not (scan.model and scan.inputs.verifiers):
        return
    active_run, runner = scan.active_run, SecondOpinionRunner(scan.model, scan.inputs.verifiers)
    active_run.report_progress("The verifiers are reading the findings")
    await active_run.put(await runner.ask_about_findings(active_run.stored, by_host=False))
    if "tokens_exhausted" in runner.failure_codes:
        active_run.limits_reached.add("tokens")


def _build_execution_plan(scan: _Scan) -> BrowserPlan | None:
    """Returns the steps that the scan took, as a plan that `evident_browse` can replay."""
    spec, actions = scan.inputs.spec, scan.navigator.browser.actions
    if not actions:
        return None
    return BrowserPlan(
        objective=spec.objective or "A general review",
        steps=tuple(actions),
        viewport=spec.setup.viewport,
        network=spec.setup.network,
        mobile=spec.setup.mobile,
        color_scheme=spec.setup.color_scheme,
        locale=spec.setup.locale,
    )
