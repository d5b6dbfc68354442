"""Has the renderer make a run's HTML report, and the store save it."""

from contextlib import suppress

from evident.actors.renderer.messages import RenderReport
from evident.actors.store import messages as store
from evident.actors.store.paths import report_name
from evident.actors.system import Actors
from evident.evidence.errors import Problem
from evident.evidence.run import Run


async def write_report(actors: Actors, run: Run) -> None:
    html = await actors.renderer.ask(RenderReport(run, await load_earlier_run(actors, run)))
    await actors.store.ask(store.SaveReport(run.plan.run_id, report_name(run), html))


async def load_earlier_run(actors: Actors, run: Run) -> Run | None:
    """Returns the run that this one is compared with, if the report cites it and it still loads."""
    earlier_id = run.plan.baseline or (run.history and run.history.earlier_run)
    if earlier_id and run.steps_cited_before:
        with suppress(Problem):
            return await actors.store.ask(store.LoadRun(earlier_id))
    return None
