"""The front ends that hold a model of their own, as somewhere the planner can send a prompt."""

import itertools
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import cast

from evident.actors.planner.messages import AskClientModel
from evident.actors.runtime.message import Reply, Request
from evident.actors.runtime.notifier import Notifier
from evident.daemon.ipc.protocol import ModelQuestion
from evident.evidence.llm.calls import INTERRUPTED, Completion, Prompt


class ClientModelConnection:
    """One connection's open questions."""

    def __init__(self, number: int, send: Callable[[ModelQuestion], Awaitable[None]]) -> None:
        self.number = number
        self._send = send
        self._ids = itertools.count()
        self._answers: dict[int, Completion | None] = {}
        self._news = Notifier()
        self._is_open = True

    async def ask(self, prompt: Prompt) -> Completion:
        id = next(self._ids)
        self._answers[id] = None
        try:
            await self._send(ModelQuestion(id=id, prompt=prompt))
            while self._is_open and self._answers[id] is None:
                await self._news.wait()
            return self._answers[id] or INTERRUPTED
        finally:
            del self._answers[id]

    def answered(self, id: int, completion: Completion) -> None:
        if id in self._answers:
            self._answers[id] = completion
            self._news.announce()

    def hang_up(self) -> None:
        self._is_open = False
        self._news.announce()


class ClientModels:
    def __init__(self) -> None:
        self._lines: dict[int, ClientModelConnection] = {}
        self._numbers = itertools.count()

    @contextmanager
    def line(
        self, send: Callable[[ModelQuestion], Awaitable[None]]
    ) -> Iterator[ClientModelConnection]:
        line = ClientModelConnection(next(self._numbers), send)
        self._lines[line.number] = line
        try:
            yield line
        finally:
            self._lines.pop(line.number).hang_up()

    async def ask(self, request: Request[Reply], /) -> Reply:
        assert isinstance(request, AskClientModel)
        line = self._lines.get(request.connection)
        return cast(Reply, await line.ask(request.prompt) if line else INTERRUPTED)
