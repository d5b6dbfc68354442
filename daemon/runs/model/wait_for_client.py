"""Tracks which client can serve a run's model calls, and makes the run wait while none can.

A client's model is reachable only during one of that client's tool calls, and a run can outlast
several of those.
"""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

import anyio

from evident.actors.planner.messages import ClientModel
from evident.actors.runtime.notifier import Notifier
from evident.daemon.runs.clock import Clock
from evident.evidence.errors import Exhausted

_LONGEST_WAIT_SECONDS = 15 * 60
_GRACE_SECONDS = 5  # An agent may be between two tool calls.


class ModelWaiter:
    def __init__(self) -> None:
        self.clocks: list[Clock] = []  # These are stopped while the run waits.
        self._clients: list[ClientModel] = []
        self._calls_in_progress: Counter[ClientModel] = Counter()
        self._empty_since = anyio.current_time()
        self._wait_seconds: float = _LONGEST_WAIT_SECONDS
        self._changed = Notifier()

    @asynccontextmanager
    async def offer_model(self, client: ClientModel) -> AsyncIterator[None]:
        """Offers a client's model to the run. On exit, it waits for the calls already sent."""
        self._clients.append(client)
        self._wait_seconds = _LONGEST_WAIT_SECONDS
        self._changed.announce()
        try:
            yield
        finally:
            self._clients.remove(client)
            self._empty_since = anyio.current_time()
        while self._calls_in_progress[client]:
            await self._changed.wait()
        self._empty_since = anyio.current_time()

    def shorten_wait(self) -> None:
        """Shortens the wait to a few seconds, because no client with a model is likely to come."""
        self._wait_seconds = _GRACE_SECONDS
        self._changed.announce()

    @asynccontextmanager
    async def use_model(self) -> AsyncIterator[ClientModel]:
        """Yields the model of the client that connected last, and waits for one if necessary."""
        if not self._clients:
            await self._wait_for_client()
        self._calls_in_progress[client := self._clients[-1]] += 1
        try:
            yield client
        finally:
            self._calls_in_progress[client] -= 1
            self._changed.announce()

    async def _wait_for_client(self) -> None:
        with ExitStack() as waiting:
            for clock in self.clocks:
                waiting.enter_context(clock.stopped())
            while not self._clients:
                left = self._empty_since + self._wait_seconds - anyio.current_time()
                if left <= 0 and not self._calls_in_progress.total():
                    raise Exhausted(
                        "model_gone",
                        "The client that has the model did not call evident_finish in time.",
                    )
                with anyio.move_on_after(left if left > 0 else None):
                    await self._changed.wait()
