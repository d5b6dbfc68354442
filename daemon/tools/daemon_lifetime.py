"""Stopping the daemon, and keeping it and its runs for a command that makes several calls."""

import os

import anyio

from evident.daemon.ipc.protocol import Progress
from evident.daemon.results.base import ToolResult
from evident.daemon.results.status import Stopped
from evident.daemon.runs.caller import Caller
from evident.evidence.capture.actions import Strict


async def stop(caller: Caller, arguments: Strict) -> Stopped:
    """Cancel every run, and leave at once."""
    caller.daemon.stopping = True
    return _stopped(caller)


async def drain(caller: Caller, arguments: Strict) -> Stopped:
    """Leave as soon as nothing is in progress. Until then, every caller is served as usual."""
    caller.daemon.draining = True
    return _stopped(caller)


def _stopped(caller: Caller) -> Stopped:
    runs = caller.daemon.runs
    return Stopped(pid=os.getpid(), runs=len(runs.at_work), batches=len(runs.holds.batches))


class BatchArguments(Strict, frozen=True):
    batch: str


async def batch(caller: Caller, arguments: BatchArguments) -> ToolResult:
    """Hold the runs of the calls that name this batch, until the front end hangs up or dies."""
    with caller.daemon.runs.holds.for_batch(arguments.batch), caller.patience:
        caller.tell(Progress(message="The batch is open", batch=arguments.batch))
        await anyio.sleep_forever()
    return ToolResult()
