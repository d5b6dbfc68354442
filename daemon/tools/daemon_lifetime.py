"""The operations that stop the daemon, or keep it and its runs until a batch of calls ends."""

import os

import anyio

from evident.daemon.ipc.protocol import Progress
from evident.daemon.results.base import ToolResult
from evident.daemon.results.status import Stopped
from evident.daemon.runs.caller import Caller
from evident.evidence.capture.actions import Strict


async def stop(caller: Caller, arguments: Strict) -> Stopped:
    """Cancels every run and exits at once."""
    caller.daemon.stopping = True
    return _describe_remaining_work(caller)


async def drain(caller: Caller, arguments: Strict) -> Stopped:
    """Exits as soon as nothing is in progress. Until then, every caller is served as usual."""
    caller.daemon.draining = True
    return _describe_remaining_work(caller)


def _describe_remaining_work(caller: Caller) -> Stopped:
    runs = caller.daemon.runs
    return Stopped(pid=os.getpid(), runs=len(runs.in_progress), batches=len(runs.in_use.batches))


class BatchArguments(Strict, frozen=True):
    batch: str


async def keep_batch_open(caller: Caller, arguments: BatchArguments) -> ToolResult:
    """Keeps the runs of this batch's calls from deletion, until the front end disconnects."""
    with caller.daemon.runs.in_use.for_batch(arguments.batch), caller.waiting:
        caller.send_progress(Progress(message="The batch is open", batch=arguments.batch))
        await anyio.sleep_forever()
    return ToolResult()
