"""Passes the planner's prompts to clients that have their own model (Hermes and MCP clients)."""

import itertools
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import cast

from evident.actors.planner.messages import AskClientModel
from evident.actors.runtime.message import Reply, Request
from evident.actors.runtime.notifier import Notifier
from evident.daemon.ipc.protocol import FileAnswer, FileQuestion, ModelAnswer, ModelQuestion
from evident.evidence.llm.records import INTERRUPTED, Completion, Prompt
from evident.evidence.second_opinion.turns import FileRequest

_Send = Callable[[ModelQuestion | FileQuestion], Awaitable[None]]
_NO_FILE = "The file could not be read, because Hermes has disconnected."


class ClientModelConnection:
    """The questions that have been sent over one connection and are not yet answered."""

    def __init__(self, number: int, send: _Send) -> None:
        self.number = number
        self._send = send
        self._ids = itertools.count()
        self._answers: dict[int, ModelAnswer | FileAnswer | None] = {}
        self._changed = Notifier()
        self._is_open = True

    async def ask(self, prompt: Prompt) -> Completion:
        answer = await self._wait_for_answer(ModelQuestion(id=next(self._ids), prompt=prompt))
        return answer.completion if isinstance(answer, ModelAnswer) else INTERRUPTED

    async def read_file(self, request: FileRequest) -> str:
        answer = await self._wait_for_answer(FileQuestion(id=next(self._ids), request=request))
        return answer.text if isinstance(answer, FileAnswer) else _NO_FILE

    def deliver(self, answer: ModelAnswer | FileAnswer) -> None:
        """Delivers the client's answer. One that nobody is waiting for any more is ignored."""
        if answer.id in self._answers:
            self._answers[answer.id] = answer
            self._changed.announce()

    def hang_up(self) -> None:
        """Ends every open question as interrupted."""
        self._is_open = False
        self._changed.announce()

    async def _wait_for_answer(
        self, question: ModelQuestion | FileQuestion
    ) -> ModelAnswer | FileAnswer | None:
        self._answers[question.id] = None
        try:
            await self._send(question)
            while self._is_open and self._answers[question.id] is None:
                await self._changed.wait()
            return self._answers[question.id]
        finally:
            del self._answers[question.id]


class ClientModels:
    """The open connections, as a mailbox for the planner's AskClientModel requests."""

    def __init__(self) -> None:
        self._connections: dict[int, ClientModelConnection] = {}
        self._numbers = itertools.count()

    @contextmanager
    def register(self, send: _Send) -> Iterator[ClientModelConnection]:
        """Registers a connection for as long as it is open."""
        connection = ClientModelConnection(next(self._numbers), send)
        self._connections[connection.number] = connection
        try:
            yield connection
        finally:
            self._connections.pop(connection.number).hang_up()

    async def read_file(self, number: int, request: FileRequest) -> str:
        connection = self._connections.get(number)
        return await connection.read_file(request) if connection else _NO_FILE

    async def ask(self, request: Request[Reply], /) -> Reply:
        assert isinstance(request, AskClientModel)
        connection = self._connections.get(request.connection)
        return cast(Reply, await connection.ask(request.prompt) if connection else INTERRUPTED)
