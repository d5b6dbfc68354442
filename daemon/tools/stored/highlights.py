"""Returns the highlighted evidence of one question or item of a run, for a viewer."""

from typing import Annotated

from msgspec import Meta

from evident.actors.renderer.messages import CropHighlights, HighlightSubject
from evident.daemon.results.screenshot import Highlights
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.write_report import load_earlier_run
from evident.daemon.tools.arguments import RunArguments
from evident.evidence.errors import Unavailable
from evident.evidence.report.view_items import list_items


class HighlightsArguments(RunArguments, frozen=True):
    subject: HighlightSubject
    number: Annotated[int, Meta(ge=1)]


async def highlights(caller: Caller, arguments: HighlightsArguments) -> Highlights:
    run = await caller.daemon.runs.load_and_repair(arguments.run_id)
    subject, number = arguments.subject, arguments.number
    if number > len(run.buyer_questions if subject == "question" else list_items(run)):
        raise Unavailable("bad_arguments", f"This run has no {subject} {number}.")
    earlier = await load_earlier_run(caller.actors, run) if run.verification else None
    request = CropHighlights(run, earlier, subject, number)
    return Highlights(highlights=await caller.actors.renderer.ask(request))
