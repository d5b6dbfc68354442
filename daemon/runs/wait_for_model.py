"""Which front end is there to lend a run its model. Between its calls, the run waits."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

import anyio

from evident.actors.planner.messages import ClientModel
from evident.actors.runtime.notifier import Notifier
from evident.daemon.runs.clock import Clock
from evident.evidence.errors import Exhausted

PATIENCE_SECONDS = 15 * 60
_GRACE_SECONDS = 5  # an agent may be just between two calls


class ModelWaiter:
    def __init__(self) -> None:
        self.clocks: list[Clock] = []  # stopped while the run waits
        self._hosts: list[ClientModel] = []
        self._serving: Counter[ClientModel] = Counter()
        self._empty_since = anyio.current_time()
        self._patience: float = PATIENCE_SECONDS
        self._news = Notifier()

    @asynccontextmanager
    async def attending(self, host: ClientModel) -> AsyncIterator[None]:
        """Leaving waits for the questions that this host has already been sent."""
        self._hosts.append(host)
        self._patience = PATIENCE_SECONDS
        self._news.announce()
        try:
            yield
        finally:
            self._hosts.remove(host)
            self._empty_since = anyio.current_time()
        while self._serving[host]:
            await self._news.wait()
        self._empty_since = anyio.current_time()

    def expect_nobody(self) -> None:
        """Someone is waiting for the run who has no model to lend it."""
        self._patience = _GRACE_SECONDS
        self._news.announce()

    @asynccontextmanager
    async def host(self) -> AsyncIterator[ClientModel]:
        if not self._hosts:
            await self._wait_for_one()
        self._serving[host := self._hosts[-1]] += 1
        try:
            yield host
        finally:
            self._serving[host] -= 1
            self._news.announce()

    async def _wait_for_one(self) -> None:
        with ExitStack() as waiting:
            for clock in self.clocks:
                waiting.enter_context(clock.stopped())
            while not self._hosts:
                left = self._empty_since + self._patience - anyio.current_time()
                if left <= 0 and not self._serving.total():
                    raise Exhausted(
                        "model_gone",
                        "The front end that has the model did not come back with evident_finish.",
                    )
                with anyio.move_on_after(left if left > 0 else None):
                    await self._news.wait()
