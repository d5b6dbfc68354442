"""Passes the planner's prompts to clients that have their own model (Hermes and MCP clients)."""

import itertools
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import cast

from evident.actors.planner.messages import AskClientModel
from evident.actors.runtime.message import Reply, Request
from evident.actors.runtime.notifier import Notifier
from evident.daemon.ipc.protocol import ModelQuestion
from evident.evidence.llm.records import INTERRUPTED, Completion, Prompt


class ClientModelConnection:
    """The prompts that have been sent over one connection and are not yet answered."""

    def __init__(self, number: int, send: Callable[[ModelQuestion], Awaitable[None]]) -> None:
        self.number = number
        self._send = send
        self._ids = itertools.count()
        self._answers: dict[int, Completion | None] = {}
        self._changed = Notifier()
        self._is_open = True

    async def ask(self, prompt: Prompt) -> Completion:
        id = next(self._ids)
        self._answers[id] = None
        try:
            await self._send(ModelQuestion(id=id, prompt=prompt))
            while self._is_open and self._answers[id] is None:
                await self._changed.wait()
            return self._answers[id] or INTERRUPTED
        finally:
            del self._answers[id]

    def deliver(self, id: int, completion: Completion) -> None:
        """Delivers the client's answer. One that nobody is waiting for any more is ignored."""
        if id in self._answers:
            self._answers[id] = completion
            self._changed.announce()

    def hang_up(self) -> None:
        """Ends every open prompt as interrupted."""
        self._is_open = False
        self._changed.announce()


class ClientModels:
    """The open connections, as a mailbox for the planner's AskClientModel requests."""

    def __init__(self) -> None:
        self._connections: dict[int, ClientModelConnection] = {}
        self._numbers = itertools.count()

    @contextmanager
    def register(
        self, send: Callable[[ModelQuestion], Awaitable[None]]
    ) -> Iterator[ClientModelConnection]:
        """Registers a connection for as long as it is open."""
        connection = ClientModelConnection(next(self._numbers), send)
        self._connections[connection.number] = connection
        try:
            yield connection
        finally:
            self._connections.pop(connection.number).hang_up()

    async def ask(self, request: Request[Reply], /) -> Reply:
        assert isinstance(request, AskClientModel)
        connection = self._connections.get(request.connection)
        return cast(Reply, await connection.ask(request.prompt) if connection else INTERRUPTED)
