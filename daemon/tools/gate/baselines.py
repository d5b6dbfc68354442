"""`evident_baselines`: listing, approving and deleting baselines, and comparing two captures."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import anyio
from msgspec import Meta

from evident.actors.renderer.messages import AsPng
from evident.actors.store import messages as store
from evident.daemon.results.baselines import BaselineApproved, BaselineDeleted, BaselineList
from evident.daemon.results.run.gate import DiffResult
from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.start_run import start_run
from evident.daemon.settings.schema import MIB
from evident.daemon.tools.gate.approve import approve, not_confirmed
from evident.daemon.tools.gate.baseline_location import baselines_folder, location_for
from evident.daemon.tools.gate.capture_page import PicturedCapture, compared
from evident.daemon.tools.gate.compare import keep
from evident.daemon.tools.gate.tool import Name, named
from evident.daemon.tools.stored.inspect import Cursor, RunId, finished_run
from evident.evidence.capture.actions import Strict
from evident.evidence.capture.urls import parse
from evident.evidence.errors import EVIDENT, Unavailable
from evident.evidence.gate.records import Aspect, Capture, Gate, Spec, Thing
from evident.evidence.gate.verdict import Sight, incomparabilities, judged
from evident.evidence.run import Run
from evident.evidence.run_specs import (
    ImageComparisonSpec,
)

_DIFF = "Two captures compared"
_NO_PAGE = "about:blank"  # a plan needs an address, and a file is of no known site
_LARGEST_FILE = 64 * MIB


class BaselinesArguments(Strict, frozen=True):
    action: Literal["list", "approve", "delete", "diff"]
    name: Name | None = None
    run_id: Annotated[
        RunId | None, Meta(description="To approve; by default the name's latest gate.")
    ] = None
    other_run_id: Annotated[RunId | None, Meta(description="The later of two to diff.")] = None
    only: Annotated[
        Aspect | None, Meta(description="Approve just the picture, or the violations.")
    ] = None
    confirm: Annotated[
        bool, Meta(description="True once the user agrees to approve or delete.")
    ] = False
    cursor: Cursor = None


async def baselines(
    caller: Caller, arguments: BaselinesArguments
) -> BaselineList | BaselineDeleted | BaselineApproved | DiffResult:
    root = baselines_folder(caller)
    name = None if arguments.name is None else named(arguments.name)
    if arguments.action == "list":
        found = await caller.actors.store.ask(store.ListBaselines(root))
        return BaselineList(
            baselines=tuple(b for b in found if name in (None, b.name, b.copy_of or ""))
        )
    if arguments.action == "diff":
        return await _diff_runs(caller, root, name, arguments)
    if arguments.action == "approve":
        run_id, only = arguments.run_id, arguments.only
        return await approve(caller, name, run_id, only, confirm=arguments.confirm)
    if name is None:
        raise Unavailable("bad_arguments", "Give the `name` of the baseline to delete.")
    name = await _callers_own(caller, root, name)
    if not arguments.confirm:
        raise not_confirmed(f"delete the baseline “{name}” on every platform")
    if not await caller.actors.store.ask(store.DeleteBaseline(root, name)):
        raise _unknown(name)
    return BaselineDeleted(name=name, summary=f"Deleted the baseline “{name}”.")


async def _callers_own(caller: Caller, root: str, name: str) -> str:
    """Where several projects have a baseline of this name, it means the one from this directory."""
    own = [
        each.name
        for each in await caller.actors.store.ask(store.ListBaselines(root))
        if name in (each.name, each.copy_of)
        and each.project
        and each.project.directory == caller.greeting.project_directory
    ]
    return own[0] if len(own) == 1 else name


async def _diff_runs(
    caller: Caller, root: str, name: str | None, arguments: BaselinesArguments
) -> DiffResult:
    ids = [run_id for run_id in (arguments.run_id, arguments.other_run_id) if run_id]
    if len(ids) + bool(name) != 2:
        raise Unavailable(
            "bad_arguments",
            "Give `run_id` and `other_run_id`, or a baseline's `name` and a `run_id`.",
        )
    runs = [await finished_run(caller, run_id) for run_id in ids]
    captures = [await _pictured(caller, run, next(iter(run.gates), None)) for run in runs]
    names = [f"run {run.plan.run_id[:8]}" for run in runs]
    if name:
        names.insert(0, f"baseline {name}")
        plan = runs[0].plan
        project = location_for(caller, parse(plan.url), plan.folder).project
        shelved = await caller.actors.store.ask(store.LoadBaseline(root, name, project))
        if not shelved.baseline:
            raise _unknown(name)
        captures.insert(0, (shelved.baseline.capture, shelved.picture))
    return await _diff(caller, runs[-1].plan.url, names, *captures)


class ImagesArguments(Strict, frozen=True):
    before: str
    after: str


async def diff_images(caller: Caller, arguments: ImagesArguments) -> DiffResult:
    async def read(path: Path) -> PicturedCapture:
        try:
            if not path.is_file() or path.stat().st_size > _LARGEST_FILE:
                raise Unavailable(
                    "bad_image",
                    f"It is missing, is not a file, or is over {_LARGEST_FILE // MIB} MiB.",
                )
            return await _as_png(caller, await anyio.Path(path).read_bytes())
        except Unavailable as error:
            raise Unavailable(error.code, f"{path} cannot be compared. {error.detail}") from None
        except OSError as error:
            raise Unavailable.for_file(error) from None

    paths = Path(arguments.before), Path(arguments.after)
    are_namesakes = paths[0].name == paths[1].name
    names = [f"{path.parent.name}/{path.name}" if are_namesakes else path.name for path in paths]
    return await _diff(caller, "", names, *[await read(path) for path in paths])


async def _diff(
    caller: Caller, url: str, names: list[str], before: PicturedCapture, after: PicturedCapture
) -> DiffResult:
    spec = ImageComparisonSpec(label=_DIFF, compared=tuple(names))
    stages = partial(_compare_pictures, url, before, after)
    return expect_kind(DiffResult, await start_run(caller, parse(url or _NO_PAGE), spec, stages))


async def _compare_pictures(
    url: str, before: PicturedCapture, after: PicturedCapture, active_run: ActiveRun
) -> None:
    found = await compared(active_run, active_run.settings, before, after)
    are_gates = before[0].conditions.browser and after[0].conditions.browser
    doubts = list(incomparabilities(before[0], after[0])) if are_gates else []
    same = "The two pictures look the same."
    sight = Sight("compared", found.difference, notes=doubts, unchanged_note=same)
    verdict, reasons = judged(sight, None, ())
    gate = Gate(
        spec=Spec(name=_DIFF, aspects=("visual",)),
        url=url,
        verdict="INCONCLUSIVE" if doubts else verdict,
        baseline_state="incomparable" if doubts else "compared",
        reasons=reasons,
        difference=found.difference,
        capture=after[0],
    )
    await keep(
        active_run,
        gate,
        {"baseline": before[1], "actual": after[1], "difference": found.picture},
    )


async def _pictured(caller: Caller, run: Run, gate: Gate | None) -> PicturedCapture:
    """A gate's picture, or the first of any other run."""
    step = next((step for step in run.steps if step.images), None)
    file = gate.pictures.get("actual") if gate else step and step.images[0].path
    if not file:
        raise Unavailable("no_screenshot", f"Run {run.plan.run_id[:8]} has no picture.")
    picture = (await caller.actors.store.ask(store.LoadPictures(run.plan.run_id, (file,))))[file]
    if gate:
        return gate.capture, picture
    shown = (e for e in (step.elements if step else ()) if e.image == 0)
    return await _as_png(
        caller, picture, tuple(Thing("text", e.text, e.selector, e.box) for e in shown if e.box)
    )


async def _as_png(
    caller: Caller, content: bytes, things: tuple[Thing, ...] = ()
) -> PicturedCapture:
    picture, width, height = await caller.actors.renderer.ask(AsPng(content))
    return Capture(width=width, height=height, whole_height=height, things=things), picture


def _unknown(name: str) -> Unavailable:
    return Unavailable(
        "unknown_baseline",
        f"There is no baseline “{name}” here.",
        f"`{EVIDENT} baselines list` names them.",
    )
