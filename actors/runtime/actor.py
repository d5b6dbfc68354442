"""A mailbox and its supervisor: one-for-one restarts, with backoff and a limit.

This module knows nothing of what an actor does, or of the process it does it in.
"""

import logging
import os
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Literal, cast

import anyio
from anyio.abc import TaskGroup
from msgspec import Struct

from evident.actors.runtime.message import Behaviour, Handler, Reply, Request
from evident.evidence.errors import Overdue, OwnFault, Problem, first_problem

MAILBOX_SIZE = 64
AT_ONCE = 64
FIRST_BACKOFF = 0.05
MOST_RESTARTS = 6
RESTART_WINDOW = 30.0

ActorState = Literal["not_started", "starting", "running", "restarting", "failed"]
log = logging.getLogger(__name__)


class ActorDied(OwnFault):
    def __init__(self, name: str) -> None:
        super().__init__(
            "actor_died",
            f"Evident's {name} stopped unexpectedly; run the command again, and if this repeats, "
            "see daemon.log in the data folder.",
        )


async def despite_a_crash(job: Callable[[], Awaitable[Reply]]) -> Reply:
    """For what is safe to repeat: if an actor dies under it, its next life gets one try."""
    try:
        return await job()
    except ActorDied:
        return await job()


class ActorStatus(Struct, frozen=True):
    name: str
    pid: int | None
    state: ActorState
    restarts: int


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
        self._post, self._mailbox = anyio.create_memory_object_stream[_Envelope](MAILBOX_SIZE)
        self._unanswered: set[_Envelope] = set()
        self._wanted = anyio.Event()
        self._life = anyio.CancelScope()
        self._born = 0.0
        self._crashes: deque[float] = deque(maxlen=MOST_RESTARTS)
        self._last_problem: Problem = ActorDied(name)

    @property
    def status(self) -> ActorStatus:
        return ActorStatus(self.name, self.pid, self.state, self.restarts)

    @property
    def age(self) -> float:
        """Seconds since this life began."""
        return anyio.current_time() - self._born

    def wake(self) -> None:
        """Start ahead of the first request."""
        self._wanted.set()

    def retire(self) -> None:
        """End this life in good order. The next request begins another."""
        self._wanted = anyio.Event() if self._wanted.is_set() else self._wanted
        self._life.cancel()

    async def ask(self, request: Request[Reply], /) -> Reply:
        if self.state == "failed":
            raise self._last_problem
        self.wake()
        letter = _Envelope(request)
        self._unanswered.add(letter)
        try:
            with anyio.move_on_after(request.deadline):
                await self._post.send(letter)
                await letter.answered.wait()
        finally:
            self._unanswered.discard(letter)
            letter.work.cancel()
        if not letter.answered.is_set():
            raise Overdue(
                "actor_overdue",
                f"Evident's {self.name} did not answer within {request.deadline:g} s; try again.",
            )
        if letter.problem:
            raise letter.problem
        return cast(Reply, letter.value)

    async def supervise(self) -> None:
        with self._post, self._mailbox:
            while True:
                await self._wanted.wait()
                try:
                    await self._live()
                    self.state = "not_started"
                except Exception as error:
                    log.exception("The %s crashed", self.name)
                    await self._recover(first_problem(error) or ActorDied(self.name))

    async def _live(self) -> None:
        self.state = "starting"
        self._life, self._born = anyio.CancelScope(), anyio.current_time()
        room = anyio.Semaphore(AT_ONCE)
        try:
            with self._life:
                async with self._behaviour() as handle, anyio.create_task_group() as work:
                    self.pid, self.state = getattr(handle, "pid", os.getpid()), "running"
                    await self._deliver(handle, work, room)
        finally:
            self.pid = None

    async def _deliver(self, handle: Handler, work: TaskGroup, room: anyio.Semaphore) -> None:
        async def serve(letter: _Envelope) -> None:
            try:
                with letter.work:
                    letter.answer(await handle(letter.request))
            except Problem as problem:
                letter.answer(problem=problem)
            finally:
                letter.answer(problem=ActorDied(self.name))
                room.release()

        while True:
            await room.acquire()
            letter = await self._mailbox.receive()
            if letter.answered.is_set() or letter.work.cancel_called:
                room.release()
            else:
                work.start_soon(serve, letter)

    async def _recover(self, problem: Problem) -> None:
        """What it was serving has failed with it. What is still in the mailbox waits for the next
        life, unless that is no likelier to begin."""
        self._last_problem = problem
        now = anyio.current_time()
        self._crashes.append(now)
        recent = sum(now - crash < RESTART_WINDOW for crash in self._crashes)
        self.restarts += 1
        if self.state == "starting" or recent >= MOST_RESTARTS:
            for letter in self._unanswered:
                letter.answer(problem=problem)
        if recent < MOST_RESTARTS:
            self.state = "restarting"
            await anyio.sleep(FIRST_BACKOFF * 2 ** (recent - 1))
        else:
            # The cause may pass (a full disk), so a later request gets one more round of tries.
            self.state = "failed"
            await anyio.sleep(RESTART_WINDOW)
            self.state, self._wanted = "not_started", anyio.Event()
