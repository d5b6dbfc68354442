"""Runs an actor's behaviour in a child process.

One socket connects the child to the daemon. When it closes, for whatever reason, the child exits.
"""

import logging
import os
import pkgutil
import socket
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import anyio
from anyio.abc import Process, UNIXSocketStream

from evident.actors.runtime.channel import Channel
from evident.actors.runtime.fast_import import pause_collector
from evident.actors.runtime.message import Handler, Mailbox, Request

_GRACE_SECONDS = 5


@dataclass(frozen=True)
class ChildActor:
    """An actor that can run in a child process, as `behaviour(parent, *arguments)`."""

    accepts: Any
    behaviour: Callable[..., AbstractAsyncContextManager[Handler]]


@dataclass(frozen=True)
class _Forward:
    channel: Channel
    pid: int

    async def __call__(self, request: Request[Any]) -> object:
        return await self.channel.ask(request)


@asynccontextmanager
async def run_in_child_process(
    child: str, arguments: Sequence[str] = (), *, may_ask: tuple[Any, Mailbox] | None = None
) -> AsyncIterator[Handler]:
    """Forwards requests to `child` ("module:name"), and crashes when that process exits.

    `may_ask` holds the requests that the child may send back, and where they go.
    """
    ours, theirs = socket.socketpair()
    with theirs:
        # -P keeps the working directory off the import path.
        process = await anyio.open_process(
            [sys.executable, "-P", "-m", __name__, child, str(theirs.fileno()), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=None,
            stderr=None,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    try:
        async with await UNIXSocketStream.from_socket(ours) as stream:
            accepts, upward = may_ask or (None, None)
            channel = Channel(stream, accepts)

            async def pass_upward(request: Request[Any]) -> object:
                assert upward is not None
                return await upward.ask(request)

            async def watch() -> None:
                await channel.serve(pass_upward)
                raise ChildProcessError(f"{child} exited")

            async with anyio.create_task_group() as tasks:
                tasks.start_soon(watch)
                yield _Forward(channel, process.pid)
                tasks.cancel_scope.cancel()
    finally:
        await _reap(process)


async def _reap(process: Process) -> None:
    with anyio.CancelScope(shield=True):
        with anyio.move_on_after(_GRACE_SECONDS):
            await process.wait()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, 9)  # This also kills the processes that it started.
        await process.aclose()


async def _serve(child: ChildActor, descriptor: int, arguments: Sequence[str]) -> None:
    os.set_inheritable(descriptor, False)
    async with await UNIXSocketStream.from_socket(descriptor) as stream:
        channel = Channel(stream, child.accepts)
        async with child.behaviour(channel, *arguments) as handle:
            try:
                await channel.serve(handle)
            finally:
                # The daemon may be gone, so the child must stop itself if its cleanup hangs.
                last_resort = threading.Timer(_GRACE_SECONDS, os._exit, [1])
                last_resort.daemon = True
                last_resort.start()


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s [%(process)d] %(message)s")
    with pause_collector():
        imported = pkgutil.resolve_name(sys.argv[1])
    anyio.run(_serve, imported, int(sys.argv[2]), sys.argv[3:])
