"""`evident_report`: the calling agent's review and answers. Code binds every quote."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from evident.actors.planner.messages import ClientModel, Endpoint
from evident.actors.store.messages import PutPart
from evident.daemon.results.agent_review import Rejected, Rejection
from evident.daemon.results.run.kinds import RunResult
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import browser_for, grant_beside
from evident.daemon.runs.model_session import ModelSession
from evident.daemon.runs.results import run_result
from evident.daemon.runs.run_task import RunTask
from evident.daemon.tools.answers.from_agent import answers_in, bound_context
from evident.daemon.tools.answers.read_sources import SourceReader
from evident.daemon.tools.second_opinion.verifiers import (
    SecondOpinionRunner,
    most_calls,
    roster_for,
)
from evident.daemon.tools.stored.inspect import RunId, finished_run
from evident.evidence.answers.agent_schemas import SuppliedContext
from evident.evidence.capture.actions import Strict, Words
from evident.evidence.capture.budget import Amounts, Budget
from evident.evidence.capture.urls import parse
from evident.evidence.errors import Unavailable
from evident.evidence.findings.quotes import Unbound, bind_quote
from evident.evidence.findings.records import (
    Citation,
    Finding,
    FindingKind,
    HostReview,
    Priority,
    ReviewCheck,
)
from evident.evidence.run import Run
from evident.evidence.text.normalize import count

Job = Callable[[RunTask], Awaitable[None]]
Prose = Annotated[str, Meta(max_length=2000)]


class AgentQuote(Struct, frozen=True):
    step: int
    quote: Annotated[Words, Meta(description="Exact words from that step.")]
    element: int | None = None


class AgentFinding(Struct, frozen=True, kw_only=True):
    """Other fields pass, so a finding can be sent in the shape in which findings are read."""

    title: Annotated[str, Meta(min_length=1, max_length=300)]
    kind: FindingKind
    check: ReviewCheck
    priority: Priority = "medium"
    why: Prose = ""
    change: Annotated[Prose, Meta(description="What to change, in which words.")] = ""
    acceptance: Annotated[Prose, Meta(description="How to tell it is done.")] = ""
    citations: Annotated[tuple[AgentQuote, ...], Meta(min_length=1, max_length=8)]

    def __post_init__(self) -> None:
        if self.kind != "strength" and not (self.change.strip() and self.acceptance.strip()):
            raise ValueError("a finding needs `change` and `acceptance`, unless it is a strength")


class ProposedReview(Strict, frozen=True):
    summary: Words
    findings: Annotated[tuple[AgentFinding, ...], Meta(max_length=20)]


class ReportArguments(Strict, frozen=True):
    run_id: RunId
    review: ProposedReview | None = None
    context: SuppliedContext | None = None


async def report(caller: Caller, arguments: ReportArguments) -> RunResult | Rejected:
    if not (arguments.review or arguments.context):
        raise Unavailable("bad_arguments", "Give `review`, `context`, or both.")
    run = await finished_run(caller, arguments.run_id)
    run_id, runs = run.plan.run_id, caller.daemon.runs
    jobs = [_adding_context(caller, run, arguments.context)] if arguments.context else []
    route = None
    if arguments.review:
        review, rejected = _bound(run, arguments.review)
        if rejected and not run.host_review:  # with one, the store has the last word
            return _rejection(run_id, rejected)
        is_unheard = caller.settings.second_opinion and review.findings and not run.host_opinion
        if route := caller.model_consent.optional_route() if is_unheard else None:
            jobs.append(await _adding_opinion(caller, replace(run, host_review=review), route))
        if await caller.actors.store.ask(PutPart(run_id, "host_review", review)) != review:
            raise Unavailable(
                "review_exists",
                "This run has its review, which cannot be changed; scan again for another.",
            )

    async def add(work: RunTask) -> None:
        for job in jobs:
            await job(work)

    if jobs:
        return await caller.follow(runs.add_to(run, add, route.kind if route else None))
    return run_result(await runs.load(run_id), caller.daemon.home)


def _rejection(run_id: str, rejected: list[Rejection]) -> Rejected:
    return Rejected(
        state="unavailable",
        code="quotes_not_found",
        detail=f"Nothing was saved, because {count(len(rejected), 'quote is', 'quotes are')} not "
        "on the page; mend or drop those in `rejected`, then send the whole review again.",
        run_id=run_id,
        rejected=tuple(rejected),
    )


async def _adding_opinion(caller: Caller, run: Run, route: Endpoint | ClientModel) -> Job:
    """It may spend the tokens that the run left."""
    settings, roster = caller.settings, await roster_for(caller)
    tokens = settings.max_model_tokens - (run.receipt.spent.tokens if run.receipt else 0)
    budget = Budget(Amounts(model_calls=most_calls(roster), tokens=tokens))

    async def add(work: RunTask) -> None:
        work.say("The verifiers are reading the findings")
        hearing = SecondOpinionRunner(ModelSession.for_task(work, route, settings, budget), roster)
        heard = await hearing.of_findings(run, by_host=True)
        await work.put(heard, name="host_opinion")

    return add


def _adding_context(caller: Caller, run: Run, supplied: SuppliedContext) -> Job:
    """All that can refuse it does so here, before anything is saved."""
    if not (run.context and (brief := run.context.brief)):
        raise Unavailable(
            "no_questions", "That run has no `questions`; scan again, without `context: false`."
        )
    if run.context.is_answered:
        raise Unavailable(
            "context_exists", "This run has its answers, which cannot be changed; scan again."
        )
    answers_in(supplied, brief)
    grant, browser = grant_beside(caller, parse(run.plan.url)), None
    with suppress(Unavailable):  # a competitor's source text will do
        browser = browser_for(caller)

    async def add(work: RunTask) -> None:
        work.say("Reading the answers' sources")
        library = SourceReader(work, caller.settings, grant, browser)
        context = await bound_context(supplied, brief, run.steps, library)
        await work.put(context)

    return add


def _bound(run: Run, proposed: ProposedReview) -> tuple[HostReview, list[Rejection]]:
    findings, rejected = [], []
    for number, finding in enumerate(proposed.findings):
        citations: list[Citation] = []
        for turn, quoted in enumerate(finding.citations):
            bound = bind_quote(run.steps, quoted.step, quoted.quote, quoted.element)
            if isinstance(bound, Unbound):
                rejected.append(Rejection(number, turn, *bound))
            else:
                citations += bound
        findings.append(
            Finding(
                rule="",
                author="host",
                title=finding.title,
                kind=finding.kind,
                check=finding.check,
                priority=finding.priority,
                why=finding.why,
                change=finding.change,
                acceptance=finding.acceptance,
                citations=tuple(citations),
            )
        )
    return HostReview(proposed.summary, tuple(findings)), rejected
