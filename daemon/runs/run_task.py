"""A task that works on one run. The daemon owns it, and calls can wait for it or cancel it."""

import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import anyio
from msgspec import Struct

from evident.actors.runtime.actor import retry_after_crash
from evident.actors.store.messages import PutPart
from evident.actors.system import Actors
from evident.daemon.ipc.protocol import Progress
from evident.daemon.results.run.kinds import RunResult
from evident.daemon.runs.model.wait_for_client import ModelWaiter
from evident.daemon.runs.results import run_result
from evident.evidence.errors import OwnFault, Problem, first_problem
from evident.evidence.run import PARTS, Run

_Record = TypeVar("_Record", bound=Struct)


def internal_error(error: Exception) -> OwnFault:
    """Logs an unexpected exception, and returns the problem to report for it."""
    logging.getLogger(__name__).error("A tool failed", exc_info=error)
    return OwnFault(
        "internal_error",
        f"Evident hit a bug ({type(error).__name__}).",
        "daemon.log in the data folder has the details.",
    )


class RunTask:
    """Either a run in progress (`ActiveRun`), or work that adds a part to a finished run."""

    def __init__(self, run: Run, home: Path, actors: Actors) -> None:
        self.plan = run.plan
        self.route = run.plan.route
        self.actors = actors
        self.model_waiter = ModelWaiter()
        self.stage = "Starting"
        self.listeners: list[Callable[[Progress], None]] = []
        self.scope = anyio.CancelScope()  # This surrounds the work that may be cancelled.
        self.stored = run  # The run with every part that has been put so far.
        self._home = home
        self._putting = defaultdict[str, anyio.Lock](partial(anyio.Lock, fast_acquire=True))
        self._ended = anyio.Event()
        self._outcome: RunResult | Problem | None = None

    def report_progress(self, stage: str) -> None:
        self.stage = stage
        for listener in self.listeners:
            listener(Progress(message=stage, run_id=self.plan.run_id))

    def cancel(self) -> None:
        self.scope.cancel()

    async def put(
        self,
        record: _Record,
        *,
        name: str | None = None,
        pictures: Sequence[bytes] | Mapping[str, bytes] = (),
        stage: str | None = None,
    ) -> _Record:
        """Stores a part of the run, assigns it, and returns it as it is stored.

        The record's type selects the part, so `name` is needed only for the second of two parts
        with the same type. Cancelling the run does not interrupt the write.
        """
        part = PARTS[name] if name else PARTS.find_for(record)
        with anyio.CancelScope(shield=True):
            async with self._putting[part.name]:  # Two items must not get the same number.
                number = PARTS.next_number(self.stored, part)
                request = PutPart(self.plan.run_id, part.name, record, number, pictures, stage)
                save = partial(self.actors.store.ask, request)
                # An item of a numbered part cannot be stored twice, so it is not retried.
                stored: _Record = await (save() if part.is_numbered else retry_after_crash(save))
                self.stored = PARTS.add_record(self.stored, part, stored)
        return stored

    def result_so_far(self) -> RunResult:
        return run_result(self.stored, self._home, stage=self.stage)

    async def result(self) -> RunResult:
        """Waits for the task to end, and returns its result or raises its problem."""
        await self._ended.wait()
        if isinstance(self._outcome, RunResult):
            return self._outcome
        raise self._outcome or OwnFault("daemon_stopped", "The daemon stopped.", "run it again.")

    async def complete_with(self, outcome: Awaitable[RunResult]) -> None:
        """Awaits the task's work, and gives its result or its error to everyone who waits."""
        try:
            self._outcome = await outcome
        except Exception as error:
            self._outcome = first_problem(error) or internal_error(error)
        finally:
            self._ended.set()
