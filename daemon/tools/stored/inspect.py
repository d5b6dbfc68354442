"""`evident_inspect`, which reads a stored run with no network and no model."""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import replace

from evident.actors.store.messages import ListRuns
from evident.daemon.results.inspect import AnswerView, ClaimView, InspectedRun, InspectedSummary
from evident.daemon.results.run.kinds import RunResult
from evident.daemon.results.step import ElementView, InspectedStep, LinkView, PassageView, StepText
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.results import list_matches, run_result
from evident.daemon.tools.arguments import Cursor, IndexArgument, RunId
from evident.daemon.tools.site_history import has_forgotten_goal
from evident.daemon.tools.stored.load_run import get_step
from evident.evidence.answers.records import AiAnswers
from evident.evidence.capture.actions import Strict, UrlText
from evident.evidence.capture.urls import page_key
from evident.evidence.errors import Unavailable
from evident.evidence.findings.records import CheckOutcome
from evident.evidence.report.page_digest import find_new_text
from evident.evidence.run import Run
from evident.evidence.text.normalize import clip
from evident.sandbox.urls import requested_url

_LONGEST_PASSAGE = 1500


class InspectArguments(Strict, frozen=True):
    run_id: RunId | None = None
    url: Annotated[UrlText | None, Meta(description="Finds the latest run that began there.")] = (
        None
    )
    summary_only: bool = False
    step: Annotated[
        IndexArgument | None, Meta(description="One step's elements, links and controls.")
    ] = None
    text_only: Annotated[bool, Meta(description="The step as “element: text” lines.")] = False
    cursor: Cursor = None


async def inspect(
    caller: Caller, arguments: InspectArguments
) -> InspectedRun | InspectedSummary | InspectedStep | StepText:
    run = await caller.daemon.runs.load_and_repair(await _find_run_id(caller, arguments))
    if arguments.step is not None:
        return (_read_step_text if arguments.text_only else _inspect_step)(run, arguments.step)
    if arguments.text_only:
        raise Unavailable("bad_arguments", "`text_only` is for one page; give its `step` too.")
    task = caller.daemon.runs.in_progress.get(run.plan.run_id)
    result = run_result(run, caller.daemon.home, task.stage if task else None)
    if not arguments.summary_only:
        return _inspect_run(run, result)
    return InspectedSummary(
        run=result,
        kind=run.plan.kind,
        created_at=run.plan.created_at,
        matches=list_matches(run)[:1],
    )


def _inspect_run(run: Run, result: RunResult) -> InspectedRun:
    context = run.context or AiAnswers()
    return InspectedRun(
        run=result,
        kind=run.plan.kind,
        created_at=run.plan.created_at,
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
        checks=list_review_checks(run),
        facts=run.facts.facts if run.facts else UNSET,
        text=tuple(
            passage
            for number in range(len(run.steps))
            for passage in _split_into_passages(number, find_new_text(run.steps, number))
        ),
    )


def list_review_checks(run: Run) -> tuple[CheckOutcome, ...] | UnsetType:
    """Returns a review's nine checks, or UNSET for a run whose result has its own `checks`."""
    if run.outcome:
        return UNSET
    return review.checks if (review := run.merged_review) else ()


async def _find_run_id(caller: Caller, arguments: InspectArguments) -> str:
    if (arguments.run_id is None) == (arguments.url is None):
        raise Unavailable("bad_arguments", "Give either `run_id` or `url`.")
    if arguments.run_id is not None:
        return arguments.run_id
    url = requested_url(arguments.url or "")
    wanted = ListRuns(page=page_key(url.href), folder=caller.greeting.folder)
    for latest in await caller.actors.store.ask(wanted):
        if latest.url.startswith(f"{url.scheme}:"):
            plan = (await caller.daemon.runs.load_and_repair(latest.run_id)).plan
            if not await has_forgotten_goal(caller.actors, plan):
                return latest.run_id
    raise Unavailable(
        "unknown_run",
        f"No stored run began at {caller.greeting.folder or url.href}; scan it first.",
    )


def _read_step_text(run: Run, number: int) -> StepText:
    step = get_step(run, number)
    numbered = [
        f"{index}: {piece}"
        for index, element in enumerate(step.elements)
        for piece in _split_text(element.text)
    ]
    return StepText(
        run_id=run.plan.run_id,
        step=number,
        url=step.url,
        title=step.title,
        http_status=step.http_status,
        text_truncated=step.text_truncated,
        degraded=step.degraded,
        doubt=step.doubt,
        notes=step.notes,
        lines=tuple(numbered or _split_text(step.text)),
    )


def _inspect_step(run: Run, number: int) -> InspectedStep:
    step = get_step(run, number)
    return InspectedStep(
        run_id=run.plan.run_id,
        step=number,
        elements=tuple(
            ElementView(
                index,
                piece,
                element.selector,
                clip(element.with_generated, _LONGEST_PASSAGE),
                element.frame,
            )
            for index, element in enumerate(step.elements)
            for piece in _split_text(element.text)
        ),
        head=replace(step.head, json_ld=(), microdata=()),  # They are paged below.
        json_ld=_split_into_passages(number, "\n".join((*step.head.json_ld, *step.head.microdata))),
        text=() if step.elements else _split_into_passages(number, step.text),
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
        fields=step.fields,
    )


def _split_into_passages(number: int, text: str) -> tuple[PassageView, ...]:
    return tuple(PassageView(number, piece) for piece in _split_text(text))


def _split_text(text: str) -> list[str]:
    """Returns pieces that fit any page of a result, cut at a line or a word where there is one."""
    pieces = []
    while len(text) > _LONGEST_PASSAGE:
        head = text[:_LONGEST_PASSAGE]
        cut = head.rfind("\n") + 1 or head.rfind(" ") + 1 or _LONGEST_PASSAGE
        pieces.append(text[:cut])
        text = text[cut:]
    return [*pieces, text] if text else pieces
