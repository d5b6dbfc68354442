"""Which worker serves a run, and when a worker is replaced."""

from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

import anyio

from actors.actor import Actor
from actors.memory import tree_memory
from actors.message import Address
from actors.process import in_process
from actors.resolver.messages import Resolve

WORKERS = 2
SEATS_PER_WORKER = 2
OLDEST_SECONDS = 30 * 60
LARGEST_BYTES = 900 * 1024 * 1024
CHECK_SECONDS = 10


class BrowserPool:
    def __init__(self, resolver: Address, network_name: str) -> None:
        behaviour = partial(
            in_process, "actors.browser.worker:CHILD", [network_name], may_ask=(Resolve, resolver)
        )
        self.workers = [Actor("browser", behaviour) for _ in range(WORKERS)]
        self._seats = anyio.Semaphore(WORKERS * SEATS_PER_WORKER)
        self._seated: Counter[Actor] = Counter()

    @asynccontextmanager
    async def seat(self, waiting: Callable[[int], None]) -> AsyncIterator[Address]:
        """Runs queue in order of arrival. `waiting` is told the place of one that has to."""
        if self._seats.value == 0:
            waiting(self._seats.statistics().tasks_waiting + 1)
        async with self._seats:
            worker = min(self.workers, key=self._reluctance)
            self._seated[worker] += 1
            try:
                yield worker
            finally:
                self._seated[worker] -= 1

    async def recycle(self) -> None:
        """Browsers grow with use, so an idle worker that is old or large is replaced."""
        while True:
            await anyio.sleep(CHECK_SECONDS)
            for worker in self.workers:
                if worker.pid is None or self._seated[worker]:
                    continue
                size = await anyio.to_thread.run_sync(tree_memory, worker.pid)
                worn = size > LARGEST_BYTES or worker.age > OLDEST_SECONDS
                if worn and not self._seated[worker]:
                    worker.retire()

    def _reluctance(self, worker: Actor) -> tuple[bool, int, bool]:
        return worker.state == "failed", self._seated[worker], worker.state != "running"
