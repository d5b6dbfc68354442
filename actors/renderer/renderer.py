from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from evident.actors.renderer import messages as m
from evident.actors.renderer.crop import piece
from evident.actors.renderer.csv_export import spreadsheet
from evident.actors.renderer.html.render import render, render_sheet, templates
from evident.actors.renderer.markdown import fix_list
from evident.actors.runtime.message import Handler, Mailbox
from evident.actors.runtime.process import Child
from evident.evidence.rules.registry import review


def _work(request: m.RendererRequest) -> object:
    match request:
        case m.Judge(run=run):
            return review(run.plan.objective, run.steps, run.survey)
        case m.Render():
            return render(request.run, request.pictures, request.baseline).encode()
        case m.RenderSheet():
            return render_sheet(request.sheet, request.brand)
        case m.ListFixes(run=run):
            return fix_list(run, with_commands=request.with_commands).encode()
        case m.Tabulate(run=run):
            return spreadsheet(run)
        case m.Compare() | m.AsPng():
            from evident.actors.renderer.image_diff import (
                as_png,
                compare,  # numpy is slow to import
            )

            return compare(request) if isinstance(request, m.Compare) else as_png(request.picture)
        case m.Crop():
            return piece(request.picture, request.top, request.side, request.height or request.side)


@asynccontextmanager
async def renderer(_: Mailbox) -> AsyncIterator[Handler]:
    async def handle(request: m.RendererRequest) -> object:
        return await anyio.to_thread.run_sync(_work, request, abandon_on_cancel=True)

    for name in templates().list_templates(["html"]):  # while the first run is still walking
        templates().get_template(name)
    yield handle


CHILD = Child(m.RendererRequest, renderer)
