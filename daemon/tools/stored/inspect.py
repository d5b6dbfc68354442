"""`evident_inspect`: reading a run, with no network and no model."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from evident.actors.store.messages import ListRuns
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.results import UNTRUSTED, RunResult, ToolResult, run_result
from evident.daemon.tools.site_history import follows_a_forgotten_goal
from evident.evidence.answers.records import AiAnswers, Comparison, Competitor, Reference, Span
from evident.evidence.capture.actions import Strict, UrlText
from evident.evidence.capture.step import AssertionResult, Control, ControlChange, Head, Step
from evident.evidence.capture.urls import page_key
from evident.evidence.errors import Unavailable
from evident.evidence.findings.records import CheckOutcome
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.report.page_digest import news
from evident.evidence.run import Run, RunKind
from evident.evidence.text.normalize import clip, count
from evident.evidence.verify.records import Checked
from evident.sandbox.urls import requested_url

RunId = Annotated[str, Meta(max_length=200)]
IndexArgument = Annotated[int, Meta(ge=0)]
Cursor = Annotated[str | None, Meta(description="From the last result, to read on.")]
_PASSAGE = 1500


class RunArguments(Strict, frozen=True):
    run_id: RunId


class InspectArguments(Strict, frozen=True):
    run_id: RunId | None = None
    url: Annotated[UrlText | None, Meta(description="Finds the latest run that began there.")] = (
        None
    )
    summary_only: bool = False
    step: Annotated[
        IndexArgument | None, Meta(description="One step's elements, links and controls.")
    ] = None
    cursor: Cursor = None


class PassageView(Struct, frozen=True):
    step: int
    text: str


class AnswerView(Struct, frozen=True):
    answer: int
    question: str
    text: str
    model: str
    sources: tuple[int, ...]


class ClaimView(Struct, frozen=True):
    answer: int
    span: Span


class RunView(RunResult, frozen=True, kw_only=True):
    kind: RunKind
    created_at: str
    answers: tuple[AnswerView, ...] = ()
    claims: tuple[ClaimView, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    competitors: tuple[Competitor, ...] = ()
    sources: tuple[Reference, ...] = ()
    drops: tuple[Drop, ...] = ()
    text: tuple[PassageView, ...] = ()


class ElementView(Struct, frozen=True, omit_defaults=True):
    element: int
    text: str
    selector: str
    with_generated: str = ""


class LinkView(Struct, frozen=True):
    text: str
    href: str
    visible: bool


class StepView(ToolResult, frozen=True, kw_only=True):
    run_id: str
    step: int
    url: str
    title: str
    http_status: int | None
    text_truncated: bool
    head: Head
    change: ControlChange | None
    degraded: tuple[str, ...]
    doubt: str
    script_errors: tuple[str, ...]
    notes: tuple[str, ...]
    assertions: tuple[AssertionResult, ...]
    elements: tuple[ElementView, ...]
    text: tuple[PassageView, ...]  # of a page read with no browser, which has no elements
    controls: tuple[Control, ...]
    links: tuple[LinkView, ...]
    json_ld: tuple[PassageView, ...]
    untrusted: str = UNTRUSTED


async def inspect(caller: Caller, arguments: InspectArguments) -> RunView | StepView:
    run = await caller.daemon.runs.load(await _run_id(caller, arguments))
    if arguments.step is not None:
        return _step_view(run, arguments.step)
    work = caller.daemon.runs.at_work.get(run.plan.run_id)
    result = asdict(run_result(run, caller.daemon.home, work.stage if work else None))
    view = RunView(**result, kind=run.plan.kind, created_at=run.plan.created_at)
    if arguments.summary_only:
        return replace(
            view,
            steps=(),
            findings=(),
            journeys=(),
            digest=(),
            unvisited=(),
            matches=view.matches[:1],
        )
    context = run.context or AiAnswers()
    return replace(
        view,
        answers=tuple(
            AnswerView(number, a.question, a.text or a.error, a.model, (*a.sources, *a.followed))
            for number, a in enumerate(context.answers)
        ),
        claims=tuple(
            ClaimView(number, span)
            for number, answer in enumerate(context.answers)
            for span in answer.spans
            if span.kind == "fact"
        ),
        comparisons=tuple(c for answer in context.answers for c in answer.comparisons),
        competitors=tuple(replace(competitor, page=None) for competitor in run.competitors),
        sources=tuple(replace(s, text="", links=(), transfer=None) for s in context.sources),
        drops=(*(run.model_review.dropped if run.model_review else ()), *context.dropped),
        checks=checks_of(run),
        text=tuple(
            passage
            for number in range(len(run.steps))
            for passage in _passages(number, news(run.steps, number))
        ),
    )


def checks_of(run: Run) -> tuple[Checked | CheckOutcome, ...]:
    """A review's nine, or those that a run was started to make."""
    if run.outcome:
        return run.verification.checks if run.verification else ()
    return run.judged.checks if run.judged else ()


async def finished_run(caller: Caller, run_id: str) -> Run:
    run = await caller.daemon.runs.load(run_id)
    if run.receipt is None or run.plan.run_id in caller.daemon.runs.at_work:
        raise Unavailable(
            "run_in_flight", "That run is still going; wait for it with evident_finish."
        )
    return run


async def _run_id(caller: Caller, arguments: InspectArguments) -> str:
    if (arguments.run_id is None) == (arguments.url is None):
        raise Unavailable("bad_arguments", "Give either `run_id` or `url`.")
    if arguments.run_id is not None:
        return arguments.run_id
    url = requested_url(arguments.url or "")
    wanted = ListRuns(page=page_key(url.href), folder=caller.greeting.folder)
    for latest in await caller.actors.store.ask(wanted):
        if latest.url.startswith(f"{url.scheme}:"):
            plan = (await caller.daemon.runs.load(latest.run_id)).plan
            if not await follows_a_forgotten_goal(caller.actors, plan):
                return latest.run_id
    raise Unavailable(
        "unknown_run",
        f"No stored run began at {caller.greeting.folder or url.href}; scan it first.",
    )


def step_of(run: Run, number: int) -> Step:
    if number >= len(run.steps):
        raise Unavailable(
            "unknown_step",
            f"There is no step {number}: the run has {count(len(run.steps), 'step')}, counted "
            "from 0.",
        )
    return run.steps[number]


def _step_view(run: Run, number: int) -> StepView:
    step = step_of(run, number)
    return StepView(
        run_id=run.plan.run_id,
        step=number,
        elements=tuple(
            ElementView(index, piece, element.selector, clip(element.with_generated, _PASSAGE))
            for index, element in enumerate(step.elements)
            for piece in _pieces(element.text)
        ),
        head=replace(step.head, json_ld=()),  # too long for a single value
        json_ld=_passages(number, "\n".join(step.head.json_ld)),
        text=() if step.elements else _passages(number, step.text),
        links=tuple(LinkView(link.text, link.href, link.visible) for link in step.links),
        url=step.url,
        title=step.title,
        http_status=step.http_status,
        text_truncated=step.text_truncated,
        change=step.change,
        degraded=step.degraded,
        doubt=step.doubt,
        script_errors=step.script_errors,
        notes=step.notes,
        assertions=step.assertions,
        controls=step.controls,
    )


def _passages(number: int, text: str) -> tuple[PassageView, ...]:
    return tuple(PassageView(number, piece) for piece in _pieces(text))


def _pieces(text: str) -> list[str]:
    """Short enough for any page of a result, and cut at a line or a word where there is one."""
    pieces = []
    while len(text) > _PASSAGE:
        head = text[:_PASSAGE]
        cut = head.rfind("\n") + 1 or head.rfind(" ") + 1 or _PASSAGE
        pieces.append(text[:cut])
        text = text[cut:]
    return [*pieces, text] if text else pieces
