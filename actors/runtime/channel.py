"""Requests and replies between two processes, in both directions, as length-prefixed msgpack."""

import itertools
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, cast

import anyio
from anyio.abc import ByteStream, TaskGroup
from anyio.streams.buffered import BufferedByteReceiveStream
from msgspec import Raw, Struct, msgpack

from evident.actors.runtime.message import Handler, Reply, Request, reply_type
from evident.evidence.errors import Fault, Problem, problem_of

_LENGTH_BYTES = 4
_CLOSED = (
    anyio.EndOfStream,
    anyio.IncompleteRead,
    anyio.BrokenResourceError,
    anyio.ClosedResourceError,
)


class _Frame(Struct, frozen=True, tag=True, array_like=True):
    id: int


class _Ask(_Frame, frozen=True):
    request: Raw


class _Cancel(_Frame, frozen=True):
    pass


class _Answer(_Frame, frozen=True):
    value: Raw


class _Failure(_Frame, frozen=True):
    fault: Fault


_frames = msgpack.Decoder(_Ask | _Cancel | _Answer | _Failure)


class Channel:
    def __init__(self, stream: ByteStream, accepts: Any) -> None:
        """`accepts` is the union of the requests that the other side may send."""
        self._stream = stream
        self._requests = msgpack.Decoder(accepts)
        self._ids = itertools.count()
        # One task does all the writing, so a cancelled sender cannot leave half a frame. The size
        # of the actor's mailbox bounds this queue.
        self._outbox, self._outgoing = anyio.create_memory_object_stream[bytes](math.inf)
        self._waiting: dict[int, Callable[[_Answer | _Failure], None]] = {}
        self._serving: dict[int, anyio.CancelScope] = {}

    async def ask(self, request: Request[Reply], /) -> Reply:
        id = next(self._ids)
        replies: list[_Answer | _Failure] = []
        replied = anyio.Event()

        def deliver(reply: _Answer | _Failure) -> None:
            replies.append(reply)
            replied.set()

        self._waiting[id] = deliver
        self._send(_Ask(id, Raw(msgpack.encode(request))))
        try:
            await replied.wait()
        finally:
            if self._waiting.pop(id, None):
                self._send(_Cancel(id))
        if isinstance(reply := replies[0], _Failure):
            raise problem_of(reply.fault)
        return cast(Reply, msgpack.decode(reply.value, type=reply_type(type(request))))

    async def serve(self, handle: Handler) -> None:
        """Answers the other side's requests, and returns when that side has gone."""

        async def until_closed(half: Callable[[], Awaitable[None]]) -> None:
            with suppress(*_CLOSED):
                await half()
            tasks.cancel_scope.cancel()

        with self._outbox, self._outgoing:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(until_closed, self._write)
                await until_closed(lambda: self._read(handle, tasks))

    def _send(self, frame: _Frame) -> None:
        body = msgpack.encode(frame)
        with suppress(*_CLOSED):
            self._outbox.send_nowait(len(body).to_bytes(_LENGTH_BYTES) + body)

    async def _write(self) -> None:
        async for data in self._outgoing:
            await self._stream.send(data)

    async def _read(self, handle: Handler, tasks: TaskGroup) -> None:
        incoming = BufferedByteReceiveStream(self._stream)
        while True:
            length = int.from_bytes(await incoming.receive_exactly(_LENGTH_BYTES))
            match frame := _frames.decode(await incoming.receive_exactly(length)):
                case _Ask():
                    self._serving[frame.id] = anyio.CancelScope()
                    tasks.start_soon(self._answer, frame, handle)
                case _Cancel() if frame.id in self._serving:
                    self._serving[frame.id].cancel()
                case _Answer() | _Failure() if frame.id in self._waiting:
                    self._waiting.pop(frame.id)(frame)

    async def _answer(self, ask: _Ask, handle: Handler) -> None:
        try:
            with self._serving[ask.id]:
                value = await handle(self._requests.decode(ask.request))
                self._send(_Answer(ask.id, Raw(msgpack.encode(value))))
        except Problem as problem:
            self._send(_Failure(ask.id, problem.fault))
        finally:
            del self._serving[ask.id]
