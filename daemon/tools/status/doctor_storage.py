"""The doctor's checks of the data folder, and the rebuilding of the run index."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import anyio

from evident.actors.store import messages as store
from evident.actors.store.errors import REBUILD
from evident.actors.store.paths import DATABASE
from evident.daemon.results.doctor import Rebuilt, StorageCheck
from evident.daemon.runs.caller import Caller
from evident.evidence.errors import Fault, Problem
from evident.evidence.text.normalize import clip, count

HASHING_SECONDS = 10.0  # With the browser's launch, this is well within an MCP call's time.
_BATCH_SIZE = 20
_PROGRESS_EVERY = 500  # This number of runs must be a multiple of the batch size.
_MOST_LISTED = 5
# These say what is lost if a table of a database of Evident 0.1.0 cannot be read in full.
_LOSSES = {
    "memory": "Site memory may be missing or out of date; check it with `evident memory SITE`.",
    "tests": "Saved tests may be missing; `evident sites` counts those that remain.",
    "results": "Tests' results were worked out again from the runs that are still stored.",
    "horizons": "The record of `forget` commands was lost, so no review from before now is "
    "recalled or compared with, for any site. The runs themselves still open.",
    "charges": "Today's model calls of deleted runs may no longer count towards the ceiling.",
}


@dataclass
class DoctorChecks:
    """Collects the doctor's checks, and the first fault among them."""

    checks: list[StorageCheck] = field(default_factory=list)
    first_fault: Fault | None = None

    def add_pass(self, name: str, detail: str) -> None:
        self.checks.append(StorageCheck(name, True, detail))

    def add_failure(self, name: str, fault: Fault) -> None:
        self.checks.append(StorageCheck(name, False, fault.detail))
        self.first_fault = self.first_fault or fault


async def check_storage(caller: Caller, report: DoctorChecks, *, all_runs: bool) -> None:
    for name, request, detail in (
        ("data folder", store.TryWriting(), str(caller.daemon.home)),
        ("database", store.CheckDatabase(), f"{DATABASE} is intact and writable"),
    ):
        try:
            await caller.actors.store.ask(request)
            report.add_pass(name, detail)
        except Problem as problem:
            report.add_failure(name, problem.fault)
    try:
        _report_sites(await caller.actors.store.ask(store.CheckSites()), report)
        inventory = await caller.actors.store.ask(store.ListRunFolders())
        if inventory.is_compared:
            _check_index(inventory, report)
        await _check_hashes(caller, inventory.folders, report, all_runs=all_runs)
    except Problem as problem:
        report.add_failure("run files", problem.fault)


def _report_sites(sites: store.SitesChecked, report: DoctorChecks) -> None:
    for fault in sites.faults[:_MOST_LISTED]:
        report.add_failure("site files", fault)
    summary = f"{count(sites.revisions, 'memory revision')} and {count(sites.tests, 'saved test')}"
    if len(sites.faults) > _MOST_LISTED:
        summary += f"; `evident sites` names all {len(sites.faults):,} damaged files"
    report.add_pass("memory and tests", summary)


def _check_index(inventory: store.FolderInventory, report: DoctorChecks) -> None:
    gaps = [
        f"{count(len(run_ids), noun)} {what} ({_list_some_ids(run_ids)})"
        for run_ids, noun, what in (
            (inventory.unlisted, "run folder", "not in the index"),
            (inventory.without_folder, "listed run", "with no folder"),
        )
        if run_ids
    ]
    if gaps:
        cause = f"Found {' and '.join(gaps)}."
        advice = f"{REBUILD} makes the index match the folders."
        report.add_failure("run index", Fault.of("error", "index_outdated", cause, advice))
    else:
        report.add_pass(
            "run index", f"{count(len(inventory.folders), 'run')}, each with its folder"
        )


async def _check_hashes(
    caller: Caller, run_ids: Sequence[str], report: DoctorChecks, *, all_runs: bool
) -> None:
    deadline = anyio.current_time() + (math.inf if all_runs else HASHING_SECONDS)
    faults: list[Fault] = []
    checked = 0
    for batch in _split_into_batches(caller, run_ids, "Checked"):
        faults += await caller.actors.store.ask(store.CheckRuns(batch))
        checked += len(batch)
        if anyio.current_time() >= deadline:
            break
    listed = faults if all_runs else faults[:_MOST_LISTED]
    for fault in listed:
        report.add_failure("run files", fault)
    summary = (
        f"{checked - len(faults):,} of {count(len(run_ids), 'run')} found to match their hashes"
    )
    if len(listed) < len(faults):
        summary += f"; {len(faults):,} are damaged"
    if checked < len(run_ids):
        summary += f"; the oldest {len(run_ids) - checked:,} were not checked"
    if len(listed) < len(faults) or checked < len(run_ids):
        summary += ". `evident doctor --all-runs` checks and lists them all."
    report.checks.append(StorageCheck("run hashes", not faults, summary))


async def rebuild_index(caller: Caller) -> Rebuilt:
    """Rebuilds the index in batches, so that other calls are served and a cancel does no harm."""
    renewal = await caller.actors.store.ask(store.ReplaceDatabase())
    notes = list(_describe_renewal(renewal)) if renewal else []
    for note in notes:  # Report them now, as the rest may fail or be cancelled.
        caller.report_progress(note)
    inventory = await caller.actors.store.ask(store.ListRunFolders())
    unreadable: list[str] = []
    for batch in _split_into_batches(
        caller, (*inventory.folders, *inventory.without_folder), "Indexed"
    ):
        unreadable += await caller.actors.store.ask(store.Reindex(batch))
    if unreadable:
        notes.append(
            f"{count(len(unreadable), 'folder')} could not be read: {_list_some_ids(unreadable)}."
        )
    return Rebuilt(
        runs=len(inventory.folders) - len(unreadable),
        added=len(set(inventory.unlisted).difference(unreadable)),
        dropped=len(inventory.without_folder),
        unreadable=tuple(unreadable),
        set_aside=renewal.set_aside if renewal else None,
        notes=tuple(notes),
    )


def _describe_renewal(renewal: store.ReplacedDatabase) -> Iterator[str]:
    if renewal.set_aside:
        yield f"What was left of the database is now in {renewal.set_aside}."
    yield from (loss for table, loss in _LOSSES.items() if table in renewal.partial)


def _split_into_batches(
    caller: Caller, run_ids: Sequence[str], verb: str
) -> Iterator[tuple[str, ...]]:
    for start in range(0, len(run_ids), _BATCH_SIZE):
        if start and start % _PROGRESS_EVERY == 0:
            caller.report_progress(f"{verb} {start:,} of {count(len(run_ids), 'run')}")
        yield tuple(run_ids[start : start + _BATCH_SIZE])


def _list_some_ids(run_ids: Sequence[str]) -> str:
    listed = ", ".join(clip(run_id, 40) for run_id in run_ids[:_MOST_LISTED])
    return f"{listed} and others" if len(run_ids) > _MOST_LISTED else listed
