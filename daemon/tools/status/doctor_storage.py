"""The doctor's look at the data folder, and the rebuilding of the run index."""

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

HASHING_SECONDS = 10.0  # with the browser's launch, well within what an MCP call may take
_BATCH = 20
_TOLD_EVERY = 500  # runs; a multiple of the batch
_NAMED = 5
# What each table of a database of Evident 0.1.0 takes with it, if it cannot be read in full.
_LOSSES = {
    "memory": "Site memory may be missing or out of date; check it with `evident memory SITE`.",
    "tests": "Saved tests may be missing; `evident sites` counts those that remain.",
    "results": "Tests' results were worked out again from the runs that are still stored.",
    "horizons": "The record of what was forgotten was lost, so no review from before now is "
    "recalled or compared with, for any site. The runs themselves still open.",
    "charges": "Today's model calls of deleted runs may no longer count towards the ceiling.",
}


@dataclass
class Examination:
    checks: list[StorageCheck] = field(default_factory=list)
    first_fault: Fault | None = None

    def passed(self, name: str, detail: str) -> None:
        self.checks.append(StorageCheck(name, True, detail))

    def failed(self, name: str, fault: Fault) -> None:
        self.checks.append(StorageCheck(name, False, fault.detail))
        self.first_fault = self.first_fault or fault


async def examine_storage(caller: Caller, found: Examination, *, all_runs: bool) -> None:
    for name, request, detail in (
        ("data folder", store.TryWriting(), str(caller.daemon.home)),
        ("database", store.ExamineDatabase(), f"{DATABASE} is whole and writable"),
    ):
        try:
            await caller.actors.store.ask(request)
            found.passed(name, detail)
        except Problem as problem:
            found.failed(name, problem.fault)
    try:
        _report_sites(await caller.actors.store.ask(store.CheckSites()), found)
        stock = await caller.actors.store.ask(store.TakeStock())
        if stock.is_compared:
            _compare(stock, found)
        await _check_hashes(caller, stock.folders, found, all_runs=all_runs)
    except Problem as problem:
        found.failed("run files", problem.fault)


def _report_sites(sites: store.SitesChecked, found: Examination) -> None:
    for fault in sites.faults[:_NAMED]:
        found.failed("site files", fault)
    said = f"{count(sites.revisions, 'memory revision')} and {count(sites.tests, 'saved test')}"
    if len(sites.faults) > _NAMED:
        said += f"; `evident sites` names all {len(sites.faults):,} damaged files"
    found.passed("memory and tests", said)


def _compare(stock: store.FolderInventory, found: Examination) -> None:
    gaps = [
        f"{count(len(run_ids), noun)} {what} ({_some(run_ids)})"
        for run_ids, noun, what in (
            (stock.unlisted, "run folder", "not in the index"),
            (stock.without_folder, "listed run", "with no folder"),
        )
        if run_ids
    ]
    if gaps:
        cause = f"Found {' and '.join(gaps)}."
        advice = f"{REBUILD} brings the index in line with the folders."
        found.failed("run index", Fault.of("error", "index_outdated", cause, advice))
    else:
        found.passed("run index", f"{count(len(stock.folders), 'run')}, each with its folder")


async def _check_hashes(
    caller: Caller, run_ids: Sequence[str], found: Examination, *, all_runs: bool
) -> None:
    deadline = anyio.current_time() + (math.inf if all_runs else HASHING_SECONDS)
    faults: list[Fault] = []
    checked = 0
    for batch in _batches(caller, run_ids, "Checked"):
        faults += await caller.actors.store.ask(store.CheckRuns(batch))
        checked += len(batch)
        if anyio.current_time() >= deadline:
            break
    named = faults if all_runs else faults[:_NAMED]
    for fault in named:
        found.failed("run files", fault)
    said = f"{checked - len(faults):,} of {count(len(run_ids), 'run')} found to match their hashes"
    if len(named) < len(faults):
        said += f"; {len(faults):,} are damaged"
    if checked < len(run_ids):
        said += f"; the oldest {len(run_ids) - checked:,} were not checked"
    if len(named) < len(faults) or checked < len(run_ids):
        said += ". `evident doctor --all-runs` goes through them all."
    found.checks.append(StorageCheck("run hashes", not faults, said))


async def rebuild(caller: Caller) -> Rebuilt:
    """Run by run, so that others are served meanwhile, and stopping halfway does no harm."""
    renewal = await caller.actors.store.ask(store.RenewDatabase())
    notes = list(_told_of(renewal)) if renewal else []
    for note in notes:  # now, as the rest may fail or be cancelled
        caller.say(note)
    stock = await caller.actors.store.ask(store.TakeStock())
    unreadable: list[str] = []
    for batch in _batches(caller, (*stock.folders, *stock.without_folder), "Indexed"):
        unreadable += await caller.actors.store.ask(store.Reindex(batch))
    if unreadable:
        notes.append(f"{count(len(unreadable), 'folder')} could not be read: {_some(unreadable)}.")
    return Rebuilt(
        runs=len(stock.folders) - len(unreadable),
        added=len(set(stock.unlisted).difference(unreadable)),
        dropped=len(stock.without_folder),
        unreadable=tuple(unreadable),
        set_aside=renewal.set_aside if renewal else None,
        notes=tuple(notes),
    )


def _told_of(renewal: store.Renewal) -> Iterator[str]:
    if renewal.set_aside:
        yield f"What was left of the database is now in {renewal.set_aside}."
    yield from (loss for table, loss in _LOSSES.items() if table in renewal.partial)


def _batches(caller: Caller, run_ids: Sequence[str], done: str) -> Iterator[tuple[str, ...]]:
    for start in range(0, len(run_ids), _BATCH):
        if start and start % _TOLD_EVERY == 0:
            caller.say(f"{done} {start:,} of {count(len(run_ids), 'run')}")
        yield tuple(run_ids[start : start + _BATCH])


def _some(run_ids: Sequence[str]) -> str:
    named = ", ".join(clip(run_id, 40) for run_id in run_ids[:_NAMED])
    return f"{named} and others" if len(run_ids) > _NAMED else named
