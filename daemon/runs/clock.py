"""A time limit that can be paused, so that waiting for a browser or a model does not count."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import anyio


class Clock:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._counted = 0.0
        self._since: float | None = None
        self._pauses = 0
        self._scope: anyio.CancelScope | None = None

    @property
    def elapsed(self) -> float:
        return self._counted + (0 if self._since is None else anyio.current_time() - self._since)

    @contextmanager
    def running(self) -> Iterator[anyio.CancelScope]:
        """Yields a scope that is cancelled when time is up. A later use gets what is left."""
        try:
            with anyio.CancelScope() as self._scope:
                self._update_deadline()
                yield self._scope
        finally:
            self._scope = None
            self._update_deadline()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Pauses the clock. Pauses may overlap."""
        self._pauses += 1
        self._update_deadline()
        try:
            yield
        finally:
            self._pauses -= 1
            self._update_deadline()

    def _update_deadline(self) -> None:
        now, is_running = anyio.current_time(), self._scope and not self._pauses
        self._counted, self._since = self.elapsed, now if is_running else None
        if self._scope:
            self._scope.deadline = now + self._seconds - self._counted if is_running else math.inf
