"""The renderer actor, which serves each request on a thread of its own process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio

from evident.actors.renderer import messages as m
from evident.actors.renderer.crop import crop_band
from evident.actors.renderer.csv_export import render_csv
from evident.actors.renderer.highlights import crop_highlights
from evident.actors.renderer.html.render import (
    BaselineRun,
    load_templates,
    render_report,
    render_sheet,
)
from evident.actors.renderer.markdown import render_fix_list
from evident.actors.renderer.stored_pictures import (
    read_earlier_pictures,
    read_pictures,
    read_report_pictures,
)
from evident.actors.runtime.message import Handler, Mailbox
from evident.actors.runtime.process import ChildActor
from evident.evidence.report.build_view import build_view
from evident.evidence.rules.registry import review_with_rules
from evident.evidence.run import Run


def _serve(home: Path, request: m.RendererRequest) -> object:
    match request:
        case m.ApplyRules(run=run):
            return review_with_rules(
                run.plan.objective, run.steps, run.survey, run.search, run.facts
            )
        case m.RenderReport():
            return _render_stored_run(home, request.run, request.earlier).encode()
        case m.RenderSheet():
            return render_sheet(request.sheet, request.brand)
        case m.RenderFixList(run=run):
            return render_fix_list(build_view(run)).encode()
        case m.RenderCsv(run=run):
            return render_csv(build_view(run))
        case m.Compare() | m.AsPng():
            # This is imported here because numpy is slow to import.
            from evident.actors.renderer.image_diff import compare_pictures, convert_to_png

            if isinstance(request, m.Compare):
                return compare_pictures(request)
            return convert_to_png(request.picture)
        case m.CropHighlights():
            return crop_highlights(home, request)
        case m.CropPicture():
            [picture] = read_pictures(home, request.run_id, [request.name]).values()
            return crop_band(picture, request.top, request.side, request.height or request.side)


def _render_stored_run(home: Path, run: Run, earlier: Run | None) -> str:
    pictures = read_report_pictures(home, run)
    if earlier:
        earlier_pictures = read_earlier_pictures(home, earlier, run.steps_cited_before)
        if earlier_pictures is not None:
            return render_report(run, pictures, BaselineRun(earlier, earlier_pictures))
    return render_report(run, pictures)


@asynccontextmanager
async def renderer(_: Mailbox, home: str) -> AsyncIterator[Handler]:
    async def handle(request: m.RendererRequest) -> object:
        return await anyio.to_thread.run_sync(_serve, Path(home), request, abandon_on_cancel=True)

    # Compile the templates now, while the first run is still in the browser.
    for name in load_templates().list_templates(["html"]):
        load_templates().get_template(name)
    yield handle


CHILD = ChildActor(m.RendererRequest, renderer)
