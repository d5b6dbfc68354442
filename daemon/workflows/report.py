"""`evident_report`: the calling agent's own review. It proposes, and code binds every quote."""

from typing import Annotated

from msgspec import Meta, Struct

from actors.store.messages import SaveHostReview
from daemon.context import Caller
from daemon.results import UNTRUSTED, Outcome, RunResult, run_result
from daemon.workflows.inspection import RunId, finished_run
from evidence.binding import Unbound, bind_quote
from evidence.finding import Check, Citation, Finding, FindingKind, HostReview, Priority
from evidence.plan import Strict, Words
from evidence.run import Run
from evidence.text import count


class Quoted(Struct, frozen=True):
    step: int
    quote: Annotated[Words, Meta(description="Exact words from that step.")]
    element: int | None = None


class ProposedFinding(Struct, frozen=True, kw_only=True):
    """Other fields pass, so a finding can be sent in the shape in which findings are read."""

    title: Annotated[str, Meta(min_length=1, max_length=300)]
    kind: FindingKind
    check: Check
    priority: Priority = "medium"
    why: Annotated[str, Meta(max_length=2000)] = ""
    change: Annotated[str, Meta(max_length=2000, description="What to change, in which words.")] = (
        ""
    )
    acceptance: Annotated[str, Meta(max_length=2000, description="How to tell it is done.")] = ""
    citations: Annotated[tuple[Quoted, ...], Meta(min_length=1, max_length=8)]

    def __post_init__(self) -> None:
        if self.kind != "strength" and not (self.change.strip() and self.acceptance.strip()):
            raise ValueError("a finding needs `change` and `acceptance`, unless it is a strength")


class ProposedReview(Strict, frozen=True):
    summary: Words
    findings: Annotated[tuple[ProposedFinding, ...], Meta(max_length=20)]


class ReportArguments(Strict, frozen=True):
    run_id: RunId
    review: ProposedReview


class Rejection(Struct, frozen=True):
    finding: int
    citation: int
    reason: str
    nearest: str


class Rejected(Outcome, frozen=True, kw_only=True):
    run_id: str
    rejected: tuple[Rejection, ...]
    untrusted: str = UNTRUSTED


async def report(caller: Caller, arguments: ReportArguments) -> RunResult | Rejected:
    run = await finished_run(caller, arguments.run_id)
    run_id = run.plan.run_id
    review, rejected = _bound(run, arguments.review)
    if rejected and not run.host_review:  # with one, the store has the last word
        return Rejected(
            state="unavailable",
            code="quotes_not_found",
            detail=f"Nothing was saved, because "
            f"{count(len(rejected), 'quote is', 'quotes are')} not "
            "on the page; mend or drop those in `rejected`, then send the whole review again.",
            run_id=run_id,
            rejected=tuple(rejected),
        )
    await caller.actors.store.ask(SaveHostReview(run_id, review))
    return run_result(await caller.daemon.flights.load(run_id), caller.daemon.home)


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
