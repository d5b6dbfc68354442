"""`evident_finish`, which waits for a run and lets it use this front end's model meanwhile.

It can also add a full analysis of the run's competitors.
"""

from typing import Annotated

from msgspec import Meta

from evident.daemon.results.run.kinds import RunResult
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.results import run_result
from evident.daemon.tools.answers.competitor_analysis import analyse_competitors
from evident.daemon.tools.arguments import RunArguments


class FinishArguments(RunArguments, frozen=True):
    competitors: Annotated[
        bool, Meta(description="Also compare its competitors in full: one more model call.")
    ] = False


async def finish(caller: Caller, arguments: FinishArguments) -> RunResult:
    runs = caller.daemon.runs
    run = await runs.load_and_repair(arguments.run_id)
    if task := runs.in_progress.get(run.plan.run_id):
        result = await caller.follow(task)
        if result.state in ("running", "cancelled") or not arguments.competitors:
            return result
    if task or run.receipt is None:  # The run has ended since it was loaded.
        run = await runs.load_and_repair(run.plan.run_id)
    if arguments.competitors:
        return await analyse_competitors(caller, run)
    return run_result(run, caller.daemon.home)
