"""Reading stored runs. Nothing here touches the network or a model."""

from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import asdict, replace

from actors.renderer.messages import Crop
from actors.store.layout import run_dir
from actors.store.messages import FindRun, ListRuns, LoadPictures
from daemon import paging
from daemon.context import Caller
from daemon.results import UNTRUSTED, Outcome, RunResult, run_result
from evidence import ledger
from evidence.budget import Amounts
from evidence.digest import news
from evidence.finding import CheckOutcome
from evidence.model import ModelCall, Usage, usage
from evidence.pages import page_key
from evidence.plan import Address, Strict
from evidence.problem import Unavailable
from evidence.run import Isolation, Kind, Plan, Run
from evidence.step import AssertionResult, Control, ControlChange, Head, Image, Step
from evidence.survey import Survey
from evidence.text import count
from sandbox.urls import requested_url

RunId = Annotated[str, Meta(max_length=200)]
Index = Annotated[int, Meta(ge=0)]
Cursor = Annotated[str | None, Meta(description="From the last result, to read on.")]
_PASSAGE = 1500
_LONGEST_SIDE = 1568  # the largest that the common vision models take without shrinking it


class RunArguments(Strict, frozen=True):
    run_id: RunId


async def finish(caller: Caller, arguments: RunArguments) -> RunResult:
    run = await caller.daemon.flights.load(arguments.run_id)
    if flight := caller.daemon.flights.in_flight.get(run.plan.run_id):
        return await caller.follow(flight)
    return run_result(run, caller.daemon.home)


class InspectArguments(Strict, frozen=True):
    run_id: RunId | None = None
    url: Annotated[Address | None, Meta(description="Finds the latest run that began there.")] = (
        None
    )
    summary_only: bool = False
    step: Annotated[Index | None, Meta(description="One step's elements, links and controls.")] = (
        None
    )
    cursor: Cursor = None


class Passage(Struct, frozen=True):
    step: int
    text: str


class RunView(RunResult, frozen=True, kw_only=True):
    kind: Kind
    created_at: str
    checks: tuple[CheckOutcome, ...] = ()
    text: tuple[Passage, ...] = ()


class ElementView(Struct, frozen=True):
    element: int
    text: str
    selector: str


class LinkView(Struct, frozen=True):
    text: str
    href: str
    visible: bool


class StepView(Outcome, frozen=True, kw_only=True):
    run_id: str
    step: int
    url: str
    title: str
    http_status: int | None
    text_truncated: bool
    head: Head
    change: ControlChange | None
    degraded: tuple[str, ...]
    notes: tuple[str, ...]
    assertions: tuple[AssertionResult, ...]
    elements: tuple[ElementView, ...]
    text: tuple[Passage, ...]  # of a page read with no browser, which has no elements
    controls: tuple[Control, ...]
    links: tuple[LinkView, ...]
    json_ld: tuple[Passage, ...]
    untrusted: str = UNTRUSTED


async def inspect(caller: Caller, arguments: InspectArguments) -> RunView | StepView:
    run = await caller.daemon.flights.load(await _run_id(caller, arguments))
    if arguments.step is not None:
        return _step_view(run, arguments.step)
    result = asdict(run_result(run, caller.daemon.home))
    view = RunView(**result, kind=run.plan.kind, created_at=run.plan.created_at)
    if arguments.summary_only:
        return replace(
            view, steps=(), findings=(), digest=(), unvisited=(), matches=view.matches[:1]
        )
    return replace(
        view,
        checks=run.judged.checks if run.judged else (),
        text=tuple(
            p
            for number, step in enumerate(run.steps)
            for p in _passages(number, news(run.steps, number))
        ),
    )


class ScreenshotArguments(Strict, frozen=True):
    run_id: RunId
    step: Index
    cursor: Cursor = None


class Picture(Struct, frozen=True):
    mime_type: str
    width: int
    height: int
    data: bytes


class Screenshot(Outcome, frozen=True, kw_only=True):
    run_id: str
    step: int
    url: str
    path: str  # of the whole stored image
    width: int
    height: int
    label: str
    top: int  # where `image` starts in it
    image: Picture
    untrusted: str = UNTRUSTED
    cursor: str | UnsetType = UNSET


async def screenshot(caller: Caller, arguments: ScreenshotArguments) -> Screenshot:
    run = await caller.daemon.flights.load(arguments.run_id)
    step, run_id = _step(run, arguments.step), run.plan.run_id
    pieces = [
        (image, top) for image in step.images for top in range(0, image.height, _LONGEST_SIDE)
    ]
    if not pieces:
        raise Unavailable(
            "no_screenshot", f"Step {arguments.step} has no picture; inspect it instead."
        )
    number = paging.position(arguments.cursor, len(pieces) - 1)
    image, top = pieces[number]
    stored = await caller.actors.store.ask(LoadPictures(run_id, (image.path,)))
    data, width, height = await caller.actors.renderer.ask(
        Crop(stored[image.path], top, _LONGEST_SIDE)
    )
    return Screenshot(
        run_id=run_id,
        step=arguments.step,
        url=step.url,
        path=_located(caller, run, image).path,
        width=image.width,
        height=image.height,
        label=image.label,
        top=top,
        image=Picture("image/jpeg", width, height, data),
        cursor=str(number + 1) if number + 1 < len(pieces) else UNSET,
    )


class Record(RunResult, frozen=True, kw_only=True):
    steps: tuple[Step, ...]  # type: ignore[assignment]
    run_dir: str
    plan: Plan
    isolation: Isolation | None
    spent: Amounts
    requests: tuple[ledger.Request, ...]
    request_counts: dict[ledger.Outcome, int]
    requests_omitted: int
    checks: tuple[CheckOutcome, ...]
    survey: Survey | None
    context: dict[str, list[Any]]
    usage: Usage
    model_calls: tuple[ModelCall, ...]


async def record(caller: Caller, arguments: RunArguments) -> Record:
    run = await caller.daemon.flights.load(arguments.run_id)
    traffic = run.receipt.traffic if run.receipt else ledger.Traffic()
    steps = tuple(
        replace(step, images=tuple(_located(caller, run, image) for image in step.images))
        for step in run.steps
    )
    result = asdict(run_result(run, caller.daemon.home))
    del result["steps"]
    return Record(
        **result,
        steps=steps,
        run_dir=str(run_dir(caller.daemon.home, run.plan.run_id)),
        plan=run.plan,
        isolation=run.receipt.isolation if run.receipt else None,
        spent=run.receipt.spent if run.receipt else Amounts(),
        requests=traffic.requests,
        request_counts=traffic.counts,
        requests_omitted=traffic.omitted,
        checks=run.judged.checks if run.judged else (),
        survey=run.survey,
        usage=usage(run.model_calls),
        model_calls=run.model_calls,
        context={"answers": [], "competitors": []},
    )


async def finished_run(caller: Caller, run_id: str) -> Run:
    run = await caller.daemon.flights.load(run_id)
    if run.receipt is None:
        raise Unavailable(
            "run_in_flight", "That run is still going; wait for it with evident_finish."
        )
    return run


async def _run_id(caller: Caller, arguments: InspectArguments) -> str:
    if (arguments.run_id is None) == (arguments.url is None):
        raise Unavailable("bad_arguments", "Give either `run_id` or `url`.")
    if arguments.run_id is not None:
        return (await caller.actors.store.ask(FindRun(arguments.run_id))).run_id
    url = requested_url(arguments.url or "")
    wanted = ListRuns(page=page_key(url.href), folder=caller.greeting.folder)
    for latest in await caller.actors.store.ask(wanted):
        if latest.url.startswith(f"{url.scheme}:"):
            return latest.run_id
    raise Unavailable(
        "unknown_run",
        f"No stored run began at {caller.greeting.folder or url.href}; scan it first.",
    )


def _step(run: Run, number: int) -> Step:
    if number >= len(run.steps):
        raise Unavailable(
            "unknown_step",
            f"There is no step {number}: the run has {count(len(run.steps), 'step')}, counted "
            f"from 0.",
        )
    return run.steps[number]


def _step_view(run: Run, number: int) -> StepView:
    step = _step(run, number)
    shared = {
        name: getattr(step, name)
        for name in (
            "url",
            "title",
            "http_status",
            "text_truncated",
            "change",
            "degraded",
            "notes",
            "assertions",
            "controls",
        )
    }
    return StepView(
        run_id=run.plan.run_id,
        step=number,
        elements=tuple(
            ElementView(index, piece, element.selector)
            for index, element in enumerate(step.elements)
            for piece in _pieces(element.text)
        ),
        head=replace(step.head, json_ld=()),  # too long for a single value
        json_ld=_passages(number, "\n".join(step.head.json_ld)),
        text=() if step.elements else _passages(number, step.text),
        links=tuple(LinkView(link.text, link.href, link.visible) for link in step.links),
        **shared,
    )


def _passages(number: int, text: str) -> tuple[Passage, ...]:
    return tuple(Passage(number, piece) for piece in _pieces(text))


def _pieces(text: str) -> list[str]:
    """Short enough for any page of a result, and cut at a line or a word where there is one."""
    pieces = []
    while text:
        head = text[:_PASSAGE]
        cut = (
            len(head)
            if head == text
            else (head.rfind("\n") + 1 or head.rfind(" ") + 1 or len(head))
        )
        pieces.append(text[:cut])
        text = text[cut:]
    return pieces


def _located(caller: Caller, run: Run, image: Image) -> Image:
    return replace(image, path=str(run_dir(caller.daemon.home, run.plan.run_id) / image.path))
