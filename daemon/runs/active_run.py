"""Runs in flight. A run belongs to the daemon: it outlives its call, and always ends labelled."""

import math
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import anyio
from anyio.abc import TaskGroup
from msgspec.structs import asdict, replace

from evident.actors.renderer.messages import Judge
from evident.actors.resolver.messages import Unpin
from evident.actors.runtime.actor import despite_a_crash
from evident.actors.store import messages as store
from evident.actors.store.paths import report_name
from evident.actors.system import Actors
from evident.daemon.runs.clock import Clock
from evident.daemon.runs.results import RunResult, run_result
from evident.daemon.runs.run_task import RunTask, internal_error
from evident.daemon.runs.runs_in_use import RunsInUse, hold
from evident.daemon.runs.write_report import write_report
from evident.daemon.settings.brand import brand_of
from evident.daemon.settings.schema import Settings
from evident.evidence.answers.records import AiAnswers
from evident.evidence.capture.budget import (
    METERS,
    Amounts,
    Budget,
    Lease,
    LeaseReport,
    Meter,
    exhaustion,
)
from evident.evidence.capture.request_log import RequestLog, Traffic
from evident.evidence.capture.scan_survey import Survey
from evident.evidence.capture.step import Step
from evident.evidence.errors import Cancelled, Fault, Overdue, Problem, Unavailable, first_problem
from evident.evidence.findings.records import ModelReview, Review
from evident.evidence.gate.records import Gate
from evident.evidence.history.records import History
from evident.evidence.history.site_memory import Memory
from evident.evidence.llm.calls import ModelRoute
from evident.evidence.llm.page_text import ElementRef
from evident.evidence.navigation.model_choices import Planning
from evident.evidence.report.summary import summary
from evident.evidence.run import Isolation, Plan, Receipt, Run, RunKind, now
from evident.evidence.second_opinion.records import SecondOpinion
from evident.evidence.verify.records import Verification

CANCELLED = Fault("cancelled", "cancelled", "The run was cancelled; its finished steps are kept.")
INTERRUPTED = Fault(
    "incomplete",
    "interrupted",
    "The daemon stopped during this run; its finished steps are kept, and a new run gets the rest.",
)
_EXPIRED_AT_ONCE = 2


class ActiveRun(RunTask):
    def __init__(self, plan: Plan, home: Path, actors: Actors, longest_queue: int) -> None:
        super().__init__(Run(plan=plan), home, actors)
        self._longest_queue = longest_queue
        self.budget = Budget(plan.limits)
        self.clock = Clock(plan.limits.seconds)
        self.attendance.clocks.append(self.clock)
        self.memory = Memory()
        self.steps: list[Step] = []
        self.survey: Survey | None = None
        self.plannings: list[Planning] = []
        self.focus: list[ElementRef] = []  # the sections that the planner chose
        self.review: Review | None = None
        self.model_review: ModelReview | None = None
        self.second_opinion: SecondOpinion | None = None
        self.context: AiAnswers | None = None
        self.history: History | None = None
        self.verification: Verification | None = None
        self.gates: list[Gate] = []
        self.isolation: Isolation | None = None
        self.traffic: list[Traffic] = []
        self.limits_reached: set[Meter] = set()
        self.unstored: Receipt | None = None  # how it ended, if the store could not take that
        self._shortfalls: list[Fault] = []

    @property
    def spent(self) -> Amounts:
        return replace(self.budget.account.spent, seconds=round(self.clock.elapsed))

    @property
    def longest_queue(self) -> float:
        """That it may join for a browser. A run that has begun is never turned away."""
        return math.inf if self.steps or self.isolation else self._longest_queue

    @contextmanager
    def timed(self) -> Iterator[None]:
        """What happens within counts against the run's seconds."""
        with self.clock.running() as scope:
            yield
        if scope.cancelled_caught:
            self.limits_reached.add("seconds")
            raise Overdue("seconds_exhausted", exhaustion("seconds").detail)

    def mark_incomplete(self, fault: Fault, *, first: bool = False) -> None:
        """The run goes on, and will not end as complete. The first fault names its state."""
        self._shortfalls.insert(0 if first else len(self._shortfalls), fault)

    def charge(self, lease: Lease, account: LeaseReport) -> None:
        lease.report(account.spent)
        self.limits_reached.update(account.exhausted)

    async def record(self, step: Step, pictures: tuple[bytes, ...] = ()) -> Step:
        """A step is stored before it is used, and a cancellation does not lose it."""
        self.budget.spend("steps")
        with anyio.CancelScope(shield=True):
            request = store.SaveStep(self.plan.run_id, len(self.steps), step, pictures)
            self.steps.append(await self.actors.store.ask(request))
        return self.steps[-1]

    def run(self) -> Run:
        return Run(
            plan=self.plan,
            steps=tuple(self.steps),
            survey=self.survey,
            plannings=tuple(self.plannings),
            review=self.review,
            model_review=self.model_review,
            second_opinion=self.second_opinion,
            context=self.context,
            history=self.history,
            gates=tuple(self.gates),
            verification=self.verification,
        )

    async def execute(self, walk: Callable[["ActiveRun"], Awaitable[None]]) -> RunResult:
        await self._attempt(walk)
        if not (faults := self._shortfalls):
            return await self._finish(None)
        details = dict.fromkeys(fault.detail for fault in faults)
        return await self._finish(replace(faults[0], detail=" ".join(details)))

    async def _attempt(self, walk: Callable[["ActiveRun"], Awaitable[None]]) -> None:
        try:
            with self.scope:
                await walk(self)
        except Exception as error:
            problem = first_problem(error) or internal_error(error)
            if problem.state == "unavailable" and not self.steps:  # it never began
                await self.actors.store.ask(store.DeleteRun(self.plan.run_id))
                raise problem from None
            return self.mark_incomplete(problem.fault, first=True)
        finally:
            with suppress(Problem):
                await self.actors.resolver.ask(Unpin(self.plan.run_id))
        if self.scope.cancelled_caught:
            return self.mark_incomplete(CANCELLED, first=True)
        # Pages and steps end a run in the normal way. These cost it some evidence.
        for meter in ("requests", "body_bytes", "image_bytes"):
            if meter in self.limits_reached:
                return self.mark_incomplete(exhaustion(meter).fault)

    async def _finish(self, fault: Fault | None) -> RunResult:
        self.say("Writing the report")
        receipt = Receipt(
            fault=fault,
            finished_at=now(),
            limits_reached=tuple(meter for meter in METERS if meter in self.limits_reached),
            spent=self.spent,
            isolation=self.isolation,
            traffic=RequestLog.merged(self.traffic),
        )
        loading = store.LoadModelCalls(self.plan.run_id)
        calls = await despite_a_crash(partial(self.actors.store.ask, loading))
        run = replace(self.run(), model_calls=calls)
        try:
            run = await _conclude(self.actors, run, receipt)
        except Problem as problem:  # its steps are stored, and the next look at it closes it
            self.unstored = replace(receipt, fault=fault or problem.fault)
            ended = run_result(replace(run, receipt=self.unstored), self._home)
            return replace(ended, report_path=None, **asdict(problem.fault))
        try:
            await despite_a_crash(partial(write_report, self.actors, run))
        except Problem as problem:  # the run is stored, and the next look at it writes the report
            return replace(run_result(run, self._home), report_path=None, **asdict(problem.fault))
        return run_result(run, self._home)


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
        self, plan: Plan, settings: Settings, walk: Callable[[ActiveRun], Awaitable[None]]
    ) -> ActiveRun:
        # A checks file expires its own runs, but not once it has been moved or deleted.
        most_kept = {"verify": settings.max_runs, "check": settings.max_runs + settings.keep_shots}
        if most := most_kept.get(plan.kind):
            # A few at a time, so that one client's low setting cannot remove everyone's runs.
            await self.expire(plan.kind, most - 1, at_most=_EXPIRED_AT_ONCE)
        hold(plan.run_id)
        plan = replace(plan, brand=brand_of(settings))
        active_run = ActiveRun(plan, self._home, self._actors, settings.max_queued_runs)
        self.in_flight[plan.run_id] = active_run
        try:
            await self._actors.store.ask(store.CreateRun(plan, settings.max_runs))
        except BaseException:
            del self.in_flight[plan.run_id]
            raise
        self._actors.renderer.wake()

        async def execute() -> None:
            try:
                await active_run.end_with(active_run.execute(walk))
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
                run = await _conclude(self._actors, run, receipt)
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

    async def expire(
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


async def _conclude(actors: Actors, run: Run, receipt: Receipt) -> Run:
    if run.plan.kind == "scan" and run.review is None:
        try:
            review = await despite_a_crash(partial(actors.renderer.ask, Judge(run)))
            run = replace(run, review=review)
        except Problem as problem:  # the evidence is worth a report even unjudged
            receipt = replace(receipt, fault=receipt.fault or problem.fault)
    run = replace(run, receipt=receipt)
    finishing = store.FinishRun(run.plan.run_id, receipt, run.review, summary(run))
    await despite_a_crash(partial(actors.store.ask, finishing))
    return run
