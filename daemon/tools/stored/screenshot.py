"""`evident_screenshot`: a step's pictures, in pieces that a model accepts."""

from msgspec import UNSET, Struct, UnsetType

from evident.actors.renderer.messages import Crop
from evident.actors.store.paths import run_dir
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.results import UNTRUSTED, ToolResult
from evident.daemon.tools import paging
from evident.daemon.tools.stored.inspect import Cursor, IndexArgument, RunId, step_of
from evident.evidence.capture.actions import Strict
from evident.evidence.capture.step import Image, Step
from evident.evidence.errors import Unavailable
from evident.evidence.run import Run

_LONGEST_SIDE = 1568  # the largest that the common vision models take without shrinking it


class ScreenshotArguments(Strict, frozen=True):
    run_id: RunId
    step: IndexArgument
    cursor: Cursor = None


class ScreenshotPiece(Struct, frozen=True):
    mime_type: str
    width: int
    height: int
    data: bytes


class Screenshot(ToolResult, frozen=True, kw_only=True):
    run_id: str
    step: int
    url: str
    path: str  # of the whole stored image
    width: int
    height: int
    label: str
    top: int  # where `image` starts in it
    image: ScreenshotPiece
    untrusted: str = UNTRUSTED
    cursor: str | UnsetType = UNSET


async def screenshot(caller: Caller, arguments: ScreenshotArguments) -> Screenshot:
    run = await caller.daemon.runs.load(arguments.run_id)
    step, run_id = step_of(run, arguments.step), run.plan.run_id
    images = step.images or _gated(run, step)
    pieces = [(image, top) for image in images for top in range(0, image.height, _LONGEST_SIDE)]
    if not pieces:
        raise Unavailable(
            "no_screenshot", f"Step {arguments.step} has no picture; inspect it instead."
        )
    number = paging.position(arguments.cursor, len(pieces) - 1)
    image, top = pieces[number]
    data, width, height = await caller.actors.renderer.ask(
        Crop(run_id, image.path, top, _LONGEST_SIDE)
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


def _gated(run: Run, step: Step) -> list[Image]:
    """The gates of a page take pictures of their own, in place of its steps'."""
    return [
        Image(gate.pictures[role], gate.capture.width, gate.capture.height, role, 0)
        for gate in run.gates
        if gate.url == step.url
        for role in ("actual", "difference")
        if role in gate.pictures
    ]
