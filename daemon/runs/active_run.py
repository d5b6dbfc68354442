"""A run in progress: its budget, its clock, and the execution of its stages.

A run belongs to the daemon, so it continues after the call that started it has returned. However
it ends, it gets a receipt that gives its state.
"""

import math
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evident.actors.browser.messages import BrowserChoice
from evident.actors.resolver.messages import Unpin
from evident.actors.runtime.actor import retry_after_crash
from evident.actors.store import messages as store
from evident.actors.system import Actors
from evident.daemon.results.base import fault_fields
from evident.daemon.results.run.kinds import RunResult
from evident.daemon.runs.clock import Clock
from evident.daemon.runs.finish_run import store_receipt
from evident.daemon.runs.results import run_result
from evident.daemon.runs.run_task import RunTask, internal_error
from evident.daemon.runs.write_report import write_report
from evident.daemon.settings.schema import Settings
from evident.evidence.capture.budget import METERS, Amounts, Budget, Meter, exhausted_error
from evident.evidence.capture.isolation import Isolation
from evident.evidence.capture.request_log import RequestLog, Traffic
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import Url
from evident.evidence.errors import Fault, Overdue, Problem, first_problem, join_faults
from evident.evidence.history.site_memory import Memory
from evident.evidence.llm.page_text import ElementRef
from evident.evidence.run import Receipt, Run, now
from evident.evidence.run_plan import Plan
from evident.sandbox.grant import Grant

CANCELLED = Fault.of(
    "cancelled", "cancelled", "The run was cancelled; its finished steps are kept."
)
RunStage = Callable[["ActiveRun"], Awaitable[None]]


class SiteAccess(NamedTuple):
    """A run's site, what the run may reach, and its browser if it renders pages."""

    url: Url
    grant: Grant
    browser: BrowserChoice | None = None


class ActiveRun(RunTask):
    def __init__(
        self,
        plan: Plan,
        settings: Settings,
        command: str,
        access: SiteAccess,
        home: Path,
        actors: Actors,
    ) -> None:
        super().__init__(Run(plan=plan), home, actors)
        self.settings = settings
        self.command = command  # How the caller runs Evident, for the commands in advice.
        self.access = access
        self.budget = Budget(plan.limits)
        self.clock = Clock(plan.limits.seconds)
        self.model_waiter.clocks.append(self.clock)
        self.memory = Memory()
        self.steps: list[Step] = []  # Callers keep this list, and see each step as it is added.
        self.chosen_sections: list[ElementRef] = []  # The model chose these for its review.
        self.isolation: Isolation | None = None
        self.traffic: list[Traffic] = []
        self.limits_reached: set[Meter] = set()
        self.unstored_receipt: Receipt | None = None  # Set if the receipt could not be stored.
        self._faults: list[Fault] = []
        self._finished: Run | None = None

    @property
    def spent(self) -> Amounts:
        return replace(self.budget.lease_report.spent, seconds=round(self.clock.elapsed))

    @property
    def longest_queue(self) -> float:
        """The longest browser queue that this run may join. It is unlimited once it has begun."""
        return math.inf if self.steps or self.isolation else self.settings.max_queued_runs

    @contextmanager
    def time_limit(self) -> Iterator[None]:
        """Counts the block against the run's seconds, and raises if they run out."""
        with self.clock.running() as scope:
            yield
        if scope.cancelled_caught:
            self.limits_reached.add("seconds")
            raise Overdue("seconds_exhausted", exhausted_error("seconds").detail)

    def mark_incomplete(self, fault: Fault, *, first: bool = False) -> None:
        """Records a fault without stopping the run. The first fault decides the run's state."""
        self._faults.insert(0 if first else len(self._faults), fault.with_command(self.command))

    async def record_step(self, step: Step, pictures: tuple[bytes, ...] = ()) -> Step:
        """Charges a step to the budget, stores it, and returns it with its pictures' file names."""
        self.budget.spend("steps")
        step = replace(step, fault=step.fault and step.fault.with_command(self.command))
        self.steps.append(await self.put(step, pictures=pictures))
        return self.steps[-1]

    async def execute(self, stages: RunStage, final_stages: Sequence[RunStage]) -> RunResult:
        """Runs `stages`, and then `final_stages` even if those failed or were cancelled."""
        await self._attempt(stages)
        self.report_progress("Writing the report")
        try:
            for stage in final_stages:
                await stage(self)
        except Problem as problem:
            # The steps are stored. The next call that loads the run does what is left to do.
            if not self._finished:
                receipt = self._build_receipt()
                self.unstored_receipt = replace(receipt, fault=receipt.fault or problem.fault)
            self.stored = self._finished or replace(self.stored, receipt=self.unstored_receipt)
            failure = fault_fields(problem.fault.with_command(self.command))
            return replace(run_result(self.stored, self._home), report_path=None, **failure)
        assert self._finished
        self.stored = self._finished
        return run_result(self.stored, self._home)

    async def finish(self) -> None:
        """Stores the receipt, which ends the run."""
        receipt, request = self._build_receipt(), store.LoadModelCalls(self.plan.run_id)
        calls = await retry_after_crash(partial(self.actors.store.ask, request))
        run = replace(self.stored, model_calls=calls)
        self._finished = await store_receipt(self.actors, run, receipt)

    async def write_report(self) -> None:
        assert self._finished
        await retry_after_crash(partial(write_report, self.actors, self._finished))

    async def _attempt(self, stages: RunStage) -> None:
        """Runs the stages, and records a failure or a cancellation as the run's fault."""
        try:
            with self.scope:
                await stages(self)
        except Exception as error:
            problem = first_problem(error) or internal_error(error)
            if problem.state == "unavailable" and not self.steps:  # The run never began.
                await self.actors.store.ask(store.DeleteRun(self.plan.run_id))
                raise problem from None
            return self.mark_incomplete(problem.fault, first=True)
        finally:
            with suppress(Problem):
                await self.actors.resolver.ask(Unpin(self.plan.run_id))
        if self.scope.cancelled_caught:
            return self.mark_incomplete(CANCELLED, first=True)
        # Using up its pages or steps is a normal end. Reaching these limits loses evidence.
        for meter in ("requests", "body_bytes", "image_bytes"):
            if meter in self.limits_reached:
                return self.mark_incomplete(exhausted_error(meter).fault)

    def _build_receipt(self) -> Receipt:
        return Receipt(
            fault=join_faults(self._faults) if self._faults else None,
            finished_at=now(),
            limits_reached=tuple(meter for meter in METERS if meter in self.limits_reached),
            spent=self.spent,
            isolation=self.isolation,
            traffic=RequestLog.merge(self.traffic),
        )


# The stages that end a run, even if it failed or was cancelled.
FINAL_STAGES: tuple[RunStage, ...] = (ActiveRun.finish, ActiveRun.write_report)
