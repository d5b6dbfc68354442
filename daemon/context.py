"""What a workflow is given: the daemon it runs in, and the caller it serves."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import anyio

from actors.system import Actors
from daemon.flights import Flight, Flights
from daemon.protocol import Greeting, Progress
from daemon.results import RunResult
from daemon.settings import Settings


@dataclass
class Daemon:
    home: Path
    build: str
    actors: Actors
    flights: Flights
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
    tell: Callable[[Progress], None]
    following: Flight | None = None
    has_cancelled: bool = False

    @property
    def actors(self) -> Actors:
        return self.daemon.actors

    def cancel(self) -> None:
        self.has_cancelled = True
        if self.following:
            self.following.cancel()

    async def follow(self, flight: Flight) -> RunResult:
        """Its result, or word that it is still running once the front end can wait no longer."""
        self.following = flight
        if self.has_cancelled:
            flight.cancel()
        flight.listeners.append(self.tell)
        try:
            with anyio.move_on_after(self.wait):
                return await flight.result()
            return flight.so_far()
        finally:
            flight.listeners.remove(self.tell)
