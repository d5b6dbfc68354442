"""`evident_finish`: waiting for a run, lending it this front end's model, and adding to it."""

from typing import Annotated

from msgspec import Meta

from evident.daemon.results.run.kinds import RunResult
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.results import run_result
from evident.daemon.tools.answers.competitor_analysis import analyse_competitors
from evident.daemon.tools.stored.inspect import RunArguments


class FinishArguments(RunArguments, frozen=True):
    competitors: Annotated[
        bool, Meta(description="Also compare its competitors in full: one more model call.")
    ] = False


async def finish(caller: Caller, arguments: FinishArguments) -> RunResult:
    runs = caller.daemon.runs
    run = await runs.load(arguments.run_id)
    if work := runs.at_work.get(run.plan.run_id):
        result = await caller.follow(work)
        if result.state in ("running", "cancelled") or not arguments.competitors:
            return result
    if work or run.receipt is None:  # it has landed since it was loaded
        run = await runs.load(run.plan.run_id)
    if arguments.competitors:
        return await analyse_competitors(caller, run)
    return run_result(run, caller.daemon.home)
