"""`evident_report`: validating and storing the calling agent's review and AI answers."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct, convert
from msgspec.structs import replace

from evident.actors.planner.messages import ClientModel, Endpoint
from evident.actors.store.messages import PutPart
from evident.daemon.results.agent_review import Rejected, ReportSaved
from evident.daemon.results.run.kinds import RunResult
from evident.daemon.results.run.scan import ScanResult
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import browser_for, grant_for_cited_pages
from evident.daemon.runs.model.session import ModelSession
from evident.daemon.runs.results import run_result
from evident.daemon.runs.run_task import RunTask
from evident.daemon.runs.site_register import enter_scan
from evident.daemon.tools.answers.from_agent import bind_agent_answers, parse_agent_answers
from evident.daemon.tools.answers.read_sources import SourceReader
from evident.daemon.tools.arguments import RunId
from evident.daemon.tools.scan.leave_out_repeats import leave_out_scan
from evident.daemon.tools.second_opinion.verifiers import (
    SecondOpinionRunner,
    count_most_calls,
    load_verifier_config,
)
from evident.daemon.tools.stored.load_run import load_finished_run
from evident.evidence.answers.report_arguments import SuppliedContext
from evident.evidence.capture.actions import Strict, Words
from evident.evidence.capture.budget import ANSWERS_SHARE, Amounts, Budget
from evident.evidence.capture.urls import parse
from evident.evidence.errors import Unavailable
from evident.evidence.findings.merge import build_host_review, list_scan_findings
from evident.evidence.findings.proposal import ProposedFinding
from evident.evidence.findings.records import FindingKind, HostReview, Priority, Review, ReviewCheck
from evident.evidence.findings.validate import FindingValidator, lacks_change
from evident.evidence.run import Run
from evident.evidence.text.normalize import count

Job = Callable[[RunTask], Awaitable[None]]
LongText = Annotated[str, Meta(max_length=2000)]
AbsentWords = Annotated[str, Meta(description="Words that the first cited page lacks.")]


# These two only declare the tool's schema. Validation reads them as a `ProposedFinding`.
class AgentQuote(Struct, frozen=True):
    step: int
    quote: Annotated[Words, Meta(description="Exact words from that step.")]
    element: Annotated[int | None, Meta(description="Needed if the words occur twice.")] = None


class AgentFinding(Struct, frozen=True, kw_only=True):
    """Unknown fields are allowed, so a finding can be sent in the shape that results have."""

    title: Annotated[str, Meta(min_length=1, max_length=300)]
    kind: FindingKind
    check: ReviewCheck
    priority: Priority = "medium"
    why: LongText = ""
    change: Annotated[LongText, Meta(description="What to change, in which words.")] = ""
    acceptance: Annotated[LongText, Meta(description="How to tell it is done.")] = ""
    citations: Annotated[tuple[AgentQuote, ...], Meta(min_length=1, max_length=8)]
    absent_from_page: AbsentWords = ""
    absent_from_site: str = ""

    def __post_init__(self) -> None:
        if lacks_change(self.kind, self.change, self.acceptance):
            raise ValueError("a finding needs `change` and `acceptance`, unless it is a strength")


class ProposedReview(Strict, frozen=True):
    summary: Words
    findings: Annotated[tuple[AgentFinding, ...], Meta(max_length=20)]


class ReportArguments(Strict, frozen=True):
    run_id: RunId
    review: ProposedReview | None = None
    context: SuppliedContext | None = None


async def report(caller: Caller, arguments: ReportArguments) -> RunResult | ReportSaved | Rejected:
    if not (arguments.review or arguments.context):
        raise Unavailable("bad_arguments", "Give `review`, `context`, or both.")
    run = await load_finished_run(caller, arguments.run_id)
    run_id, runs = run.plan.run_id, caller.daemon.runs
    jobs = [_prepare_context(caller, run, arguments.context)] if arguments.context else []
    route = None
    if arguments.review:
        review = _validate_review(run, arguments.review)
        if isinstance(review, Rejected):
            if run.host_review:  # Correcting the review would not help.
                raise _review_exists()
            return review
        needs_opinion = caller.settings.second_opinion and review.findings and not run.host_opinion
        if route := caller.model_consent.optional_route() if needs_opinion else None:
            jobs.append(await _prepare_opinion(caller, replace(run, host_review=review), route))
        if await caller.actors.store.ask(PutPart(run_id, "host_review", review)) != review:
            raise _review_exists()
        await enter_scan(caller.actors, replace(run, host_review=review))

    async def add(task: RunTask) -> None:
        for job in jobs:
            await job(task)

    if jobs:
        result = await caller.follow(runs.start_addition(run, add, route.kind if route else None))
    else:
        result = run_result(await runs.load_and_repair(run_id), caller.daemon.home)
    is_for_model = caller.greeting.result_limit is not None
    return leave_out_scan(result) if is_for_model and isinstance(result, ScanResult) else result


def _review_exists() -> Unavailable:
    return Unavailable(
        "review_exists",
        "This run already has a review, which cannot be changed; scan again for another.",
    )


async def _prepare_opinion(caller: Caller, run: Run, route: Endpoint | ClientModel) -> Job:
    """Returns the job that gets a second opinion, which may spend the tokens the run left."""
    settings, verifiers = caller.settings, await load_verifier_config(caller)
    tokens = settings.max_model_tokens - run.spent.tokens
    budget = Budget(Amounts(model_calls=count_most_calls(verifiers), tokens=tokens))

    async def add(task: RunTask) -> None:
        task.report_progress("The verifiers are reading the findings")
        runner = SecondOpinionRunner(
            ModelSession.for_task(task, route, settings, budget), verifiers
        )
        opinions = await runner.ask_about_findings(run, by_host=True)
        await task.put(opinions, name="host_opinion")

    return add


def _prepare_context(caller: Caller, run: Run, supplied: SuppliedContext) -> Job:
    """Checks the answers before anything is saved, and returns the job that stores them."""
    if not (run.context and (brief := run.context.brief)):
        raise Unavailable(
            "no_questions", "That run has no `questions`; scan again, without `context: false`."
        )
    if run.context.is_answered:
        raise Unavailable(
            "context_exists", "This run already has answers, which cannot be changed; scan again."
        )
    parse_agent_answers(supplied, brief)
    grant, browser = grant_for_cited_pages(caller, parse(run.plan.url)), None
    with suppress(Unavailable):  # With no browser, a competitor's source text is used.
        browser = browser_for(caller)

    async def add(task: RunTask) -> None:
        task.report_progress("Reading the answers' sources")
        budget = Budget(run.plan.limits - run.spent).share(ANSWERS_SHARE)
        reader = SourceReader(task, budget, caller.settings, grant, browser)
        context = await bind_agent_answers(supplied, brief, run.steps, reader)
        await task.put(context)

    return add


def _validate_review(run: Run, proposed: ProposedReview) -> HostReview | Rejected:
    validator = FindingValidator(run.steps, "reject")
    offers = convert(proposed.findings, list[ProposedFinding], from_attributes=True)
    findings = list(filter(None, validator.validate_findings(offers).values()))
    if validator.rejections:
        return _explain_rejection(run, validator)
    of_scan = list_scan_findings(run.review or Review(), run.model_review)
    # An opinion is about a finding's words, so the agent's words must not replace those.
    opinions = run.second_opinion.opinions if run.second_opinion else ()
    verified = {opinion.finding for opinion in opinions if opinion.finding is not None}
    return build_host_review(run.steps, proposed.summary, findings, of_scan, frozen=verified)


def _explain_rejection(run: Run, validator: FindingValidator) -> Rejected:
    quotes = validator.unbound_quotes
    ambiguous = sum(bool(rejection.candidates) for rejection in validator.rejections)
    findings = len(validator.rejections) - quotes - ambiguous
    causes = [
        f"{count(quotes, 'quote is', 'quotes are')} not on the page" if quotes else "",
        f"{count(ambiguous, 'quote is', 'quotes are')} in several places" if ambiguous else "",
        f"{count(findings, 'finding is', 'findings are')} not valid" if findings else "",
    ]
    return Rejected(
        state="unavailable",
        code="quotes_not_found"
        if quotes
        else "findings_invalid"
        if findings
        else "quotes_ambiguous",
        detail=f"Nothing was saved, because {' and '.join(filter(None, causes))}; correct or "
        "remove those in `rejected`, then send the whole review again.",
        run_id=run.plan.run_id,
        rejected=tuple(validator.rejections),
    )
