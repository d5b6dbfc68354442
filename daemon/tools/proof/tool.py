"""`evident_proof`, the check of a Hermes session's reply, and the ledger's overview.

The checker's modules are imported inside the functions that use them. Compiling their patterns
would slow the start of every daemon, and most daemons never check a reply.
"""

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
from evident.evidence.history.run_listing import Listing, RunKind
from evident.evidence.proof.annotate_reply import delivered
from evident.evidence.proof.records import (
    OURS,
    Proof,
    ProofVerdict,
    RecordedToolCall,
    RunReceipt,
    Trail,
)
from evident.evidence.proof.tool_calls import Observed
from evident.evidence.run import Run

FRESH_MINUTES = 30  # with no edits in sight, only its age says that a run may be stale
_LISTED_RUNS, _READ_RUNS, _RECENT_VERDICTS = 500, 60, 10
_NO_SESSION = (
    f"Checked against Evident's runs of the last {FRESH_MINUTES} minutes only. No session and no "
    "edits are in sight: a run proves nothing of an edit made after it, and `unseen` claims are "
    "not proven."
)
_IN_SESSION = "Checked against this session's tool calls, and Evident's runs of its sites."
_Checked = tuple[Proof, Trail | None]  # there is no trail if the runs could not be read


class ProofArguments(Strict, frozen=True):
    text: Annotated[str, Meta(min_length=1, max_length=100_000, description="Your draft reply.")]


class SessionArguments(Strict, frozen=True):
    session: str = ""
    calls: tuple[Observed, ...] = ()  # those that the ledger does not have yet
    text: str = ""


async def proof(caller: Caller, arguments: ProofArguments) -> ProofResult:
    found, _ = await _check(caller, arguments.text, None)
    await ledger.add_verdict(caller.actors, found, "", "asked")
    return _result(found, _NO_SESSION)


async def record_calls(caller: Caller, arguments: SessionArguments) -> ToolResult:
    await ledger.add_calls(caller.actors, arguments.calls)
    return ToolResult()


async def check_draft(caller: Caller, arguments: SessionArguments) -> ProofResult:
    found, _ = await _check_in_session(caller, arguments, "asked")
    return _result(found, _IN_SESSION)


async def check_reply(caller: Caller, arguments: SessionArguments) -> CheckedReply:
    from evident.evidence.proof.turn_summary import NO_RECEIPTS, summary_of_turn

    found, trail = await _check_in_session(caller, arguments, caller.settings.proof_mode)
    summary = NO_RECEIPTS
    if trail:
        summary = await anyio.to_thread.run_sync(summary_of_turn, arguments.session, trail)
    return CheckedReply(reply=delivered(arguments.text, found, summary))


async def overview(caller: Caller) -> ProofOverview:
    entries = await ledger.verdicts(caller.actors)
    counts = Counter(entry.verdict for entry in entries)
    return ProofOverview(
        mode=caller.settings.proof_mode,
        verdicts={verdict: counts[verdict] for verdict in get_args(ProofVerdict)},
        claims=dict(Counter(claim.status for entry in entries for claim in entry.claims)),
        recent=tuple(entries[::-1][:_RECENT_VERDICTS]),
    )


async def runs_of_session(caller: Caller, calls: Sequence[RecordedToolCall]) -> list[Listing]:
    """Newest first: those that its calls name, and any later run of their sites, by anyone."""
    from evident.evidence.proof.check_site_claims import TELLING

    listings = await _listed(caller, (*TELLING, "browse", "observe"))
    ids = {each for call in calls for each in call.ids}
    since = {site_of_run(run): run.created_at for run in listings if run.run_id[:8] in ids}
    return [
        r for r in listings if site_of_run(r) in since and r.created_at >= since[site_of_run(r)]
    ]


def site_of_run(listing: Listing) -> str:
    return listing.folder or site_of(parse(listing.url))


def _result(found: Proof, scope: str) -> ProofResult:
    doubted_first = sorted(found.claims, key=lambda claim: claim.status == "proven")
    return ProofResult(
        verdict=found.verdict, claims=tuple(doubted_first), scope=found.error or scope
    )


async def _check_in_session(caller: Caller, arguments: SessionArguments, mode: str) -> _Checked:
    await ledger.add_calls(caller.actors, arguments.calls)
    calls = await ledger.calls_of(caller.actors, arguments.session)
    found, trail = await _check(caller, arguments.text, calls)
    await ledger.add_verdict(caller.actors, found, arguments.session, mode)
    return found, trail


async def _check(caller: Caller, text: str, calls: tuple[RecordedToolCall, ...] | None) -> _Checked:
    from evident.evidence.proof.reply.find_claims import claims_in
    from evident.evidence.proof.verdict import checked

    trail = None
    try:
        claims = await anyio.to_thread.run_sync(claims_in, text)
        has_edits = any("edit" in call.deeds for call in calls or ())
        needs_runs = has_edits or any(claim.family in (*OURS, "tests") for claim in claims)
        trail = Trail(calls, await _receipts(caller, calls) if needs_runs else ())
        return await anyio.to_thread.run_sync(checked, text, trail), trail
    except Problem as problem:
        return Proof("DOWNGRADE", error=problem.fault.detail), trail
    except Exception as error:  # whatever broke, the reply must not pass
        logging.getLogger(__name__).exception("The proof checker failed")
        return Proof("DOWNGRADE", error=f"The checker failed with {type(error).__name__}."), trail


async def _receipts(
    caller: Caller, calls: Sequence[RecordedToolCall] | None
) -> tuple[RunReceipt, ...]:
    from evident.evidence.proof.check_site_claims import TELLING

    if calls is None:
        oldest = datetime.now(UTC) - timedelta(minutes=FRESH_MINUTES)
        listings = await _listed(caller, TELLING)
        runs = [run for run in listings if datetime.fromisoformat(run.created_at) >= oldest]
    else:
        runs = [run for run in await runs_of_session(caller, calls) if run.kind in TELLING]
    baselines: dict[str, Run] = {}
    return tuple([await _receipt(caller, run, baselines) for run in reversed(runs[:_READ_RUNS])])


async def _receipt(caller: Caller, run: Listing, baselines: dict[str, Run]) -> RunReceipt:
    from evident.evidence.proof.check_site_claims import receipt_of

    try:
        stored = await caller.actors.store.ask(LoadRun(run.run_id))
        if (baseline := stored.plan.baseline or "") and baseline not in baselines:
            with suppress(Problem):  # without it, a test is matched by its own wording alone
                baselines[baseline] = await caller.actors.store.ask(LoadRun(baseline))
        return await anyio.to_thread.run_sync(receipt_of, stored, baselines.get(baseline))
    except Problem as problem:  # which says nothing of other sites
        return RunReceipt(
            run_id=run.run_id,
            kind=run.kind,
            site=site_of_run(run),
            began=run.created_at,
            outcome="inconclusive",
            subject=run.run_id,
            is_of_a_folder=bool(run.folder),
            damage=problem.fault.detail,
        )


async def _listed(caller: Caller, kinds: Sequence[RunKind]) -> list[Listing]:
    """Newest first. Each kind has the limit to itself, so that none crowds out another."""
    listings: list[Listing] = []
    for kind in kinds:
        listings += await caller.actors.store.ask(ListRuns(limit=_LISTED_RUNS, kind=kind))
    return sorted(listings, key=lambda run: run.created_at, reverse=True)
