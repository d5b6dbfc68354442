"""Which worker serves a run, and when a worker is replaced."""

import math
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from functools import partial

import anyio

from evident.actors.process_memory import tree_memory
from evident.actors.resolver.messages import Resolve
from evident.actors.runtime.actor import Actor
from evident.actors.runtime.message import Mailbox
from evident.actors.runtime.process import in_process
from evident.evidence.errors import Unavailable
from evident.sandbox import temp_profiles

WORKERS = 2
SEATS_PER_WORKER = 2
OLDEST_SECONDS = 30 * 60
LARGEST_BYTES = 900 * 1024 * 1024
CHECK_SECONDS = 10


class BrowserPool:
    def __init__(self, resolver: Mailbox, network_name: str) -> None:
        behaviour = partial(
            in_process,
            "evident.actors.browser.worker:CHILD",
            [network_name],
            may_ask=(Resolve, resolver),
        )
        self.workers = [Actor("browser", behaviour) for _ in range(WORKERS)]
        self._seats = anyio.Semaphore(WORKERS * SEATS_PER_WORKER)
        self._seated: Counter[Actor] = Counter()
        self._queue: dict[object, Callable[[int], None]] = {}

    @asynccontextmanager
    async def seat(
        self, waiting: Callable[[int], None], longest_queue: float = math.inf
    ) -> AsyncIterator[Mailbox]:
        """Runs queue in order of arrival. `waiting` is told each place that one holds."""
        with self._queueing(waiting, longest_queue) if self._seats.value == 0 else nullcontext():
            await self._seats.acquire()
        worker = min(self.workers, key=self._reluctance)
        self._seated[worker] += 1
        try:
            yield worker
        finally:
            self._seated[worker] -= 1
            self._seats.release()

    async def recycle(self) -> None:
        """Browsers grow with use, so an idle worker that is old or large is replaced."""
        while True:
            await anyio.sleep(CHECK_SECONDS)
            await anyio.to_thread.run_sync(
                temp_profiles.sweep
            )  # a killed worker may have no successor
            for worker in self.workers:
                if worker.pid is None or self._seated[worker]:
                    continue
                size = await anyio.to_thread.run_sync(tree_memory, worker.pid)
                worn = size > LARGEST_BYTES or worker.age > OLDEST_SECONDS
                if worn and not self._seated[worker]:
                    worker.retire()

    @contextmanager
    def _queueing(self, waiting: Callable[[int], None], longest_queue: float) -> Iterator[None]:
        if len(self._queue) >= longest_queue:
            raise Unavailable(
                "queue_full",
                f"Every browser is busy and the queue has reached max_queued_runs "
                f"({longest_queue:,}); try again once `evident status` shows fewer runs, or raise "
                "the setting.",
            )
        self._queue[ticket := object()] = waiting
        try:
            waiting(len(self._queue))
            yield
        finally:
            ahead = list(self._queue).index(ticket)
            del self._queue[ticket]
            for place, tell in enumerate(list(self._queue.values())[ahead:], ahead + 1):
                tell(place)

    def _reluctance(self, worker: Actor) -> tuple[bool, int, bool]:
        return worker.state == "failed", self._seated[worker], worker.state != "running"
