"""Lists, deletes and prunes stored runs."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated

from msgspec import UNSET, Meta
from msgspec.structs import replace

from evident.actors.store.messages import FindRun, ListNeededRuns, ListRuns
from evident.daemon.results.stored import Deleted, Pruned, RunsResult
from evident.daemon.runs.caller import Caller
from evident.evidence.capture.actions import Strict
from evident.evidence.capture.urls import site_of
from evident.evidence.errors import Problem, Unavailable
from evident.evidence.history.run_listing import RunListing
from evident.sandbox.urls import requested_url


class RunsArguments(Strict, frozen=True):
    limit: Annotated[int, Meta(ge=1)] | None = None
    site: str | None = None


async def list_runs(caller: Caller, arguments: RunsArguments) -> RunsResult:
    limit = arguments.limit
    wanted = ListRuns(
        limit and limit + 1, site=_parse_site(arguments.site), folder=caller.greeting.folder
    )
    listed = await _load_listings(caller, wanted)
    return RunsResult(runs=listed[:limit], has_more=listed[:limit] != listed)


class DeleteArguments(Strict, frozen=True):
    run_id: str
    confirm_delete: Annotated[bool, Meta(description="True only when the user asked for this.")]


async def delete(caller: Caller, arguments: DeleteArguments) -> Deleted:
    run_id = (await caller.actors.store.ask(FindRun(arguments.run_id))).run_id
    if not arguments.confirm_delete:
        raise Unavailable(
            "not_confirmed", "Nothing was deleted; ask the user, then pass confirm_delete: true."
        )
    if run_id in caller.daemon.runs.in_progress:
        raise Unavailable("run_in_flight", "That run is still going; wait for it, or cancel it.")
    was_needed = await caller.actors.store.ask(ListNeededRuns((run_id,)))
    await caller.daemon.runs.delete(run_id)
    warning = "The tests saved from it can still be exported, but can no longer be verified."
    return Deleted(run_id=run_id, note=warning if was_needed else UNSET)


class PruneArguments(Strict, frozen=True):
    older_than_days: Annotated[int, Meta(ge=0, le=36500)] = 0
    keep: Annotated[int, Meta(ge=0)] = 0
    site: str | None = None
    confirm: bool = False


async def prune(caller: Caller, arguments: PruneArguments) -> Pruned:
    cutoff = datetime.now(UTC) - timedelta(days=arguments.older_than_days)
    stored = await _load_listings(
        caller, ListRuns(site=_parse_site(arguments.site), folder=caller.greeting.folder)
    )
    old = [
        run
        for run in stored[arguments.keep :]
        if run.state != "running" and datetime.fromisoformat(run.created_at) <= cutoff
    ]
    reasons = await _find_reasons_to_keep(caller, old)
    chosen, failures = [], []
    for run in old:
        if arguments.confirm and run.run_id not in reasons:
            # It is checked again, because a test may just have been saved from it.
            reasons |= await _find_reasons_to_keep(caller, [run])
        if run.run_id in reasons:
            continue
        try:
            if arguments.confirm:
                await caller.daemon.runs.delete(run.run_id)
            chosen.append(run)
        except Problem as problem:
            failures.append(problem.detail)
    spared = [f"{r.run_id[:8]} is kept: {reasons[r.run_id]}." for r in old if r.run_id in reasons]
    return Pruned(deleted=arguments.confirm, runs=tuple(chosen), spared=(*spared, *failures))


async def _find_reasons_to_keep(caller: Caller, runs: Sequence[RunListing]) -> dict[str, str]:
    run_ids = tuple(run.run_id for run in runs)
    in_use = list(filter(caller.daemon.runs.is_in_use, run_ids))
    needed = await caller.actors.store.ask(ListNeededRuns(run_ids))
    return dict.fromkeys(in_use, "a command that is still going needs it") | needed


async def _load_listings(caller: Caller, wanted: ListRuns) -> tuple[RunListing, ...]:
    """Lists runs. A run that a crash left marked as running is listed as incomplete."""
    in_progress = set(caller.daemon.runs.active)
    listings = await caller.actors.store.ask(wanted)
    in_progress |= set(caller.daemon.runs.active)
    return tuple(
        replace(run, state="incomplete")
        if run.state == "running" and run.run_id not in in_progress
        else run
        for run in listings
    )


def _parse_site(typed: str | None) -> str | None:
    return site_of(requested_url(typed)) if typed else None
