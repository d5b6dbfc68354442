"""The `evident_proof` tool, the Hermes hooks that check a session's reply, and the overview."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Annotated, get_args

import anyio
from msgspec import Meta

from evident.actors.store.messages import ListRuns, LoadRun
from evident.daemon.results.base import ToolResult
from evident.daemon.results.proof import CheckedReply, ProofOverview, ProofResult
from evident.daemon.runs.caller import Caller
from evident.daemon.tools.proof import ledger
from evident.evidence.capture.actions import Strict
from evident.evidence.capture.urls import parse, site_of
from evident.evidence.errors import Problem
from evident.evidence.history.run_listing import RunKind, RunListing
from evident.evidence.proof.annotate_reply import annotate_reply
from evident.evidence.proof.records import (
    SITE_FAMILIES,
    Proof,
    ProofEvidence,
    ProofVerdict,
    RecordedToolCall,
    RunReceipt,
)
from evident.evidence.proof.tool_calls import ObservedToolCall
from evident.evidence.run import Run

# Outside a session no edits are known, so only a run's age shows that it may be stale.
FRESH_MINUTES = 30
_LISTED_RUNS, _READ_RUNS, _RECENT_VERDICTS = 500, 60, 10
_NO_SESSION = (
    f"Checked against Evident's runs of the last {FRESH_MINUTES} minutes only. No session and no "
    "edits are known: a run proves nothing about an edit made after it, and `unseen` claims are "
    "not proven."
)
_IN_SESSION = "Checked against this session's tool calls, and Evident's runs of its sites."
# The evidence is None if the runs could not be read.
_ProofAndEvidence = tuple[Proof, ProofEvidence | None]


class ProofArguments(Strict, frozen=True):
    text: Annotated[str, Meta(min_length=1, max_length=100_000, description="Your draft reply.")]


class SessionArguments(Strict, frozen=True):
    session: str = ""
    calls: tuple[ObservedToolCall, ...] = ()  # The calls that the ledger does not have yet.
    text: str = ""


async def proof(caller: Caller, arguments: ProofArguments) -> ProofResult:
    """Checks a text outside any session, against Evident's recent runs."""
    found, _ = await _check(caller, arguments.text, None)
    await ledger.add_verdict(caller.actors, found, "", "asked")
    return _build_result(found, _NO_SESSION)


async def record_calls(caller: Caller, arguments: SessionArguments) -> ToolResult:
    await ledger.add_calls(caller.actors, arguments.calls)
    return ToolResult()


async def check_draft(caller: Caller, arguments: SessionArguments) -> ProofResult:
    """Checks a draft against its session, for `evident_proof` in Hermes."""
    found, _ = await _check_in_session(caller, arguments, "asked")
    return _build_result(found, _IN_SESSION)


async def check_reply(caller: Caller, arguments: SessionArguments) -> CheckedReply:
    """Checks a final reply against its session, and returns the text to deliver."""
    from evident.evidence.proof.turn_summary import NO_RECEIPTS, summarize_turn

    found, evidence = await _check_in_session(caller, arguments, caller.settings.proof_mode)
    summary = NO_RECEIPTS
    if evidence:
        summary = await anyio.to_thread.run_sync(summarize_turn, arguments.session, evidence)
    return CheckedReply(reply=annotate_reply(arguments.text, found, summary))


async def overview(caller: Caller) -> ProofOverview:
    """Counts the ledger's verdicts, and lists the latest."""
    entries = await ledger.load_verdicts(caller.actors)
    counts = Counter(entry.verdict for entry in entries)
    return ProofOverview(
        mode=caller.settings.proof_mode,
        verdicts={verdict: counts[verdict] for verdict in get_args(ProofVerdict)},
        claims=dict(Counter(claim.status for entry in entries for claim in entry.claims)),
        recent=tuple(entries[::-1][:_RECENT_VERDICTS]),
    )


async def list_session_runs(caller: Caller, calls: Sequence[RecordedToolCall]) -> list[RunListing]:
    """Returns the runs that the calls name and all later runs of their sites, newest first."""
    from evident.evidence.proof.check_site_claims import RECEIPT_KINDS

    listings = await _list_runs(caller, (*RECEIPT_KINDS, "browse", "observe"))
    ids = {each for call in calls for each in call.ids}
    since = {get_run_site(run): run.created_at for run in listings if run.run_id[:8] in ids}
    return [
        r for r in listings if get_run_site(r) in since and r.created_at >= since[get_run_site(r)]
    ]


def get_run_site(listing: RunListing) -> str:
    return listing.folder or site_of(parse(listing.url))


def _build_result(found: Proof, scope: str) -> ProofResult:
    unproven_first = sorted(found.claims, key=lambda claim: claim.status == "proven")
    return ProofResult(
        verdict=found.verdict, claims=tuple(unproven_first), scope=found.error or scope
    )


async def _check_in_session(
    caller: Caller, arguments: SessionArguments, mode: str
) -> _ProofAndEvidence:
    await ledger.add_calls(caller.actors, arguments.calls)
    calls = await ledger.load_session_calls(caller.actors, arguments.session)
    found, evidence = await _check(caller, arguments.text, calls)
    await ledger.add_verdict(caller.actors, found, arguments.session, mode)
    return found, evidence


async def _check(
    caller: Caller, text: str, calls: tuple[RecordedToolCall, ...] | None
) -> _ProofAndEvidence:
    from evident.evidence.proof.reply.find_claims import find_claims
    from evident.evidence.proof.verdict import check_claims

    evidence = None
    try:
        claims = await anyio.to_thread.run_sync(find_claims, text)
        has_edits = any("edit" in call.operations for call in calls or ())
        needs_runs = has_edits or any(claim.family in (*SITE_FAMILIES, "tests") for claim in claims)
        evidence = ProofEvidence(calls, await _load_receipts(caller, calls) if needs_runs else ())
        return await anyio.to_thread.run_sync(check_claims, text, evidence), evidence
    except Problem as problem:
        return Proof("DOWNGRADE", error=problem.fault.detail), evidence
    except Exception as error:  # Whatever went wrong, the reply must not pass.
        logging.getLogger(__name__).exception("The proof checker failed")
        return Proof(
            "DOWNGRADE", error=f"The checker failed with {type(error).__name__}."
        ), evidence


async def _load_receipts(
    caller: Caller, calls: Sequence[RecordedToolCall] | None
) -> tuple[RunReceipt, ...]:
    from evident.evidence.proof.check_site_claims import RECEIPT_KINDS

    if calls is None:
        oldest = datetime.now(UTC) - timedelta(minutes=FRESH_MINUTES)
        listings = await _list_runs(caller, RECEIPT_KINDS)
        runs = [run for run in listings if datetime.fromisoformat(run.created_at) >= oldest]
    else:
        runs = [run for run in await list_session_runs(caller, calls) if run.kind in RECEIPT_KINDS]
    baselines: dict[str, Run] = {}
    return tuple(
        [await _load_receipt(caller, run, baselines) for run in reversed(runs[:_READ_RUNS])]
    )


async def _load_receipt(caller: Caller, run: RunListing, baselines: dict[str, Run]) -> RunReceipt:
    from evident.evidence.proof.check_site_claims import build_receipt

    try:
        stored = await caller.actors.store.ask(LoadRun(run.run_id))
        if (baseline := stored.plan.baseline or "") and baseline not in baselines:
            # Without the baseline, a test is matched by its own wording alone.
            with suppress(Problem):
                baselines[baseline] = await caller.actors.store.ask(LoadRun(baseline))
        return await anyio.to_thread.run_sync(build_receipt, stored, baselines.get(baseline))
    # An unreadable run affects only the claims about its own site.
    except Problem as problem:
        return RunReceipt(
            run_id=run.run_id,
            kind=run.kind,
            site=get_run_site(run),
            began=run.created_at,
            outcome="inconclusive",
            subject=run.run_id,
            is_folder=bool(run.folder),
            load_error=problem.fault.detail,
        )


async def _list_runs(caller: Caller, kinds: Sequence[RunKind]) -> list[RunListing]:
    """Lists runs, newest first. The limit applies to each kind, so that none crowds out another."""
    listings: list[RunListing] = []
    for kind in kinds:
        listings += await caller.actors.store.ask(ListRuns(limit=_LISTED_RUNS, kind=kind))
    return sorted(listings, key=lambda run: run.created_at, reverse=True)
