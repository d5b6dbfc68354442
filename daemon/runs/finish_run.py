"""The last steps of a run, shared by runs that end normally and runs that a crash left open."""

from functools import partial

from msgspec.structs import replace

from evident.actors.renderer.messages import ApplyRules
from evident.actors.runtime.actor import retry_after_crash
from evident.actors.store.messages import FinishRun
from evident.actors.system import Actors
from evident.daemon.runs.run_task import RunTask
from evident.evidence.errors import Fault, Problem
from evident.evidence.report.summary import summary
from evident.evidence.run import Receipt, Run

INTERRUPTED = Fault.of(
    "incomplete",
    "interrupted",
    "The daemon stopped during this run; its finished steps are kept. Run it again for the rest.",
)


async def add_missing_review(task: RunTask) -> Fault | None:
    """Applies the rules to a scan that ended before it was judged.

    If the rules fail, this returns the fault and does not raise it, because the evidence is worth
    a report even without findings.
    """
    if task.stored.review:
        return None
    try:
        review = await retry_after_crash(partial(task.actors.renderer.ask, ApplyRules(task.stored)))
    except Problem as problem:
        return problem.fault
    await task.put(review)
    return None


async def store_receipt(actors: Actors, run: Run, receipt: Receipt) -> Run:
    """Stores the receipt, lists the run as ended, and returns the finished run."""
    run = replace(run, receipt=receipt)
    request = FinishRun(run.plan.run_id, receipt, summary(run))
    await retry_after_crash(partial(actors.store.ask, request))
    return run


async def finish_interrupted_run(task: RunTask, receipt: Receipt) -> Run:
    """Finishes a stored run that is no longer running but was never listed as ended."""
    if task.plan.kind == "scan" and (fault := await add_missing_review(task)):
        receipt = replace(receipt, fault=receipt.fault or fault)
    return await store_receipt(task.actors, task.stored, receipt)
