"""Checks the run folders and rebuilds their index rows, while other runs are added and deleted."""

import threading
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from evident.actors.store import daily_charges, errors, run_files, usage
from evident.actors.store import messages as m
from evident.actors.store.disk_space import try_writing
from evident.actors.store.paths import list_run_ids, run_dir
from evident.actors.store.repair import replace_database
from evident.actors.store.run_folder import SUMS, RunFolder, run_folder
from evident.actors.store.run_index import RunIndex
from evident.actors.store.sites.files import AllSites, SiteFiles
from evident.actors.store.sites.relink import find_new_folder
from evident.actors.store.sites.requests import SiteRequestHandler
from evident.evidence.errors import Fault, OwnFault, Problem
from evident.evidence.report.summary import summary
from evident.evidence.run import Run
from evident.evidence.run_plan import Plan
from evident.evidence.verify.records import SavedTestResult


class RepairHandler:
    def __init__(self, home: Path, index: RunIndex, lock: threading.RLock) -> None:
        """Takes the store's `lock`. While it is held, no run is half created or half deleted."""
        self._home = home
        self._index = index
        self._lock = lock

    def serve(self, request: m.RepairRequest) -> object:
        match request:
            case m.TryWriting():
                if error := try_writing(self._home):
                    raise error
            case m.CheckDatabase():
                replace_database.check_database(self._index)
            case m.ReplaceDatabase():
                return replace_database.replace_if_damaged(self._index)
            case m.CheckSites():
                readable, damaged = self._sites
                tests = (each for file in readable for each in file.tests if not each.is_forgotten)
                revisions = sum(len(file.items) for file in readable)
                return m.SitesChecked(revisions, len(list(tests)), tuple(damaged.values()))
            case m.ListRunFolders():
                return self._take_inventory()
            case m.CheckRuns():
                return tuple(filter(None, map(self._check, request.run_ids)))
            case m.Reindex():
                return tuple(filter(None, map(self._reindex, request.run_ids)))
        return None

    @cached_property
    def _sites(self) -> AllSites:
        return SiteFiles(self._home).read_all()

    def _take_inventory(self) -> m.FolderInventory:
        with self._lock:
            folders = list_run_ids(self._home)
            try:
                with errors.explain_errors(self._home):
                    rows = self._index.execute("SELECT run_id FROM runs ORDER BY created_at DESC")
            except Problem:  # The folders can be checked without the index.
                return m.FolderInventory(tuple(sorted(folders)), is_compared=False)
        listed = [run_id for (run_id,) in rows]
        unlisted = sorted(folders.difference(listed))
        return m.FolderInventory(
            (*unlisted, *(run_id for run_id in listed if run_id in folders)),
            tuple(unlisted),
            tuple(run_id for run_id in listed if run_id not in folders),
        )

    def _check(self, run_id: str) -> Fault | None:
        if not self._find_damage(run_id):
            return None
        with self._lock:  # The run may have been half created or half deleted.
            return self._find_damage(run_id) if run_dir(self._home, run_id).exists() else None

    def _find_damage(self, run_id: str) -> Fault | None:
        try:
            with errors.explain_errors(self._home), self._folder(run_id) as folder:
                _read_plan(folder)
                for name in folder.hashes:
                    if not name.endswith(".html"):  # A report can be rendered again.
                        folder.read(name)
                folder.require_whole_list()
        except Problem as problem:
            return problem.fault
        return None

    def _reindex(self, run_id: str) -> str | None:
        """Updates the run's row, and returns the run's id if the run cannot be read.

        Reading is slow, so it is done under the lock only if the run changed during the first read.
        """
        seen = self._read_checksums(run_id)
        plan, run = self._read(run_id)
        with self._lock, self._index.transaction():
            if self._read_checksums(run_id) != seen:
                plan, run = self._read(run_id)
            usage.invalidate_cache(self._index, run_id)
            if not run_dir(self._home, run_id).is_dir():
                self._index.execute("DELETE FROM runs WHERE run_id = ?", run_id)
                return None
            if run:
                self._index_run(run)
                return None
            # A damaged run keeps its row, or is listed as open, so that it can be deleted.
            if plan and not self._index.execute("SELECT 1 FROM runs WHERE run_id = ?", run_id):
                self._add(plan)
            return run_id

    def _add(self, plan: Plan) -> Plan:
        if plan.folder:
            # The row may record a later relink, or one whose site file is damaged.
            moved = find_new_folder(self._sites.readable, plan) or self._index.folder_of(
                plan.run_id
            )
            plan = replace(plan, folder=moved or plan.folder)
        self._index.add(plan)
        return plan

    def _index_run(self, run: Run) -> None:
        plan = self._add(run.plan)
        usage.cache_if_ended(self._index, replace(run, plan=plan))
        daily_charges.restore_charges(self._home, run)
        if not run.receipt:
            return
        as_it_ended = replace(run, host_review=None, host_opinion=None)
        self._index.finish(plan.run_id, run.receipt.state, summary(as_it_ended))
        if plan.test_id and run.verification and run.outcome:
            result = SavedTestResult(plan.run_id, run.outcome, run.receipt.finished_at)
            with suppress(Problem):  # The test is unknown, or its site's file is damaged.
                SiteRequestHandler(self._index).save_result(plan.test_id, result)

    def _read(self, run_id: str) -> tuple[Plan | None, Run | None]:
        plan = None
        try:
            with self._folder(run_id) as folder:
                plan = _read_plan(folder)
                return plan, run_files.load(folder)
        except (Problem, OSError):
            return plan, None

    def _read_checksums(self, run_id: str) -> bytes | None:
        try:
            return (run_dir(self._home, run_id) / SUMS).read_bytes()
        except OSError:
            return None

    def _folder(self, run_id: str) -> AbstractContextManager[RunFolder]:
        return run_folder(run_dir(self._home, run_id))


def _read_plan(folder: RunFolder) -> Plan:
    if "plan.json" not in folder.hashes:
        cause = f"has no plan listed in a {SUMS}"
    elif (plan := run_files.load_plan(folder)).run_id != folder.path.name:
        cause = f"holds the run {plan.run_id}, which is not its name"
    else:
        return plan
    raise OwnFault("run_damaged", f"{folder.path} {cause}.", "restore it, or move it elsewhere.")
