"""What a workflow is given: the daemon it runs in, and the caller it serves."""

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
from evident.daemon.runs.client_models import ClientModels
from evident.daemon.runs.model_consent import ModelConsent
from evident.daemon.runs.registry import Runs
from evident.daemon.runs.run_task import RunTask
from evident.daemon.settings.schema import Settings
from evident.evidence.errors import Cancelled

Value = TypeVar("Value")
# A call sees out the model calls that it is serving, so it stops taking more in good time.
_WHILE_LENDING = 0.7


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
        """No front end of this build is coming back, so no run should wait for one."""
        self.draining = True
        for work in self.runs.at_work.values():
            work.attendance.expect_nobody()

    def should_leave(self, idle_seconds: float) -> bool:
        if self.stopping or not self.owns_home():
            return True
        if self.calls or self.runs.at_work:
            self.last_busy = anyio.current_time()
            return False
        return self.draining or anyio.current_time() - self.last_busy > idle_seconds


@dataclass
class Caller:
    daemon: Daemon
    greeting: Greeting
    settings: Settings
    wait: float | None
    outbox: MemoryObjectSendStream[Progress]
    connection: int
    following: RunTask | None = None
    began: float = field(default_factory=anyio.current_time)
    patience: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    cancellation: anyio.CancelScope = field(default_factory=anyio.CancelScope)

    @property
    def actors(self) -> Actors:
        return self.daemon.actors

    def tell(self, progress: Progress) -> None:
        with suppress(anyio.WouldBlock):  # a front end that does not read must not stall its run
            self.outbox.send_nowait(progress)

    def say(self, message: str) -> None:
        self.tell(Progress(message=message))

    async def unless_cancelled(self, work: Awaitable[Value]) -> Value:
        with self.cancellation:
            return await work
        raise Cancelled("cancelled", "The call was cancelled.")

    def cancel(self) -> None:
        self.cancellation.cancel()
        if self.following:
            self.following.cancel()

    def leave(self) -> None:
        self.patience.cancel()

    @property
    def model_consent(self) -> ModelConsent:
        return ModelConsent(self.settings, self.greeting, self.connection)

    async def follow(self, work: RunTask) -> RunResult:
        """Its result, or word that it is still running once the front end can wait no longer."""
        self.following = work
        if self.cancellation.cancel_called:
            work.cancel()
        if not (host := self.model_consent.client_model):
            work.attendance.expect_nobody()
        has_left, self.patience = self.patience.cancel_called, anyio.CancelScope()
        if has_left:
            self.leave()
        elif self.wait is not None:
            share = _WHILE_LENDING if host and work.route in ("hermes", "sampling") else 1
            self.patience.deadline = self.began + self.wait * share
        work.listeners.append(self.tell)
        try:
            async with work.attendance.attending(host) if host else nullcontext():
                with self.patience:
                    return await work.result()
            return work.so_far()
        finally:
            work.listeners.remove(self.tell)
