"""Loads the run and the step that a tool's arguments name, or says why they cannot be used."""

from evident.daemon.runs.caller import Caller
from evident.evidence.capture.step import Step
from evident.evidence.errors import Unavailable
from evident.evidence.run import Run
from evident.evidence.text.normalize import count


async def load_finished_run(caller: Caller, run_id: str) -> Run:
    """Loads a run, and refuses it if work on it is still going on."""
    run = await caller.daemon.runs.load_and_repair(run_id)
    if run.receipt is None or run.plan.run_id in caller.daemon.runs.in_progress:
        raise Unavailable(
            "run_in_flight", "That run is still going; wait for it with evident_finish."
        )
    return run


def get_step(run: Run, number: int) -> Step:
    """Returns the step, or refuses a number that the run does not have."""
    if number >= len(run.steps):
        raise Unavailable(
            "unknown_step",
            f"There is no step {number}: the run has {count(len(run.steps), 'step')}, counted "
            "from 0.",
        )
    return run.steps[number]
