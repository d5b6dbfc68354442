"""The daemon's registry of runs, which launches, loads, expires and deletes them."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

import anyio
from anyio.abc import TaskGroup
from msgspec.structs import replace

from evident.actors.resolver.messages import Unpin
from evident.actors.store import messages as store
from evident.actors.store.paths import report_name
from evident.actors.system import Actors
from evident.daemon.results.run.kinds import RunResult
from evident.daemon.runs.active_run import FINAL_STAGES, ActiveRun, RunStage, SiteAccess
from evident.daemon.runs.finish_run import INTERRUPTED, finish_interrupted_run
from evident.daemon.runs.results import run_result
from evident.daemon.runs.run_task import RunTask
from evident.daemon.runs.runs_in_use import RunsInUse, hold
from evident.daemon.runs.write_report import write_report
from evident.daemon.settings.brand import load_brand
from evident.daemon.settings.schema import Settings
from evident.evidence.errors import Cancelled, Problem, Unavailable
from evident.evidence.history.run_listing import RunKind
from evident.evidence.llm.records import ModelRoute
from evident.evidence.run import Receipt, Run, now
from evident.evidence.run_plan import Plan
from evident.evidence.run_specs import SiteGateSpec

_MOST_SITE_GATES = 10  # of one site; each may hold the pictures of many pages
# Only a few runs expire at a time, so that one client's low setting cannot delete everyone's.
_EXPIRED_AT_ONCE = 2


class Runs:
    def __init__(self, home: Path, actors: Actors, tasks: TaskGroup) -> None:
        self.active: dict[str, ActiveRun] = {}
        self.in_use = RunsInUse()
        self._additions: dict[str, RunTask] = {}
        self._unstored_receipts: dict[str, Receipt] = {}
        self._home = home
        self._actors = actors
        self._tasks = tasks
        self._repair_lock = anyio.Lock()

    @property
    def in_progress(self) -> dict[str, RunTask]:
        """The active runs, and the tasks that are adding to finished runs, by run id."""
        return {**self.active, **self._additions}

    def start_addition(
        self, run: Run, job: Callable[[RunTask], Awaitable[None]], route: ModelRoute | None = None
    ) -> RunTask:
        """Starts a task that adds to a finished run. Like a run, it outlives its call."""
        if (run_id := run.plan.run_id) in self.in_progress:
            raise Unavailable(
                "run_in_flight", "That run is still in progress.", "wait with evident_finish."
            )
        task = self._additions[run_id] = RunTask(run, self._home, self._actors)
        task.route = route

        async def outcome() -> RunResult:
            try:
                with task.scope:
                    await job(task)
                with suppress(Problem):
                    await self._actors.resolver.ask(Unpin(run_id))
                if task.scope.cancelled_caught:
                    raise Cancelled("cancelled", "The call was cancelled; the run is as it was.")
                return run_result(await self.load_and_repair(run_id), self._home)
            finally:
                del self._additions[run_id]
                self.in_use.release(task)

        self.in_use.extend(task)
        self._tasks.start_soon(lambda: task.complete_with(outcome()))
        return task

    async def launch(
        self,
        plan: Plan,
        settings: Settings,
        command: str,
        access: SiteAccess,
        stages: RunStage,
        final_stages: Sequence[RunStage] = FINAL_STAGES,
    ) -> ActiveRun:
        """Stores the plan and starts the stages in the background. Tools use `start_run`."""
        await self._expire_older_runs(plan, settings)
        hold(plan.run_id)
        plan = replace(plan, brand=load_brand(settings))
        active_run = ActiveRun(plan, settings, command, access, self._home, self._actors)
        self.active[plan.run_id] = active_run
        try:
            await self._actors.store.ask(store.CreateRun(plan, settings.max_runs))
        except BaseException:
            del self.active[plan.run_id]
            raise
        self._actors.renderer.wake()

        async def execute() -> None:
            try:
                await active_run.complete_with(active_run.execute(stages, final_stages))
            finally:
                del self.active[plan.run_id]
                self.in_use.release(active_run)
                if active_run.unstored_receipt:
                    self._unstored_receipts[plan.run_id] = active_run.unstored_receipt

        self.in_use.extend(active_run)
        self._tasks.start_soon(execute)
        return active_run

    async def load_and_repair(self, run_id: str) -> Run:
        """Returns the run as it is now, and keeps it from deletion during this call.

        This can write: it finishes a run that a crash left open, and writes a missing report.
        """
        listing = await self._actors.store.ask(store.FindRun(run_id))
        hold(run_id := listing.run_id)
        if active_run := self.active.get(run_id):
            return active_run.stored
        async with self._repair_lock:
            run = await self._actors.store.ask(store.LoadRun(run_id))
            if earlier := run.plan.baseline or (run.history and run.history.earlier_run):
                hold(earlier)  # The run's report shows it.
            # A crash can also happen between writing the receipt and listing the run as ended.
            if run.receipt is None or listing.state == "running":
                receipt = run.receipt or self._unstored_receipts.get(run_id)
                receipt = receipt or Receipt(fault=INTERRUPTED, finished_at=now())
                run = await finish_interrupted_run(RunTask(run, self._home, self._actors), receipt)
                self._unstored_receipts.pop(run_id, None)
            if not await self._actors.store.ask(store.HasReport(run_id, report_name(run))):
                await write_report(self._actors, run)
        return run

    def is_in_use(self, run_id: str) -> bool:
        return run_id in self.in_progress or run_id in self.in_use

    async def delete(self, run_id: str, *, keeps_result: bool = False) -> None:
        async with self._repair_lock:  # A concurrent load finds the run either in use or gone.
            if self.is_in_use(run_id):
                raise Unavailable(
                    "run_in_flight",
                    f"The run {run_id[:8]} is in use by a command that is still going; wait for "
                    "that command, or cancel it.",
                )
            await self._actors.store.ask(store.DeleteRun(run_id, keeps_result))

    async def delete_abandoned_children(self) -> None:
        """Deletes the competitors' runs that a crash left behind. No scan refers to them."""
        with suppress(Problem):
            await self._expire("competitor", 0)

    async def _expire_older_runs(self, plan: Plan, settings: Settings) -> None:
        """Deletes the older runs that this new one replaces."""
        most_runs, most_shots = settings.max_runs, settings.keep_shots
        match plan.kind:
            case "gate":
                if isinstance(plan.spec, SiteGateSpec):
                    most_shots = min(most_shots, _MOST_SITE_GATES)
                await self._expire("gate", most_shots - 1, plan.label, series=plan.series)
            case "check":
                await self._expire("check", most_shots - 1, series=plan.series)
                # A file that has been moved or deleted no longer expires its own runs.
                await self._expire("check", most_runs + most_shots - 1, at_most=_EXPIRED_AT_ONCE)
            case "verify":
                await self._expire("verify", most_runs - 1, at_most=_EXPIRED_AT_ONCE)
            case "turn":
                await self._expire("turn", most_runs - 1)

    async def _expire(
        self,
        kind: RunKind,
        keep: int,
        objective: str | None = None,
        *,
        series: str | None = None,
        at_most: int | None = None,
    ) -> None:
        """Deletes the oldest runs beyond the newest `keep`. Saved tests keep their results."""
        wanted = store.ListRuns(kind=kind, objective=objective, series=series)
        surplus = (await self._actors.store.ask(wanted))[keep:]
        deleted = 0
        for listing in reversed(surplus):
            with suppress(Problem):  # It is in use, or its folder has a file of the user's.
                await self.delete(listing.run_id, keeps_result=True)
                deleted += 1
            if deleted == at_most:
                break

    async def cancel_all(self) -> None:
        """Cancels everything in progress, and waits for it to end."""
        for task in (tasks := list(self.in_progress.values())):
            task.cancel()
        for task in tasks:
            with suppress(Problem):
                await task.result()
