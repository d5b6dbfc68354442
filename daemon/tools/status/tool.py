"""`evident_status`, which shows the daemon's state, the self-test, or totals of stored runs."""

import os
from typing import Literal

import anyio

from evident.actors.process_memory import measure_tree_memory
from evident.daemon.results.doctor import Diagnosis
from evident.daemon.results.proof import ProofOverview
from evident.daemon.results.status import DaemonStatus, RunStatus
from evident.daemon.results.usage import Costs, Exposure, Quality
from evident.daemon.runs.caller import Caller
from evident.daemon.tools.proof.tool import overview
from evident.daemon.tools.status.doctor import diagnose
from evident.daemon.tools.status.usage import show_costs, show_exposure, show_quality
from evident.evidence.capture.actions import Strict


class StatusArguments(Strict, frozen=True):
    view: Literal["daemon", "doctor", "costs", "quality", "exposure", "proof"] = "daemon"
    cursor: str | None = None


async def status(
    caller: Caller, arguments: StatusArguments
) -> DaemonStatus | Diagnosis | Costs | Quality | Exposure | ProofOverview:
    match arguments.view:
        case "daemon":
            return await _show_daemon(caller)
        case "doctor":
            return await diagnose(caller)
        case "costs":
            return await show_costs(caller)
        case "quality":
            return await show_quality(caller)
        case "exposure":
            return await show_exposure(caller)
        case "proof":
            return await overview(caller)


async def _show_daemon(caller: Caller) -> DaemonStatus:
    daemon = caller.daemon
    return DaemonStatus(
        pid=os.getpid(),
        home=str(daemon.home),
        uptime_seconds=round(anyio.current_time() - daemon.started),
        memory_bytes=await anyio.to_thread.run_sync(measure_tree_memory, os.getpid()),
        actors=tuple(actor.status for actor in daemon.actors.all),
        runs=tuple(
            RunStatus(
                run_id,
                active_run.plan.url,
                active_run.stage,
                active_run.spent,
                active_run.plan.limits,
            )
            for run_id, active_run in daemon.runs.active.items()
        ),
    )
