"""Runs in flight. A run belongs to the daemon: it outlives its call, and always ends labelled."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import anyio
from anyio.abc import TaskGroup
from msgspec.structs import asdict, replace

from actors.renderer.messages import Judge, Render
from actors.resolver.messages import Unpin
from actors.store import messages as store
from actors.store.layout import report_name
from actors.system import Actors
from daemon.protocol import Progress
from daemon.results import RunResult, run_result
from evidence.budget import METERS, Account, Amounts, Budget, Lease, Meter, exhaustion
from evidence.ledger import Ledger, Traffic
from evidence.problem import Fault, Overdue, OwnFault, Problem, first_problem
from evidence.run import Isolation, Plan, Receipt, Run, now
from evidence.step import Step
from evidence.summary import summary
from evidence.survey import Survey

CANCELLED = Fault("cancelled", "cancelled", "The run was cancelled; its finished steps are kept.")
INTERRUPTED = Fault(
    "incomplete",
    "interrupted",
    "The daemon stopped during this run; its finished steps are kept, and a new run gets the rest.",
)


def internal_error(error: Exception) -> OwnFault:
    logging.getLogger(__name__).error("A workflow failed", exc_info=error)
    return OwnFault(
        "internal_error",
        f"Evident hit a bug ({type(error).__name__}); daemon.log in the data folder has the "
        f"details.",
    )


class Flight:
    def __init__(self, plan: Plan, home: Path, actors: Actors) -> None:
        self.plan = plan
        self.actors = actors
        self.budget = Budget(plan.limits)
        self.steps: list[Step] = []
        self.survey: Survey | None = None
        self.isolation: Isolation | None = None
        self.traffic: list[Traffic] = []
        self.limits_reached: set[Meter] = set()
        self.stage = "Starting"
        self.listeners: list[Callable[[Progress], None]] = []
        self._home = home
        self._scope = anyio.CancelScope()
        self._clock_started: float | None = None
        self._was_cancelled = False
        self._landed = anyio.Event()
        self._outcome: RunResult | Problem | None = None

    @property
    def spent(self) -> Amounts:
        elapsed = 0 if self._clock_started is None else anyio.current_time() - self._clock_started
        return replace(self.budget.account.spent, seconds=round(elapsed))

    def say(self, stage: str) -> None:
        self.stage = stage
        for listener in self.listeners:
            listener(Progress(message=stage, run_id=self.plan.run_id))

    def start_clock(self) -> None:
        """Time spent queueing is not the run's."""
        self._clock_started = anyio.current_time()
        self._scope.deadline = self._clock_started + self.plan.limits.seconds

    def cancel(self) -> None:
        self._was_cancelled |= not self._scope.cancel_called
        self._scope.cancel()

    def charge(self, lease: Lease, account: Account) -> None:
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
        return Run(plan=self.plan, steps=tuple(self.steps), survey=self.survey)

    def so_far(self) -> RunResult:
        return run_result(self.run(), self._home, stage=self.stage)

    async def result(self) -> RunResult:
        await self._landed.wait()
        if isinstance(self._outcome, RunResult):
            return self._outcome
        raise self._outcome or OwnFault("daemon_stopped", "The daemon stopped; run it again.")

    async def fly(self, walk: Callable[["Flight"], Awaitable[None]]) -> None:
        try:
            self._outcome = await self._land(await self._attempt(walk))
        except Exception as error:
            self._outcome = first_problem(error) or internal_error(error)
        finally:
            self._landed.set()

    async def _attempt(self, walk: Callable[["Flight"], Awaitable[None]]) -> Fault | None:
        try:
            with self._scope:
                await walk(self)
        except Exception as error:
            problem = first_problem(error) or internal_error(error)
            if problem.state == "unavailable" and not self.steps:  # it never began
                await self.actors.store.ask(store.DeleteRun(self.plan.run_id))
                raise problem from None
            return problem.fault
        finally:
            with suppress(Problem):
                await self.actors.resolver.ask(Unpin(self.plan.run_id))
        if self._scope.cancelled_caught and self._was_cancelled:
            return CANCELLED
        if self._scope.cancelled_caught:
            self.limits_reached.add("seconds")
            return Overdue("seconds_exhausted", exhaustion("seconds").detail).fault
        # Pages and steps end a run in the normal way. Any other meter cost it some evidence.
        short = (m for m in METERS if m in self.limits_reached and m not in ("pages", "steps"))
        return next((exhaustion(meter).fault for meter in short), None)

    async def _land(self, fault: Fault | None) -> RunResult:
        self.say("Writing the report")
        receipt = Receipt(
            fault=fault,
            finished_at=now(),
            limits_reached=tuple(meter for meter in METERS if meter in self.limits_reached),
            spent=self.spent,
            isolation=self.isolation,
            traffic=Ledger.merged(self.traffic),
        )
        run = await _conclude(self.actors, self.run(), receipt)
        try:
            await _write_report(self.actors, run)
        except Problem as problem:  # the run is stored, and the next look at it writes the report
            return replace(run_result(run, self._home), report_path=None, **asdict(problem.fault))
        return run_result(run, self._home)


class Flights:
    def __init__(self, home: Path, actors: Actors, tasks: TaskGroup) -> None:
        self.in_flight: dict[str, Flight] = {}
        self._home = home
        self._actors = actors
        self._tasks = tasks
        self._mending = anyio.Lock()

    async def launch(
        self, plan: Plan, max_runs: int, walk: Callable[[Flight], Awaitable[None]]
    ) -> Flight:
        flight = self.in_flight[plan.run_id] = Flight(plan, self._home, self._actors)
        try:
            await self._actors.store.ask(store.CreateRun(plan, max_runs))
        except BaseException:
            del self.in_flight[plan.run_id]
            raise
        self._actors.renderer.wake()

        async def fly() -> None:
            try:
                await flight.fly(walk)
            finally:
                del self.in_flight[plan.run_id]

        self._tasks.start_soon(fly)
        return flight

    async def load(self, run_id: str) -> Run:
        """The run as it stands. One that a crash left open is closed here, with a report."""
        run_id = (await self._actors.store.ask(store.FindRun(run_id))).run_id
        if flight := self.in_flight.get(run_id):
            return flight.run()
        async with self._mending:
            run = await self._actors.store.ask(store.LoadRun(run_id))
            if run.receipt is None:
                run = await _conclude(
                    self._actors, run, Receipt(fault=INTERRUPTED, finished_at=now())
                )
            if not await self._actors.store.ask(store.HasReport(run_id, report_name(run))):
                await _write_report(self._actors, run)
        return run

    async def cancel_all(self) -> None:
        for flight in (flights := list(self.in_flight.values())):
            flight.cancel()
        for flight in flights:
            with suppress(Problem):
                await flight.result()


async def _conclude(actors: Actors, run: Run, receipt: Receipt) -> Run:
    if run.plan.kind == "scan" and run.review is None:
        try:
            run = replace(run, review=await actors.renderer.ask(Judge(run)))
        except Problem as problem:  # the evidence is worth a report even unjudged
            receipt = replace(receipt, fault=receipt.fault or problem.fault)
    run = replace(run, receipt=receipt)
    await actors.store.ask(store.FinishRun(run.plan.run_id, receipt, run.review, summary(run)))
    return run


async def _write_report(actors: Actors, run: Run) -> None:
    names = tuple(image.path for step in run.steps for image in step.images)
    pictures = await actors.store.ask(store.LoadPictures(run.plan.run_id, names))
    html = await actors.renderer.ask(Render(run, pictures))
    await actors.store.ask(store.SaveReport(run.plan.run_id, report_name(run), html))
