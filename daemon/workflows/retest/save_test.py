"""`evident_save_test`: a correction that the user has confirmed, kept as a test."""

import uuid
from collections.abc import Sequence
from typing import Annotated

import anyio
from msgspec import Meta, Struct, json

from actors.store.messages import Recall, SaveTest
from daemon.context import Caller
from daemon.results import UNTRUSTED, Outcome
from daemon.workflows.inspection import Index, RunId, finished_run, step_of
from evidence.memory import current, site_key
from evidence.pages import page_key, parse
from evidence.plan import Strict, Words
from evidence.problem import Unavailable
from evidence.retest import records
from evidence.retest.approach import approach_to
from evidence.retest.checks import as_check
from evidence.retest.statements import judged
from evidence.run import Run, now
from evidence.text import clip, count

_NAMESPACE = uuid.UUID("5d0c6f0e-6f1b-4a57-9a39-0d6c1f0b7e21")


class Expectation(Strict, frozen=True):
    step: Index
    element: Index
    expected_text: Annotated[Words, Meta(description="All that the element should say.")]


class SaveTestArguments(Strict, frozen=True):
    run_id: RunId
    finding: Index
    criteria: Annotated[tuple[Expectation, ...], Meta(min_length=1, max_length=12)]
    confirm: Annotated[bool, Meta(description="True once the user has agreed to the wording.")] = (
        False
    )


class CriterionBrief(Struct, frozen=True):
    page: str
    open: tuple[str, ...]
    within: str
    was: str
    expected_text: str


class TestSaved(Outcome, frozen=True, kw_only=True):
    test_id: str
    run_id: str
    title: str
    baseline_outcome: records.Outcome
    criteria: tuple[CriterionBrief, ...]
    next_tool: str = "evident_verify"
    untrusted: str = UNTRUSTED


async def save_test(caller: Caller, arguments: SaveTestArguments) -> TestSaved:
    """Saving the same test again confirms it again."""
    run = await finished_run(caller, arguments.run_id)
    findings = run.judged.findings if run.judged and run.plan.kind in ("scan", "browse") else ()
    if arguments.finding >= len(findings):
        has = count(len(findings), "finding")
        raise Unavailable(
            "unknown_finding",
            f"There is no finding {arguments.finding}: the run has {has}, counted from 0.",
        )
    criteria = tuple(criterion_for(run, wanted, arguments.finding) for wanted in arguments.criteria)
    if len({(c.step, c.element) for c in criteria}) < len(criteria):
        raise Unavailable("bad_arguments", "Two criteria name one element; give it one statement.")
    baseline = await anyio.to_thread.run_sync(_baseline, run, criteria)
    if not arguments.confirm:
        changes = "; ".join(
            f"“{clip(c.was, 120)}” to “{clip(c.expected_text, 120)}”" for c in criteria
        )
        raise Unavailable(
            "not_confirmed",
            f"Nothing was saved. Ask the user to confirm the change from {clip(changes, 600)}, "
            "then pass confirm: true.",
        )
    site, title = site_key(parse(run.plan.url), run.plan.folder), findings[arguments.finding].title
    known = await caller.actors.store.ask(Recall(site))
    test = records.SavedTest(
        test_id=str(uuid.uuid5(_NAMESPACE, json.encode((run.plan.run_id, criteria)).decode())),
        site=site,
        url=run.plan.url,
        mobile=run.plan.mobile,
        run_id=run.plan.run_id,
        finding=arguments.finding,
        title=title,
        criteria=criteria,
        baseline_outcome=baseline,
        confirmed_at=now(),
        premises=current(known.items).premises,
        checks=tuple(as_check(title, c, run.steps[c.step]) for c in criteria),
    )
    await caller.actors.store.ask(SaveTest(test))
    return TestSaved(
        test_id=test.test_id,
        run_id=test.run_id,
        title=title,
        baseline_outcome=baseline,
        criteria=tuple(
            CriterionBrief(check.page, check.open, check.within, c.was, c.expected_text)
            for c, check in zip(criteria, test.checks, strict=True)
        ),
    )


def criterion_for(run: Run, wanted: Expectation, finding: int | None) -> records.Criterion:
    step = step_of(run, wanted.step)
    if step.fault or wanted.element >= len(step.elements):
        has = count(0 if step.fault else len(step.elements), "element")
        raise Unavailable(
            "unknown_element",
            f"There is no element {wanted.element} in step {wanted.step}, which has {has}; "
            "evident_inspect lists them.",
        )
    if not (expected := " ".join(wanted.expected_text.split())):
        raise Unavailable("bad_arguments", "`expected_text` is blank; give the whole statement.")
    return records.Criterion(
        step=wanted.step,
        element=wanted.element,
        expected_text=expected,
        was=step.elements[wanted.element].text,
        approach=approach_to(run.steps, wanted.step, wanted.element),
        finding=finding,
    )


def beside(
    criterion: records.Criterion, criteria: Sequence[records.Criterion]
) -> list[records.Criterion]:
    return [c for c in criteria if page_key(c.approach.url) == page_key(criterion.approach.url)]


def _baseline(run: Run, criteria: Sequence[records.Criterion]) -> records.Outcome:
    """A test that cannot find its place in its own baseline could never pass."""
    results = [
        judged(c, run.steps[c.step], (c.step, run.steps[c.step]), beside(c, criteria))
        for c in criteria
    ]
    for number, result in enumerate(results):
        if result.outcome == "inconclusive":
            raise Unavailable(
                "untestable",
                f"Nothing was saved, as criterion {number} could never pass. {result.detail} "
                "Choose another element, or use a checks file.",
            )
    return records.overall(result.outcome for result in results)
