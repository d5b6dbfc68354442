"""An actor's mailbox and its supervisor, which restarts it alone, with backoff and a limit.

This module does not know what an actor does, or which process it runs in.
"""

import logging
import os
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, cast

import anyio
from anyio.abc import TaskGroup

from evident.actors.runtime.message import Behaviour, Handler, Reply, Request
from evident.actors.runtime.status import ActorState, ActorStatus
from evident.evidence.errors import Overdue, OwnFault, Problem, first_problem

MAILBOX_SIZE = 64
AT_ONCE = 64
FIRST_BACKOFF = 0.05
MOST_RESTARTS = 6
RESTART_WINDOW = 30.0

log = logging.getLogger(__name__)


class ActorDied(OwnFault):
    def __init__(self, name: str) -> None:
        super().__init__(
            "actor_died",
            f"Evident's {name} stopped unexpectedly.",
            "run the command again, and if this repeats, see daemon.log in the data folder.",
        )


async def retry_after_crash(job: Callable[[], Awaitable[Reply]]) -> Reply:
    """Runs a job that is safe to repeat, and retries it once if an actor crashes meanwhile."""
    try:
        return await job()
    except ActorDied:
        return await job()


@dataclass(eq=False)
class _Envelope:
    request: Request[Any]
    answered: anyio.Event = field(default_factory=anyio.Event)
    work: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    value: object = None
    problem: Problem | None = None

    def answer(self, value: object = None, problem: Problem | None = None) -> None:
        if not self.answered.is_set():
            self.value, self.problem = value, problem
            self.answered.set()


class Actor:
    def __init__(self, name: str, behaviour: Behaviour) -> None:
        self.name = name
        self.state: ActorState = "not_started"
        self.restarts = 0
        self.pid: int | None = None
        self._behaviour = behaviour
        self._sender, self._mailbox = anyio.create_memory_object_stream[_Envelope](MAILBOX_SIZE)
        self._unanswered: set[_Envelope] = set()
        self._wanted = anyio.Event()
        self._scope = anyio.CancelScope()
        self._started_at = 0.0
        self._crashes: deque[float] = deque(maxlen=MOST_RESTARTS)
        self._last_problem: Problem = ActorDied(name)

    @property
    def status(self) -> ActorStatus:
        return ActorStatus(self.name, self.pid, self.state, self.restarts)

    @property
    def age(self) -> float:
        """Seconds since the actor last started."""
        return anyio.current_time() - self._started_at

    def wake(self) -> None:
        """Starts the actor ahead of its first request."""
        self._wanted.set()

    def retire(self) -> None:
        """Stops the actor cleanly. The next request starts it again."""
        self._wanted = anyio.Event() if self._wanted.is_set() else self._wanted
        self._scope.cancel()

    async def ask(self, request: Request[Reply], /) -> Reply:
        if self.state == "failed":
            raise self._last_problem
        self.wake()
        envelope = _Envelope(request)
        self._unanswered.add(envelope)
        try:
            with anyio.move_on_after(request.deadline):
                await self._sender.send(envelope)
                await envelope.answered.wait()
        finally:
            self._unanswered.discard(envelope)
            envelope.work.cancel()
        if not envelope.answered.is_set():
            raise Overdue(
                "actor_overdue",
                f"Evident's {self.name} did not answer within {request.deadline:g} s.",
                "try again.",
            )
        if envelope.problem:
            raise envelope.problem
        return cast(Reply, envelope.value)

    async def supervise(self) -> None:
        """Starts the actor when it is needed, and restarts it after each crash."""
        with self._sender, self._mailbox:
            while True:
                await self._wanted.wait()
                try:
                    await self._run()
                    self.state = "not_started"
                except Exception as error:
                    log.exception("The %s crashed", self.name)
                    await self._recover(first_problem(error) or ActorDied(self.name))

    async def _run(self) -> None:
        self.state = "starting"
        self._scope, self._started_at = anyio.CancelScope(), anyio.current_time()
        slots = anyio.Semaphore(AT_ONCE)
        try:
            with self._scope:
                async with self._behaviour() as handle, anyio.create_task_group() as work:
                    self.pid, self.state = getattr(handle, "pid", os.getpid()), "running"
                    await self._deliver(handle, work, slots)
        finally:
            self.pid = None

    async def _deliver(self, handle: Handler, work: TaskGroup, slots: anyio.Semaphore) -> None:
        async def serve(envelope: _Envelope) -> None:
            try:
                with envelope.work:
                    envelope.answer(await handle(envelope.request))
            except Problem as problem:
                envelope.answer(problem=problem)
            finally:
                envelope.answer(problem=ActorDied(self.name))
                slots.release()

        while True:
            await slots.acquire()
            envelope = await self._mailbox.receive()
            if envelope.answered.is_set() or envelope.work.cancel_called:
                slots.release()
            else:
                work.start_soon(serve, envelope)

    async def _recover(self, problem: Problem) -> None:
        """Waits before a restart, after the requests in progress have failed.

        Queued requests wait for the restart, unless the actor crashed at start-up or has reached
        the restart limit.
        """
        self._last_problem = problem
        now = anyio.current_time()
        self._crashes.append(now)
        recent = sum(now - crash < RESTART_WINDOW for crash in self._crashes)
        self.restarts += 1
        if self.state == "starting" or recent >= MOST_RESTARTS:
            for envelope in self._unanswered:
                envelope.answer(problem=problem)
        if recent < MOST_RESTARTS:
            self.state = "restarting"
            await anyio.sleep(FIRST_BACKOFF * 2 ** (recent - 1))
        else:
            # The cause may go away, as a full disk does, so a later request may try again.
            self.state = "failed"
            await anyio.sleep(RESTART_WINDOW)
            self.state, self._wanted = "not_started", anyio.Event()
