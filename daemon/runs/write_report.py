"""Gathering what a run's report shows, and having it rendered."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from evident.actors.renderer.messages import BaselineRun, Render
from evident.actors.store import messages as store
from evident.actors.store.paths import report_name
from evident.actors.system import Actors
from evident.evidence.capture.step import Step
from evident.evidence.errors import Problem
from evident.evidence.run import Run


async def write_report(actors: Actors, run: Run) -> None:
    html = await report_of(actors, run)
    await actors.store.ask(store.SaveReport(run.plan.run_id, report_name(run), html))


async def report_of(
    actors: Actors, run: Run, earlier_as: Callable[[Run], Run] | None = None
) -> bytes:
    """`earlier_as` edits the run that this one is compared with, before any of it is shown."""
    pages = (*run.steps, *(competitor.page for competitor in run.competitors if competitor.page))
    gated = [name for gate in run.gates for name in gate.pictures.values()]
    pictures = await _pictures(actors, run, pages, *gated)
    baseline = await _baseline(actors, run)
    if baseline and earlier_as:
        baseline = BaselineRun(earlier_as(baseline.run), baseline.pictures)
    return await actors.renderer.ask(Render(run, pictures, baseline))


async def _baseline(actors: Actors, run: Run) -> BaselineRun | None:
    """The earlier run, if this one's report shows any of it and it is still there."""
    earlier = run.plan.baseline or (run.history and run.history.earlier_run)
    if not (earlier and (cited := run.steps_cited_before)):
        return None
    with suppress(Problem):
        baseline = await actors.store.ask(store.LoadRun(earlier))
        return BaselineRun(
            baseline, await _pictures(actors, baseline, [baseline.steps[n] for n in cited])
        )
    return None


async def _pictures(
    actors: Actors, run: Run, steps: Iterable[Step], *more: str
) -> dict[str, bytes]:
    names = (*(image.path for step in steps for image in step.images), *more)
    return await actors.store.ask(store.LoadPictures(run.plan.run_id, names))
