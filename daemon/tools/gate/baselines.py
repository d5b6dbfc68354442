"""The `evident_baselines` tool, which lists, approves, deletes and compares baselines."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import anyio
from msgspec import Meta
from msgspec.structs import replace

from evident.actors.renderer.messages import AsPng
from evident.actors.store import messages as store
from evident.daemon.results.baselines import BaselineApproved, BaselineDeleted, BaselineList
from evident.daemon.results.run.gate import DiffResult
from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.start_run import start_run
from evident.daemon.settings.schema import MIB
from evident.daemon.tools.arguments import Cursor, RunId
from evident.daemon.tools.gate.approve import approve, make_unconfirmed_error
from evident.daemon.tools.gate.baseline_location import (
    clean_baseline_name,
    get_baselines_folder,
    locate_baselines,
)
from evident.daemon.tools.gate.capture_page import PicturedCapture, compare_captures
from evident.daemon.tools.gate.judge_page import save_gate
from evident.daemon.tools.gate.tool import BaselineName
from evident.daemon.tools.stored.load_run import load_finished_run
from evident.evidence.capture.actions import Strict
from evident.evidence.capture.urls import parse
from evident.evidence.errors import EVIDENT, Unavailable
from evident.evidence.gate.records import Aspect, Capture, Gate, GateElement, GateSpec
from evident.evidence.gate.verdict import VisualCheck, decide_verdict, explain_incomparability
from evident.evidence.run import Run
from evident.evidence.run_specs import ImageComparisonSpec

_DIFF_LABEL = "Two captures compared"
_NO_PAGE = "about:blank"  # A plan needs a URL, and an image file belongs to no site.
_LARGEST_FILE = 64 * MIB


class BaselinesArguments(Strict, frozen=True):
    action: Literal["list", "approve", "delete", "diff"]
    name: BaselineName | None = None
    run_id: Annotated[
        RunId | None, Meta(description="To approve; by default the name's latest gate.")
    ] = None
    other_run_id: Annotated[RunId | None, Meta(description="The later of two to diff.")] = None
    only: Annotated[Aspect | None, Meta(description="Approve just this check.")] = None
    confirm: Annotated[
        bool, Meta(description="True once the user agrees to approve or delete.")
    ] = False
    cursor: Cursor = None


async def baselines(
    caller: Caller, arguments: BaselinesArguments
) -> BaselineList | BaselineDeleted | BaselineApproved | DiffResult:
    root = get_baselines_folder(caller)
    name = None if arguments.name is None else clean_baseline_name(arguments.name)
    if arguments.action == "list":
        listings = await caller.actors.store.ask(store.ListBaselines(root))
        return BaselineList(
            baselines=tuple(b for b in listings if name in (None, b.name, b.copy_of or ""))
        )
    if arguments.action == "diff":
        return await _diff_runs(caller, root, name, arguments)
    if arguments.action == "approve":
        run_id, only = arguments.run_id, arguments.only
        return await approve(caller, name, run_id, only, confirm=arguments.confirm)
    if name is None:
        raise Unavailable("bad_arguments", "Give the `name` of the baseline to delete.")
    name = await _resolve_own_name(caller, root, name)
    if not arguments.confirm:
        raise make_unconfirmed_error(f"delete the baseline “{name}” on every platform")
    if not await caller.actors.store.ask(store.DeleteBaseline(root, name)):
        raise _make_unknown_error(name)
    return BaselineDeleted(name=name, summary=f"Deleted the baseline “{name}”.")


async def _resolve_own_name(caller: Caller, root: str, name: str) -> str:
    """Returns the name under which the caller's own project stores this baseline.

    If several projects have a baseline of this name, the caller means the one from its directory.
    """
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
    runs = [await load_finished_run(caller, run_id) for run_id in ids]
    captures = [
        await _load_capture(caller, run, next((g for g in run.gates if g.pictures), None))
        for run in runs
    ]
    names = [f"run {run.plan.run_id[:8]}" for run in runs]
    if name:
        names.insert(0, f"baseline {name}")
        plan = runs[0].plan
        project = locate_baselines(caller, parse(plan.url), plan.folder).project
        stored = await caller.actors.store.ask(store.LoadBaseline(root, name, project))
        if not stored.baseline:
            raise _make_unknown_error(name)
        captures.insert(0, (stored.baseline.capture, stored.picture))
    return await _start_comparison(caller, runs[-1].plan.url, names, *captures)


class ImagesArguments(Strict, frozen=True):
    before: str
    after: str


async def diff_images(caller: Caller, arguments: ImagesArguments) -> DiffResult:
    """Compares two image files."""

    async def read_image(path: Path) -> PicturedCapture:
        try:
            if not path.is_file() or path.stat().st_size > _LARGEST_FILE:
                raise Unavailable(
                    "bad_image",
                    f"It is missing, is not a file, or is over {_LARGEST_FILE // MIB} MiB.",
                )
            return await _convert_to_capture(caller, await anyio.Path(path).read_bytes())
        except Unavailable as error:
            raise Unavailable(error.code, f"{path} cannot be compared. {error.detail}") from None
        except OSError as error:
            raise Unavailable.for_file(error) from None

    paths = Path(arguments.before), Path(arguments.after)
    have_same_name = paths[0].name == paths[1].name
    names = [f"{path.parent.name}/{path.name}" if have_same_name else path.name for path in paths]
    return await _start_comparison(caller, "", names, *[await read_image(path) for path in paths])


async def _start_comparison(
    caller: Caller, url: str, names: list[str], before: PicturedCapture, after: PicturedCapture
) -> DiffResult:
    spec = ImageComparisonSpec(label=_DIFF_LABEL, compared=tuple(names))
    stages = partial(_compare_pictures, url, before, after)
    return expect_kind(DiffResult, await start_run(caller, parse(url or _NO_PAGE), spec, stages))


async def _compare_pictures(
    url: str, before: PicturedCapture, after: PicturedCapture, active_run: ActiveRun
) -> None:
    comparison = await compare_captures(active_run, active_run.settings, before, after)
    are_gates = before[0].conditions.browser and after[0].conditions.browser
    doubts = list(explain_incomparability(before[0], after[0])) if are_gates else []
    unchanged_note = "The two pictures look the same."
    visual = VisualCheck(
        "compared", comparison.difference, notes=doubts, unchanged_note=unchanged_note
    )
    gate = Gate(
        spec=GateSpec(name=_DIFF_LABEL, aspects=("visual",)),
        url=url,
        verdict="INCONCLUSIVE",
        baseline_state="incomparable" if doubts else "compared",
        reasons=(),
        difference=comparison.difference,
        capture=after[0],
    )
    judged = decide_verdict(gate, visual)
    await save_gate(
        active_run,
        replace(judged, verdict=gate.verdict) if doubts else judged,
        {"baseline": before[1], "actual": after[1], "difference": comparison.picture},
    )


async def _load_capture(caller: Caller, run: Run, gate: Gate | None) -> PicturedCapture:
    """Loads a gate's capture and picture, or the first screenshot of any other run."""
    step = next((step for step in run.steps if step.images), None)
    file = gate.pictures.get("actual") if gate else step and step.images[0].path
    if not file:
        raise Unavailable("no_screenshot", f"Run {run.plan.run_id[:8]} has no picture.")
    picture = (await caller.actors.store.ask(store.LoadPictures(run.plan.run_id, (file,))))[file]
    if gate:
        return gate.capture, picture
    pictured = (e for e in (step.elements if step else ()) if e.image == 0)
    return await _convert_to_capture(
        caller,
        picture,
        tuple(GateElement("text", e.text, e.selector, e.box) for e in pictured if e.box),
    )


async def _convert_to_capture(
    caller: Caller, content: bytes, elements: tuple[GateElement, ...] = ()
) -> PicturedCapture:
    picture, width, height = await caller.actors.renderer.ask(AsPng(content))
    return Capture(width=width, height=height, whole_height=height, things=elements), picture


def _make_unknown_error(name: str) -> Unavailable:
    return Unavailable(
        "unknown_baseline",
        f"There is no baseline “{name}” here.",
        f"`{EVIDENT} baselines list` names them.",
    )
