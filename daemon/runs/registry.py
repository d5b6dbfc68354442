"""The daemon's runs: it starts them, finds them, and deletes the ones that are not in use."""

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
from evident.daemon.settings.brand import brand_of
from evident.daemon.settings.schema import Settings
from evident.evidence.errors import Cancelled, Problem, Unavailable
from evident.evidence.history.run_listing import RunKind
from evident.evidence.llm.calls import ModelRoute
from evident.evidence.run import Plan, Receipt, Run, now

# Only a few runs expire at a time, so that one client's low setting cannot delete everyone's.
_EXPIRED_AT_ONCE = 2


class Runs:
    def __init__(self, home: Path, actors: Actors, tasks: TaskGroup) -> None:
        self.in_flight: dict[str, ActiveRun] = {}
        self.holds = RunsInUse()
        self._additions: dict[str, RunTask] = {}
        self._unstored: dict[str, Receipt] = {}
        self._home = home
        self._actors = actors
        self._tasks = tasks
        self._mending = anyio.Lock()

    @property
    def at_work(self) -> dict[str, RunTask]:
        return {**self.in_flight, **self._additions}

    def add_to(
        self, run: Run, job: Callable[[RunTask], Awaitable[None]], route: ModelRoute | None = None
    ) -> RunTask:
        """Further work on a run that has ended. Like the run, it outlives its call."""
        if (run_id := run.plan.run_id) in self.at_work:
            raise Unavailable("run_in_flight", "That run is at work; wait with evident_finish.")
        work = self._additions[run_id] = RunTask(run, self._home, self._actors)
        work.route = route

        async def outcome() -> RunResult:
            try:
                with work.scope:
                    await job(work)
                with suppress(Problem):
                    await self._actors.resolver.ask(Unpin(run_id))
                if work.scope.cancelled_caught:
                    raise Cancelled("cancelled", "The call was cancelled; the run is as it was.")
                return run_result(await self.load(run_id), self._home)
            finally:
                del self._additions[run_id]
                self.holds.release(work)

        self.holds.extend(work)
        self._tasks.start_soon(lambda: work.end_with(outcome()))
        return work

    async def launch(
        self,
        plan: Plan,
        settings: Settings,
        command: str,
        access: SiteAccess,
        stages: RunStage,
        final_stages: Sequence[RunStage] = FINAL_STAGES,
    ) -> ActiveRun:
        await self._expire_older_runs(plan, settings)
        hold(plan.run_id)
        plan = replace(plan, brand=brand_of(settings))
        active_run = ActiveRun(plan, settings, command, access, self._home, self._actors)
        self.in_flight[plan.run_id] = active_run
        try:
            await self._actors.store.ask(store.CreateRun(plan, settings.max_runs))
        except BaseException:
            del self.in_flight[plan.run_id]
            raise
        self._actors.renderer.wake()

        async def execute() -> None:
            try:
                await active_run.end_with(active_run.execute(stages, final_stages))
            finally:
                del self.in_flight[plan.run_id]
                self.holds.release(active_run)
                if active_run.unstored:
                    self._unstored[plan.run_id] = active_run.unstored

        self.holds.extend(active_run)
        self._tasks.start_soon(execute)
        return active_run

    async def load(self, run_id: str) -> Run:
        """The run as it stands. One that a crash left open is closed here, with a report."""
        listing = await self._actors.store.ask(store.FindRun(run_id))
        hold(run_id := listing.run_id)
        if active_run := self.in_flight.get(run_id):
            return active_run.run()
        async with self._mending:
            run = await self._actors.store.ask(store.LoadRun(run_id))
            if earlier := run.plan.baseline or (run.history and run.history.earlier_run):
                hold(earlier)  # The run's report shows it.
            # A crash can also fall between writing the receipt and listing the run as ended.
            if run.receipt is None or listing.state == "running":
                receipt = run.receipt or self._unstored.get(run_id)
                receipt = receipt or Receipt(fault=INTERRUPTED, finished_at=now())
                run = await finish_interrupted_run(RunTask(run, self._home, self._actors), receipt)
                self._unstored.pop(run_id, None)
            if not await self._actors.store.ask(store.HasReport(run_id, report_name(run))):
                await write_report(self._actors, run)
        return run

    def is_in_use(self, run_id: str) -> bool:
        return run_id in self.at_work or run_id in self.holds

    async def delete(self, run_id: str, *, keeps_result: bool = False) -> None:
        async with self._mending:  # `load` then finds the run either held or gone.
            if self.is_in_use(run_id):
                raise Unavailable(
                    "run_in_flight",
                    f"The run {run_id[:8]} is in use by a command that is still going; wait for "
                    "that command, or cancel it.",
                )
            await self._actors.store.ask(store.DeleteRun(run_id, keeps_result))

    async def _expire_older_runs(self, plan: Plan, settings: Settings) -> None:
        """Deletes the older runs that this new one replaces."""
        most_runs, most_shots = settings.max_runs, settings.keep_shots
        match plan.kind:
            case "gate":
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
        """Delete the oldest runs beyond the newest `keep`. Saved tests keep their results."""
        wanted = store.ListRuns(kind=kind, objective=objective, series=series)
        surplus = (await self._actors.store.ask(wanted))[keep:]
        deleted = 0
        for listing in reversed(surplus):
            with suppress(Problem):  # It is in use, or holds a file of the user's.
                await self.delete(listing.run_id, keeps_result=True)
                deleted += 1
            if deleted == at_most:
                break

    async def cancel_all(self) -> None:
        for active_run in (runs := list(self.at_work.values())):
            active_run.cancel()
        for active_run in runs:
            with suppress(Problem):
                await active_run.result()
