"""Decides how many model calls are in progress at once, for one run and for one endpoint."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from weakref import WeakValueDictionary

import anyio

from evident.actors.planner.messages import ClientModel, Endpoint

# MCP clients limit the rate of sampling, and some ask their user about each request.
_MOST_SAMPLED_AT_ONCE = 2
# All runs of the daemon share these. An entry exists only while a call is using it.
_ENDPOINT_SLOTS: WeakValueDictionary[tuple[Endpoint, int], anyio.Semaphore] = WeakValueDictionary()


class ModelQueue:
    """One run's queue for its model."""

    def __init__(self, route: Endpoint | ClientModel, concurrency: int) -> None:
        self._concurrency = concurrency
        most = min(concurrency, _MOST_SAMPLED_AT_ONCE) if route.kind == "sampling" else concurrency
        self._slots = anyio.CapacityLimiter(most)
        # Ordinary calls pass through here first, so an urgent call never has many ahead of it.
        self._ordinary_slots = anyio.CapacityLimiter(most)

    @asynccontextmanager
    async def slot(self, route: Endpoint | ClientModel, *, urgent: bool) -> AsyncIterator[None]:
        """Waits until both the run and the endpoint have room for another call."""
        async with (
            nullcontext() if urgent else self._ordinary_slots,
            self._slots,
            self._endpoint_slots(route) if isinstance(route, Endpoint) else nullcontext(),
        ):
            yield

    def slow_down(self) -> None:
        """Sends the rest of the run's calls one at a time."""
        self._slots.total_tokens = self._ordinary_slots.total_tokens = 1

    def _endpoint_slots(self, endpoint: Endpoint) -> anyio.Semaphore:
        key = endpoint, self._concurrency
        return _ENDPOINT_SLOTS.setdefault(key, anyio.Semaphore(self._concurrency))
