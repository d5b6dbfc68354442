"""Serves one connection: reads its greeting and call, and sends progress and the result."""

import os
import socket
import struct
import sys
from contextlib import suppress
from typing import Any

import anyio
import msgspec
from anyio.abc import SocketAttribute, SocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from evident.daemon.ipc.protocol import (
    MAX_LINE,
    Call,
    Cancel,
    FileAnswer,
    FileQuestion,
    Greeting,
    Leave,
    ModelAnswer,
    ModelQuestion,
    Outdated,
    Progress,
    Result,
    bad_message_error,
    decode,
)
from evident.daemon.results.base import ToolResult, fault_fields
from evident.daemon.results.fields import to_json
from evident.daemon.runs.caller import Caller, Daemon
from evident.daemon.runs.load_report_view import load_view
from evident.daemon.runs.model.client_models import ClientModelConnection
from evident.daemon.runs.run_task import internal_error
from evident.daemon.settings.parse import parse_layer
from evident.daemon.settings.schema import build_settings
from evident.daemon.tools import catalogue
from evident.evidence.errors import Problem, first_problem

_GREETING_SECONDS = 10
_UNREAD_SECONDS = 60
_MOST_QUEUED_PROGRESS = 256
_DISCONNECTED = (
    anyio.IncompleteRead,
    anyio.BrokenResourceError,
    anyio.ClosedResourceError,
    OSError,
)


async def serve_connection(daemon: Daemon, stream: SocketStream) -> None:
    """Serves one call, if it comes from the user that the daemon runs as."""
    daemon.calls += 1
    try:
        async with stream:
            with suppress(*_DISCONNECTED):
                if _get_peer_uid(stream.extra(SocketAttribute.raw_socket)) == os.geteuid():
                    await _serve_call(daemon, stream)
    finally:
        daemon.calls -= 1
        daemon.last_busy = anyio.current_time()


async def _serve_call(daemon: Daemon, stream: SocketStream) -> None:
    lines = BufferedByteReceiveStream(stream)
    try:
        with anyio.fail_after(_GREETING_SECONDS):
            greeting: Greeting = await _receive(lines, Greeting)
            call: Call = await _receive(lines, Call)
        if daemon.stopping or not daemon.owns_home():
            return None
        batches = daemon.runs.in_use.batches  # A batch may finish on the daemon that it began on.
        if greeting.build not in (None, daemon.build) and greeting.batch not in batches:
            daemon.drain()
            return await _send(stream, Outdated(runs=len(daemon.runs.in_progress) + len(batches)))
        settings = build_settings(parse_layer(greeting.settings))
    except Problem as problem:
        return await _send(stream, Result(result=_report_failure(problem)))

    send_lock = anyio.Lock()

    async def send(message: Progress | ModelQuestion | FileQuestion) -> None:
        # If the front end disconnects, its run continues in the daemon.
        with suppress(*_DISCONNECTED):
            async with send_lock:
                await _send(stream, message)

    await send(Progress(message=""))  # This tells the front end not to send the call again.
    with daemon.client_models.register(send) as client_model:
        progress_sender, progress_receiver = anyio.create_memory_object_stream[Progress](
            _MOST_QUEUED_PROGRESS
        )
        caller = Caller(daemon, greeting, settings, call.wait, progress_sender, client_model.number)

        async def relay_progress() -> None:
            with progress_receiver:
                async for progress in progress_receiver:
                    await send(progress)

        async with anyio.create_task_group() as listening:
            listening.start_soon(_listen, lines, caller, client_model)
            async with anyio.create_task_group() as relaying:
                relaying.start_soon(relay_progress)
                with progress_sender:
                    reply = await _call_tool(caller, call)
            listening.cancel_scope.cancel()
    await _send(stream, reply)


async def _listen(
    lines: BufferedByteReceiveStream, caller: Caller, client_model: ClientModelConnection
) -> None:
    """Handles the messages that the front end sends during a call, until it disconnects."""
    with suppress(Problem, *_DISCONNECTED):
        while True:
            match await _receive(lines, Cancel | Leave | ModelAnswer | FileAnswer):
                case Cancel():
                    caller.cancel()
                case Leave():
                    caller.stop_waiting()
                case ModelAnswer() | FileAnswer() as answer:
                    client_model.deliver(answer)
    caller.stop_waiting()
    client_model.hang_up()


async def _call_tool(caller: Caller, call: Call) -> Result:
    try:
        with caller.daemon.runs.in_use.for_call(caller.greeting.batch):
            result = await catalogue.call_tool(caller, call.tool, call.arguments)
            run_id = result.get("run_id") if call.wants_view else None
            return Result(result=result, view=await load_view(caller, run_id) if run_id else None)
    except Exception as error:
        problem = first_problem(error) or internal_error(error)
        return Result(result=_report_failure(problem, caller.greeting.command))


def _report_failure(problem: Problem, command: str = "evident") -> dict[str, Any]:
    return to_json(ToolResult(**fault_fields(problem.fault.with_command(command))))


async def _receive(lines: BufferedByteReceiveStream, kind: Any) -> Any:
    try:
        return decode(await lines.receive_until(b"\n", MAX_LINE), kind)
    except anyio.DelimiterNotFound:
        raise bad_message_error(f"it is over {MAX_LINE:,} bytes") from None


async def _send(
    stream: SocketStream, message: Progress | ModelQuestion | FileQuestion | Result | Outdated
) -> None:
    """Sends a message, and closes the connection if the front end has stopped reading."""
    with anyio.move_on_after(_UNREAD_SECONDS) as timeout:
        await stream.send(msgspec.json.encode(message) + b"\n")
    if timeout.cancelled_caught:
        await stream.aclose()


def _get_peer_uid(connection: socket.socket) -> int:
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    else:
        credentials = connection.getsockopt(0, socket.LOCAL_PEERCRED, 76)
    # The uid is the second field of Linux's ucred and of the BSDs' xucred.
    return int(struct.unpack_from("iI", credentials)[1])
