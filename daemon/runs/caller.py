"""What every tool is given: the caller that it serves, and the daemon that it runs in."""

from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import anyio
from anyio.streams.memory import MemoryObjectSendStream

from evident.actors.system import Actors
from evident.daemon.ipc.protocol import Greeting, Progress
from evident.daemon.results.run.kinds import RunResult
from evident.daemon.runs.model.client_models import ClientModels
from evident.daemon.runs.model.consent import ModelConsent
from evident.daemon.runs.registry import Runs
from evident.daemon.runs.run_task import RunTask
from evident.daemon.settings.schema import Settings
from evident.evidence.errors import Cancelled

Value = TypeVar("Value")
# A call whose front end supplies the model cannot return until that model has answered the requests
# already sent to it. So it stops waiting after this share of its time.
_WAIT_SHARE_WITH_CLIENT_MODEL = 0.7


@dataclass
class Daemon:
    home: Path
    build: str
    actors: Actors
    runs: Runs
    client_models: ClientModels
    owns_home: Callable[[], bool]
    calls: int = 0
    draining: bool = False
    stopping: bool = False
    started: float = field(default_factory=anyio.current_time)
    last_busy: float = field(default_factory=anyio.current_time)

    def drain(self) -> None:
        """Prepares to exit after an upgrade. No run waits for a front end's model to return."""
        self.draining = True
        for task in self.runs.in_progress.values():
            task.model_waiter.shorten_wait()

    def should_exit(self, idle_seconds: float) -> bool:
        if self.stopping or not self.owns_home():
            return True
        if self.calls or self.runs.in_progress:
            self.last_busy = anyio.current_time()
            return False
        return self.draining or anyio.current_time() - self.last_busy > idle_seconds


@dataclass
class Caller:
    """One call from a front end."""

    daemon: Daemon
    greeting: Greeting
    settings: Settings
    wait: float | None  # How many seconds the front end can wait for a result.
    outbox: MemoryObjectSendStream[Progress]
    connection: int
    following: RunTask | None = None
    began: float = field(default_factory=anyio.current_time)
    waiting: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    cancellation: anyio.CancelScope = field(default_factory=anyio.CancelScope)

    @property
    def actors(self) -> Actors:
        return self.daemon.actors

    def send_progress(self, progress: Progress) -> None:
        with suppress(anyio.WouldBlock):  # A front end that does not read must not stall a run.
            self.outbox.send_nowait(progress)

    def report_progress(self, message: str) -> None:
        self.send_progress(Progress(message=message))

    async def unless_cancelled(self, work: Awaitable[Value]) -> Value:
        with self.cancellation:
            return await work
        raise Cancelled("cancelled", "The call was cancelled.")

    def cancel(self) -> None:
        """Cancels the call, and the run that it is waiting for."""
        self.cancellation.cancel()
        if self.following:
            self.following.cancel()

    def stop_waiting(self) -> None:
        """Stops waiting for the run, which continues."""
        self.waiting.cancel()

    @property
    def model_consent(self) -> ModelConsent:
        return ModelConsent(self.settings, self.greeting, self.connection)

    async def follow(self, task: RunTask) -> RunResult:
        """Waits for the task's result, or returns its progress if the call can wait no longer."""
        self.following = task
        if self.cancellation.cancel_called:
            task.cancel()
        if not (client_model := self.model_consent.client_model):
            task.model_waiter.shorten_wait()
        has_stopped, self.waiting = self.waiting.cancel_called, anyio.CancelScope()
        if has_stopped:
            self.stop_waiting()
        elif self.wait is not None:
            share = (
                _WAIT_SHARE_WITH_CLIENT_MODEL
                if client_model and task.route in ("hermes", "sampling")
                else 1
            )
            self.waiting.deadline = self.began + self.wait * share
        task.listeners.append(self.send_progress)
        try:
            async with (
                task.model_waiter.offer_model(client_model) if client_model else nullcontext()
            ):
                with self.waiting:
                    return await task.result()
            return task.result_so_far()
        finally:
            task.listeners.remove(self.send_progress)
