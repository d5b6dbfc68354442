"""Tracks which runs are in use, so that one client does not delete what another still needs.

A call holds each run that it reads or starts. Its holds last until the call and the runs that it
started have ended. A command that makes several calls can open a batch, whose calls share theirs.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_held: ContextVar[set[str]] = ContextVar("held")


def hold(run_id: str) -> None:
    """Keeps a run from being deleted while the current call is served."""
    _held.get().add(run_id)


class RunsInUse:
    def __init__(self) -> None:
        self.batches: dict[str, set[str]] = {}
        self._open: dict[object, set[str]] = {}

    def __contains__(self, run_id: str) -> bool:
        return any(run_id in held for held in (*self._open.values(), *self.batches.values()))

    @contextmanager
    def for_call(self, batch: str | None) -> Iterator[None]:
        """Collects the holds of one call, which go to its batch if that is open."""
        token = _held.set(self.batches.get(batch or "", set()))
        self.extend(call := object())
        try:
            yield
        finally:
            self.release(call)
            _held.reset(token)

    @contextmanager
    def for_batch(self, batch: str) -> Iterator[None]:
        self.batches[batch] = set()
        try:
            yield
        finally:
            self.batches.pop(batch, None)

    def extend(self, owner: object) -> None:
        """Keeps the current call's holds until `owner` is released, even if the call ends first."""
        self._open[owner] = _held.get()

    def release(self, owner: object) -> None:
        del self._open[owner]
