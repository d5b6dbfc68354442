"""`evident_save_test`, which saves a correction that the user has confirmed as a test."""

import uuid
from collections.abc import Sequence
from typing import Annotated

import anyio
from msgspec import UNSET, Meta, json
from msgspec.structs import replace

from evident.actors.store.messages import Recall, SaveTest
from evident.daemon.results.saved_tests import CriterionBrief, TestSaved
from evident.daemon.runs.caller import Caller
from evident.daemon.tools.arguments import IndexArgument, RunId
from evident.daemon.tools.stored.load_run import load_finished_run
from evident.daemon.tools.verify.bind_expectations import (
    Expectation,
    bind_expectation,
    update_link_labels,
)
from evident.daemon.tools.verify.save_site_test import (
    TEST_NAMESPACE,
    SiteExpectation,
    pin_other_sides,
    save_site_test,
)
from evident.evidence.capture.actions import Strict
from evident.evidence.errors import Unavailable
from evident.evidence.findings.records import Finding
from evident.evidence.fixes.locate_finding import to_site_evidence
from evident.evidence.history.site_memory import build_memory
from evident.evidence.report.order import NumberedFinding, find_finding
from evident.evidence.run import Run, now
from evident.evidence.text.normalize import clip, count
from evident.evidence.verify import records
from evident.evidence.verify.finding_subjects import (
    NOTHING_TO_TEST,
    FindingSubject,
    describe_subject,
    judge_relevance,
    list_subjects,
)
from evident.evidence.verify.saved_tests import describe_criterion, judge_on_baseline, to_file_check

_MAX_CHOICES = 8
_ALREADY_PASSES = (
    "This test already passes on the run that it is saved from. It guards against a change, and "
    "its pass does not show that the finding is fixed."
)
_UNCITED_TEXT = (
    "This test changes no passage that the finding cites, so it tests only its own text. Its "
    "pass does not show that the finding is fixed."
)


class SaveTestArguments(Strict, frozen=True):
    run_id: RunId
    finding: Annotated[IndexArgument | str | None, Meta(description="Its index or id.")] = None
    criteria: Annotated[tuple[Expectation, ...], Meta(max_length=12)] = ()
    whole_site: SiteExpectation | None = None
    confirm: Annotated[bool, Meta(description="True once the user has agreed to the wording.")] = (
        False
    )


async def save_test(caller: Caller, arguments: SaveTestArguments) -> TestSaved:
    """Saves a test. Saving the same test a second time confirms it again."""
    run = await load_finished_run(caller, arguments.run_id)
    if arguments.whole_site and not arguments.criteria:
        return await save_site_test(
            caller, run, arguments.whole_site, is_confirmed=arguments.confirm
        )
    if arguments.whole_site or arguments.finding is None or not arguments.criteria:
        raise Unavailable("bad_arguments", "Give `finding` with `criteria`, or else `whole_site`.")
    chosen = _find_finding(run, arguments.finding)
    finding = chosen.finding
    criteria = await anyio.to_thread.run_sync(_bind_criteria, run, chosen.index, arguments)
    outcomes = await anyio.to_thread.run_sync(_judge_baseline, run, criteria)
    met = [outcome == "passed" for outcome in outcomes]
    if (relevance := judge_relevance(criteria, met, finding, run.steps)) == "none":
        raise _unrelated_test_error(finding, run)
    note = _ALREADY_PASSES if all(met) else _UNCITED_TEXT if relevance == "page" else ""
    if not arguments.confirm:
        raise _not_confirmed_error(criteria, note)
    site_checks: list[records.FileCheck] = []
    if relevance == "finding" and finding.check == "information_agreement":
        pins, site_checks = await anyio.to_thread.run_sync(
            pin_other_sides, run, chosen.index, criteria
        )
        criteria, met = (*criteria, *pins), [*met, *[True] * len(pins)]
    test_id = str(uuid.uuid5(TEST_NAMESPACE, json.encode((run.plan.run_id, criteria)).decode()))
    title, number = finding.title, chosen.index if relevance == "finding" else None
    if number is None:
        title = describe_criterion(criteria[met.index(False)])
        criteria = tuple(replace(criterion, finding=None) for criterion in criteria)
    site = run.plan.site_key
    known = await caller.actors.store.ask(Recall(site))
    test = records.SavedTest(
        test_id=test_id,
        site=site,
        url=run.plan.url,
        mobile=run.plan.setup.mobile,
        locale=run.plan.setup.locale,
        run_id=run.plan.run_id,
        finding=number,
        title=title,
        criteria=criteria,
        baseline_outcome=records.combine_outcomes(outcomes),
        confirmed_at=now(),
        premises=build_memory(known.items).premises,
        checks=(*(to_file_check(title, c, run.steps[c.step]) for c in criteria), *site_checks),
        finding_id=chosen.id if number is not None and not all(met) else "",
    )
    await caller.actors.store.ask(SaveTest(test))
    return TestSaved(
        test_id=test.test_id,
        run_id=test.run_id,
        title=title,
        finding=number,
        baseline_outcome=test.baseline_outcome,
        already_passes=all(met),
        note=note or UNSET,
        criteria=tuple(
            CriterionBrief(
                check.page,
                check.open,
                check.within,
                c.was,
                c.expected_text,
                c.kind,
                c.field,
                is_met,
            )
            for c, check, is_met in zip(criteria, test.checks, met, strict=False)
        ),
    )


def _find_finding(run: Run, index_or_id: int | str) -> NumberedFinding:
    is_testable = run.plan.kind in ("scan", "browse")
    if is_testable and (found := find_finding(run, index_or_id)):
        return found
    has = count(len(run.findings) if is_testable else 0, "finding")
    raise Unavailable(
        "unknown_finding",
        f"There is no finding {clip(str(index_or_id), 20)}: the run has {has}; give a finding's "
        "`id`, or its index in `findings`, counted from 0.",
    )


def _bind_criteria(
    run: Run, index: int, arguments: SaveTestArguments
) -> tuple[records.Criterion, ...]:
    criteria = [bind_expectation(run, each, index) for each in arguments.criteria]
    if len({(c.step, c.kind, c.element, c.field) for c in criteria}) < len(criteria):
        raise Unavailable("bad_arguments", "Two criteria test the same thing; keep only one.")
    return update_link_labels(criteria, run.steps)


def _judge_baseline(run: Run, criteria: Sequence[records.Criterion]) -> list[records.Outcome]:
    """Returns each criterion's outcome on the run that it is saved from.

    Text that cannot be located in its own baseline could never pass, so it is refused. A link may
    be inconclusive only because the run did not request it.
    """
    results = judge_on_baseline(criteria, to_site_evidence(run))
    for number, result in enumerate(results):
        if result.outcome == "inconclusive" and result.kind == "text":
            raise Unavailable(
                "untestable",
                f"Nothing was saved, as criterion {number} could never pass. {result.detail} "
                "Choose another element, or use a checks file.",
            )
    return [result.outcome for result in results]


def _unrelated_test_error(finding: Finding, run: Run) -> Unavailable:
    if not (subjects := list_subjects(finding, run.steps)):
        return Unavailable("untestable", NOTHING_TO_TEST)
    choices = "; ".join(
        f"{describe_subject(subject, run.steps)} ({_format_arguments(subject)})"
        for subject in subjects[:_MAX_CHOICES]
    )
    return Unavailable(
        "unrelated_test",
        "Nothing was saved, because that test can pass with the finding still open. Ask for a "
        f"change in one of these instead: {choices}.",
    )


def _format_arguments(subject: FindingSubject) -> str:
    field = subject.field if subject.kind == "json_ld" else None
    given = {"element": subject.element, "link": subject.link, "field": field}
    keys = (f"{key} {value}" for key, value in given.items() if value is not None)
    return ", ".join([f"step {subject.step}", f"kind {subject.kind}", *keys])


def _not_confirmed_error(criteria: Sequence[records.Criterion], note: str) -> Unavailable:
    changes = "; ".join(f"“{clip(c.was, 120)}” to “{clip(c.expected_text, 120)}”" for c in criteria)
    return Unavailable(
        "not_confirmed",
        f"Nothing was saved. Ask the user to confirm the change from {clip(changes, 600)}, "
        f"then pass confirm: true. {note}".strip(),
    )
