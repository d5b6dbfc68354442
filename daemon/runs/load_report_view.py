"""Builds the `ReportView` that the daemon sends to a terminal beside a run's result."""

from evident.daemon.runs.caller import Caller
from evident.evidence.report.build_view import build_view
from evident.evidence.report.view import ReportView


async def load_view(caller: Caller, run_id: str) -> ReportView:
    # A run that this call followed is in memory, so it can be shown even if the store has failed.
    task = caller.following
    run = (
        task.stored
        if task and task.plan.run_id == run_id
        else await caller.daemon.runs.load_and_repair(run_id)
    )
    return build_view(run)
