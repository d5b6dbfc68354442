"""A short summary of one run, from which costs, exposure and quality are worked out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from evident.evidence.capture.request_log import Contact
from evident.evidence.history.run_listing import RunKind
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.llm.records import Completion, ModelCall, ModelRoute, read_reply
from evident.evidence.run import Run
from evident.evidence.usage.prices import Charge

AGENT = "the calling agent"
_TURNS = "turns in Hermes"
UNNAMED = "an unnamed model"


class CallUsage(Struct, frozen=True, kw_only=True):
    day: str
    route: ModelRoute
    server: str
    purpose: str  # The kind of call, such as `answer` or `review`.
    characters: int
    pictures: int
    charge: Charge
    has_reply: bool
    is_malformed: bool
    was_sent: bool = True

    @property
    def model(self) -> str:
        return self.charge.served or self.charge.asked or UNNAMED


class AuthorProposals(Struct, frozen=True):
    """How many findings one author had accepted in a run, and how many parts were rejected."""

    author: str
    findings: int
    unbound_quotes: int
    malformed_pieces: int


class RunUsage(Struct, frozen=True, kw_only=True):
    run_id: str
    kind: RunKind
    site: str
    started_at: str
    calls: tuple[CallUsage, ...] = ()
    work: tuple[AuthorProposals, ...] = ()
    contacts: tuple[Contact, ...] = ()  # Requests for the site itself.
    suggested_contacts: tuple[Contact, ...] = ()  # Requests for sources and competitors.
    isolation: str = ""
    browser_server: str = ""


def summarize_usage(run: Run) -> RunUsage:
    plan, receipt = run.plan, run.receipt
    isolation = receipt.isolation if receipt else None
    calls = tuple(map(_summarize_call, run.model_calls))
    return RunUsage(
        run_id=plan.run_id,
        kind=plan.kind,
        site=_TURNS if plan.kind == "turn" else plan.site_key,
        started_at=plan.created_at,
        calls=calls,
        work=tuple(_count_proposals(run, calls)),
        contacts=receipt.traffic.contacts if receipt else (),
        suggested_contacts=run.other_traffic.contacts,
        isolation=isolation.mode if isolation else "",
        browser_server=isolation.server if isolation else "",
    )


def build_charge(asked: str, reply: Completion) -> Charge:
    """Returns what a call used. `asked` is the model that was asked for."""
    counts = reply.input_tokens, reply.cached_tokens, reply.output_tokens
    return Charge(asked, reply.model, *counts, reply.cost, reply.searches)


def _summarize_call(call: ModelCall) -> CallUsage:
    request, text = call.request, call.completion.text
    return CallUsage(
        day=request.sent_at[:10],
        route=request.route,
        server=request.server,
        purpose=request.prompt.kind,
        characters=len(request.prompt.system) + len(request.prompt.text),
        pictures=len(request.prompt.images),
        charge=build_charge(request.model, call.completion),
        was_sent=call.completion.was_sent,
        has_reply=text is not None,
        is_malformed=bool(request.prompt.schema)
        and text is not None
        and read_reply(text, dict[str, Any]) is None,
    )


def _count_proposals(run: Run, calls: tuple[CallUsage, ...]) -> Iterator[AuthorProposals]:
    # Other models may answer the questions, but the main model does all the checking.
    checkers = Counter(call.model for call in calls if call.purpose != "answer")
    main = checkers.most_common(1)[0][0] if checkers else UNNAMED
    if review := run.model_review:
        yield _proposals_by(review.model or main, review.dropped, len(review.findings))
    if run.host_review:
        yield _proposals_by(AGENT, (), len(run.host_review.findings))
    if run.context and run.context.dropped:
        yield _proposals_by(
            main if run.context.isolation == "isolated" else AGENT, run.context.dropped
        )
    if run.analysis:
        yield _proposals_by(main, run.analysis.dropped)
    yield from (
        _proposals_by(main, planning.dropped) for planning in run.plannings if planning.dropped
    )


def _proposals_by(author: str, drops: Sequence[Drop], findings: int = 0) -> AuthorProposals:
    unbound = sum(drop.unbound_quotes for drop in drops)
    return AuthorProposals(author, findings, unbound, sum(drop.is_malformed for drop in drops))
