"""Assigns runs to browser workers, queues them when all are busy, and replaces old workers."""

import math
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from functools import partial

import anyio

from evident.actors.process_memory import measure_tree_memory
from evident.actors.resolver.messages import Resolve
from evident.actors.runtime.actor import Actor
from evident.actors.runtime.message import Mailbox
from evident.actors.runtime.process import run_in_child_process
from evident.evidence.errors import EVIDENT, Unavailable
from evident.sandbox import temp_profiles

WORKERS = 2
SESSIONS_PER_WORKER = 2
OLDEST_SECONDS = 30 * 60
LARGEST_BYTES = 900 * 1024 * 1024
CHECK_SECONDS = 10


class BrowserPool:
    def __init__(self, resolver: Mailbox, network_name: str) -> None:
        behaviour = partial(
            run_in_child_process,
            "evident.actors.browser.worker:CHILD",
            [network_name],
            may_ask=(Resolve, resolver),
        )
        self.workers = [Actor("browser", behaviour) for _ in range(WORKERS)]
        self._slots = anyio.Semaphore(WORKERS * SESSIONS_PER_WORKER)
        self._runs_in: Counter[Actor] = Counter()
        self._queue: dict[object, Callable[[int], None]] = {}

    @asynccontextmanager
    async def reserve_worker(
        self, waiting: Callable[[int], None], longest_queue: float = math.inf
    ) -> AsyncIterator[Mailbox]:
        """Reserves a slot in a worker. Runs queue in order, and `waiting` is told each position."""
        with self._queueing(waiting, longest_queue) if self._slots.value == 0 else nullcontext():
            await self._slots.acquire()
        worker = min(self.workers, key=self._assignment_order)
        self._runs_in[worker] += 1
        try:
            yield worker
        finally:
            self._runs_in[worker] -= 1
            self._slots.release()

    async def recycle(self) -> None:
        """Replaces idle workers that are old or large, because browsers grow with use."""
        while True:
            await anyio.sleep(CHECK_SECONDS)
            # A killed worker leaves its profile behind, and may not be restarted for a while.
            await anyio.to_thread.run_sync(temp_profiles.remove_abandoned)
            for worker in self.workers:
                if worker.pid is None or self._runs_in[worker]:
                    continue
                size = await anyio.to_thread.run_sync(measure_tree_memory, worker.pid)
                is_due = size > LARGEST_BYTES or worker.age > OLDEST_SECONDS
                if is_due and not self._runs_in[worker]:
                    worker.retire()

    @contextmanager
    def _queueing(self, waiting: Callable[[int], None], longest_queue: float) -> Iterator[None]:
        if len(self._queue) >= longest_queue:
            raise Unavailable(
                "queue_full",
                "Every browser is busy and the queue has reached max_queued_runs "
                f"({longest_queue:,}).",
                f"try again once `{EVIDENT} status` shows fewer runs, or raise the setting.",
            )
        self._queue[ticket := object()] = waiting
        try:
            waiting(len(self._queue))
            yield
        finally:
            ahead = list(self._queue).index(ticket)
            del self._queue[ticket]
            for position, notify in enumerate(list(self._queue.values())[ahead:], ahead + 1):
                notify(position)

    def _assignment_order(self, worker: Actor) -> tuple[bool, int, bool]:
        return worker.state == "failed", self._runs_in[worker], worker.state != "running"
