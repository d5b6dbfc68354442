"""`evident_screenshot`, which returns a step's pictures in pieces that a model accepts."""

from msgspec import UNSET

from evident.actors.renderer.messages import CropPicture
from evident.actors.store.paths import run_dir
from evident.daemon.results.screenshot import Screenshot, ScreenshotPiece
from evident.daemon.runs.caller import Caller
from evident.daemon.tools import paging
from evident.daemon.tools.arguments import Cursor, IndexArgument, RunId
from evident.daemon.tools.stored.load_run import get_step
from evident.evidence.capture.actions import Strict
from evident.evidence.capture.step import Image, Step
from evident.evidence.errors import Unavailable
from evident.evidence.run import Run

_LONGEST_SIDE = 1568  # The common vision models shrink a picture that is larger than this.


class ScreenshotArguments(Strict, frozen=True):
    run_id: RunId
    step: IndexArgument
    cursor: Cursor = None


async def screenshot(caller: Caller, arguments: ScreenshotArguments) -> Screenshot:
    run = await caller.daemon.runs.load_and_repair(arguments.run_id)
    step, run_id = get_step(run, arguments.step), run.plan.run_id
    images = step.images or _list_gate_pictures(run, step)
    pieces = [(image, top) for image in images for top in range(0, image.height, _LONGEST_SIDE)]
    if not pieces:
        raise Unavailable(
            "no_screenshot", f"Step {arguments.step} has no picture; inspect it instead."
        )
    number = paging.parse_cursor(arguments.cursor, len(pieces) - 1)
    image, top = pieces[number]
    data, width, height = await caller.actors.renderer.ask(
        CropPicture(run_id, image.path, top, _LONGEST_SIDE)
    )
    return Screenshot(
        run_id=run_id,
        step=arguments.step,
        url=step.url,
        path=str(run_dir(caller.daemon.home, run_id) / image.path),
        width=image.width,
        height=image.height,
        label=image.label,
        top=top,
        image=ScreenshotPiece("image/jpeg", width, height, data),
        cursor=str(number + 1) if number + 1 < len(pieces) else UNSET,
    )


def _list_gate_pictures(run: Run, step: Step) -> list[Image]:
    """Returns the pictures of the page's gates, which are taken in place of its steps' own."""
    return [
        Image(gate.pictures[role], gate.capture.width, gate.capture.height, role, 0)
        for gate in run.gates
        if gate.url == step.url
        for role in ("actual", "difference")
        if role in gate.pictures
    ]
