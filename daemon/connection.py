"""One connection: a greeting, a call, progress, and a result."""

import os
import socket
import struct
import sys
from contextlib import suppress
from typing import Any, TypeVar

import anyio
import msgspec
from anyio.abc import SocketAttribute, SocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from daemon import catalogue
from daemon.context import Caller, Daemon
from daemon.flights import internal_error
from daemon.protocol import MAX_LINE, Call, Cancel, Greeting, Outdated, Progress, Result
from daemon.settings import Settings, parse_layer
from evidence.problem import Problem, Unavailable, first_problem

Message = TypeVar("Message", Greeting, Call, Cancel)
_GREETING_SECONDS = 10
_UNREAD_PROGRESS = 256
_GONE = (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


async def serve_connection(daemon: Daemon, stream: SocketStream) -> None:
    daemon.calls += 1
    try:
        async with stream:
            with suppress(*_GONE):
                if _peer_uid(stream.extra(SocketAttribute.raw_socket)) == os.geteuid():
                    await _converse(daemon, stream)
    finally:
        daemon.calls -= 1
        daemon.last_busy = anyio.current_time()


async def _converse(daemon: Daemon, stream: SocketStream) -> None:
    lines = BufferedByteReceiveStream(stream)
    try:
        with anyio.fail_after(_GREETING_SECONDS):
            greeting, call = await _receive(lines, Greeting), await _receive(lines, Call)
        if daemon.stopping or not daemon.owns_home():
            return None
        if greeting.build not in (None, daemon.build):
            daemon.draining = True
            return await _send(stream, Outdated(runs=len(daemon.flights.in_flight)))
        settings = Settings(**parse_layer(greeting.settings))
    except Problem as problem:
        return await _send(stream, Result(result=_failure(problem)))

    result: dict[str, Any] = {}
    post, outbox = anyio.create_memory_object_stream[Progress](_UNREAD_PROGRESS)

    def tell(progress: Progress) -> None:
        with suppress(anyio.WouldBlock):  # a front end that does not read must not stall its run
            post.send_nowait(progress)

    async def listen() -> None:
        with suppress(Problem, *_GONE):
            while await _receive(lines, Cancel):
                caller.cancel()

    async def work() -> None:
        nonlocal result
        with post:
            result = await _answer(caller, call)

    caller = Caller(daemon, greeting, settings, call.wait, tell)
    tell(Progress(message=""))  # the call is taken, and must not be sent again
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(listen)
        tasks.start_soon(work)
        # If the front end goes, its run carries on: a run belongs to the daemon.
        with outbox:
            async for progress in outbox:
                with suppress(*_GONE):
                    await _send(stream, progress)
        tasks.cancel_scope.cancel()
    await _send(stream, Result(result=result))


async def _answer(caller: Caller, call: Call) -> dict[str, Any]:
    try:
        return await catalogue.call(caller, call.tool, call.arguments)
    except Exception as error:
        return _failure(first_problem(error) or internal_error(error))


def _failure(problem: Problem) -> dict[str, Any]:
    return msgspec.structs.asdict(problem.fault)


async def _receive(lines: BufferedByteReceiveStream, kind: type[Message]) -> Message:
    try:
        return msgspec.json.decode(await lines.receive_until(b"\n", MAX_LINE), type=kind)
    except anyio.DelimiterNotFound:
        cause = f"it is over {MAX_LINE:,} bytes"
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        cause = str(error)
    raise Unavailable(
        "bad_message", f"The daemon could not read a message ({cause}); send it again."
    )


async def _send(stream: SocketStream, message: Progress | Result | Outdated) -> None:
    await stream.send(msgspec.json.encode(message) + b"\n")


def _peer_uid(connection: socket.socket) -> int:
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    else:
        credentials = connection.getsockopt(0, socket.LOCAL_PEERCRED, 76)
    # The uid is the second field of Linux's ucred and of the BSDs' xucred.
    return int(struct.unpack_from("iI", credentials)[1])
