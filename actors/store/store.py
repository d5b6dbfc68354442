"""The store actor. It passes each request to the module for its job, on a worker thread."""

import os
import shutil
import threading
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, nullcontext, suppress
from pathlib import Path

import anyio
import apsw
from msgspec.structs import replace

from evident.actors.runtime.message import Handler
from evident.actors.store import errors, journal, run_files, usage
from evident.actors.store import messages as m
from evident.actors.store.baselines import files
from evident.actors.store.model_calls import ModelCallLog, load_model_calls
from evident.actors.store.paths import DATABASE, run_dir
from evident.actors.store.repair.reindex import RepairHandler
from evident.actors.store.run_folder import RunFolder, refuse_symlinks, run_folder
from evident.actors.store.run_index import RunIndex
from evident.actors.store.sites.requests import SHORTEST_ID, SiteRequestHandler
from evident.actors.store.snapshots.files import SnapshotFiles
from evident.evidence.errors import EVIDENT, Problem, Unavailable
from evident.evidence.history.run_listing import RunListing
from evident.evidence.run import EXPIRING, MONITOR, PARTS, Run
from evident.evidence.run_plan import Plan
from evident.evidence.text.normalize import clip


@asynccontextmanager
async def store(home: Path) -> AsyncIterator[Handler]:
    data_folder = Store(home)

    async def handle(request: m.StoreRequest) -> object:
        return await anyio.to_thread.run_sync(data_folder.serve, request)

    try:
        yield handle
    finally:
        data_folder.close()


class Store:
    """Serves the store's requests. Its methods block, and several threads call them at once."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._lock = threading.RLock()  # Take this before the index's lock, never after it.
        self._index = RunIndex(home / DATABASE)
        self._model_calls = ModelCallLog(home)
        self._snapshots = SnapshotFiles(home)

    def close(self) -> None:
        self._index.close()

    def serve(self, request: m.StoreRequest) -> object:
        if isinstance(request, m.BaselineRequest):
            with errors.explain_errors(self._home, request.root), self._lock:
                return files.serve(request)
        with errors.explain_errors(self._home):
            if isinstance(request, m.SnapshotRequest):
                return self._snapshots.serve(request)
            return self._serve(request)

    def _serve(
        self, request: m.RunRequest | m.SiteRequest | m.JournalRequest | m.RepairRequest
    ) -> object:
        if isinstance(request, m.RepairRequest):
            return RepairHandler(self._home, self._index, self._lock).serve(request)
        if isinstance(request, m.JournalRequest):
            with self._lock:
                return journal.serve(self._home, request)
        if isinstance(request, m.Forget) and request.key is None:
            with self._lock:  # No scan of another site may begin meanwhile.
                self._snapshots.keep_only(set(self._index.list_scanned_sites()) - {request.site})
        if isinstance(request, m.SiteRequest):
            return SiteRequestHandler(self._index).serve(request)
        match request:
            case m.FindRun():
                return self._find(request.run_id)
            case m.ListRuns():
                return self._index.listings(request)
            case m.ListUsage():
                return usage.list_usage(self._index, self._load)
            case m.CreateRun():
                with self._lock:
                    self._create(request.plan, request.max_runs)
            case m.DeleteRun():
                with self._lock:
                    self._delete(request)
            case _:
                with (
                    self._lock if _needs_lock(request) else nullcontext(),
                    run_folder(run_dir(self._home, request.run_id)) as folder,
                ):
                    answer = self._serve_in_folder(folder, request)
                if _changes_usage(request, folder):
                    usage.invalidate_cache(self._index, request.run_id)
                return answer
        return None

    def _load(self, run_id: str) -> Run:
        with run_folder(run_dir(self._home, run_id)) as folder:
            return self._apply_relink(run_files.load(folder))

    def _apply_relink(self, run: Run) -> Run:
        """Returns the run with the folder that its site is in now."""
        plan = run.plan
        folder = plan.folder and self._index.folder_of(plan.run_id)
        if folder and folder != plan.folder:
            return replace(run, plan=replace(plan, folder=folder, moved_from=plan.folder))
        return run

    def _serve_in_folder(self, folder: RunFolder, request: m.RunRequest) -> object:
        match request:
            case m.PutPart():
                return self._save_part(folder, request)
            case m.LoadPart():
                return run_files.load_part(folder, PARTS[request.name])
            case m.LoadRun():
                return self._apply_relink(run_files.load(folder))
            case m.LoadPictures():
                return {name: folder.read(name) for name in request.names}
            case m.HasReport():
                return folder.is_intact(request.name)
            case m.LoadModelCalls():
                return load_model_calls(folder)
            case m.FindModelCall():
                return self._model_calls.find_latest(folder, request)
            case m.SaveModelRequest():
                return self._model_calls.save_request(folder, request)
            case m.SaveCompletion():
                self._model_calls.save_completion(folder, request)
            case m.SaveCompetitor():
                return run_files.save_competitor(folder, request)
            case m.FinishRun():
                run_files.save_once(folder, PARTS["receipt"].file_name(), request.receipt)
                self._index.finish(request.run_id, request.receipt.state, request.summary)
            case m.SaveReport():
                # A report is not evidence, so a lost or damaged one can be written again.
                folder.unlist_if_damaged(request.name)
                if request.name not in folder.hashes:  # This may be a retry after a crash.
                    folder.write({request.name: request.html})
        return None

    def _save_part(self, folder: RunFolder, request: m.PutPart) -> object:
        """Saves a part. A picture that the previous scan also has is linked, and not copied."""
        with ExitStack() as stack:
            earlier = None
            with suppress(Problem, OSError, apsw.Error):  # Sharing only saves space.
                if request.pictures and (run_id := self._index.find_scan_before(request.run_id)):
                    earlier = stack.enter_context(run_folder(run_dir(self._home, run_id)))
            return run_files.save_part(folder, request, earlier)

    def _create(self, plan: Plan, max_runs: int) -> None:
        self._index.require_writable()
        is_kept = plan.kind not in EXPIRING and plan.series != MONITOR
        if is_kept and self._index.count() >= max_runs:
            raise Unavailable(
                "too_many_runs",
                f"The data folder has reached max_runs ({max_runs:,}).",
                f"remove old runs with `{EVIDENT} prune`, or raise the setting.",
            )
        path = run_dir(self._home, plan.run_id)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        refuse_symlinks(path)
        path.mkdir(mode=0o700)
        try:
            with run_folder(path) as folder:
                run_files.save_plan(folder, plan)
            self._index.add(plan)
        except BaseException:
            shutil.rmtree(path, ignore_errors=True)
            raise

    def _find(self, typed: str) -> RunListing:
        prefix = typed.strip().lower()
        found = self._index.starting_with(prefix) if len(prefix) >= SHORTEST_ID else []
        if len(found) > 1:
            raise Unavailable(
                "ambiguous_run", f"Several runs begin with “{prefix}”; give more of the id."
            )
        if not found:
            raise Unavailable(
                "unknown_run",
                f"There is no run with the id “{clip(typed, 40)}”.",
                f"give at least {SHORTEST_ID} characters of one that `{EVIDENT} runs` lists.",
            )
        return found[0]

    def _delete(self, request: m.DeleteRun) -> None:
        run_id = request.run_id
        self._index.require_writable()
        if os.path.lexists(path := run_dir(self._home, run_id)):
            with run_folder(path) as folder:
                folder.delete()
        if not request.keeps_result:
            SiteRequestHandler(self._index).remove_result(run_id)
        # The run stays listed until its snapshot is gone, so an interrupted delete can be repeated.
        if site := self._index.site_of_run(run_id):
            scanned = self._index.list_scanned_sites(without_run=run_id)
            self._snapshots.remove_run(run_id, site, scanned)
        self._index.remove(run_id)


def _needs_lock(request: m.RunRequest) -> bool:
    """Tells whether a write depends on which files exist, since several may arrive at once."""
    if isinstance(request, m.PutPart):
        return not PARTS[request.name].is_numbered
    return isinstance(request, m.SaveModelRequest | m.SaveCompetitor)


def _changes_usage(request: m.RunRequest, folder: RunFolder) -> bool:
    """Tells whether a request outdates the cached usage, which only an ended run has."""
    if isinstance(request, m.PutPart):
        return PARTS["receipt"].file_name() in folder.hashes
    return isinstance(request, m.SaveModelRequest | m.SaveCompletion | m.FinishRun)
