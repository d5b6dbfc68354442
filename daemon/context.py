"""What a workflow is given: the daemon it runs in, and the caller it serves."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import anyio
from anyio.streams.memory import MemoryObjectSendStream

from actors.system import Actors
from daemon.flights import Flight, Flights
from daemon.hosts import Hosts
from daemon.protocol import Greeting, Progress
from daemon.results import RunResult
from daemon.settings import Settings
from evidence.problem import Cancelled

Value = TypeVar("Value")


@dataclass
class Daemon:
    home: Path
    build: str
    actors: Actors
    flights: Flights
    hosts: Hosts
    owns_home: Callable[[], bool]
    calls: int = 0
    draining: bool = False
    stopping: bool = False
    started: float = field(default_factory=anyio.current_time)
    last_busy: float = field(default_factory=anyio.current_time)

    def should_leave(self, idle_seconds: float) -> bool:
        if self.stopping or not self.owns_home():
            return True
        if self.calls or self.flights.in_flight:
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
    following: Flight | None = None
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

    async def follow(self, flight: Flight) -> RunResult:
        """Its result, or word that it is still running once the front end can wait no longer."""
        self.following = flight
        if self.cancellation.cancel_called:
            flight.cancel()
        flight.listeners.append(self.tell)
        try:
            with anyio.move_on_after(self.wait):
                return await flight.result()
            return flight.so_far()
        finally:
            flight.listeners.remove(self.tell)
