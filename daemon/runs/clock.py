"""A time limit that counts only the seconds which are the run's own."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import anyio


class Clock:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._counted = 0.0
        self._since: float | None = None
        self._stops = 0
        self._scope: anyio.CancelScope | None = None

    @property
    def elapsed(self) -> float:
        return self._counted + (0 if self._since is None else anyio.current_time() - self._since)

    @contextmanager
    def running(self) -> Iterator[anyio.CancelScope]:
        """The scope is cancelled when the time is up. A later stint has what this one left."""
        try:
            with anyio.CancelScope() as self._scope:
                self._set()
                yield self._scope
        finally:
            self._scope = None
            self._set()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        self._stops += 1
        self._set()
        try:
            yield
        finally:
            self._stops -= 1
            self._set()

    def _set(self) -> None:
        now, runs = anyio.current_time(), self._scope and not self._stops
        self._counted, self._since = self.elapsed, now if runs else None
        if self._scope:
            self._scope.deadline = now + self._seconds - self._counted if runs else math.inf
