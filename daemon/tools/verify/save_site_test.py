"""Saves a test about the whole site, and makes a contradiction's test cover both of its sides."""

import uuid
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, json
from msgspec.structs import replace

from evident.actors.store.messages import Recall, SaveTest
from evident.daemon.results.saved_tests import TestSaved
from evident.daemon.runs.caller import Caller
from evident.daemon.tools.verify.bind_expectations import Expectation, bind_expectation
from evident.evidence.capture.actions import Strict
from evident.evidence.errors import Unavailable
from evident.evidence.fixes.locate_finding import to_site_evidence
from evident.evidence.history.site_memory import build_memory
from evident.evidence.report.order import number_findings
from evident.evidence.run import Run, now
from evident.evidence.text.normalize import fold, to_one_line
from evident.evidence.verify.finding_subjects import list_subjects
from evident.evidence.verify.records import Criterion, FileCheck, Outcome, SavedTest
from evident.evidence.verify.saved_tests import judge_on_baseline

TEST_NAMESPACE = uuid.UUID("5d0c6f0e-6f1b-4a57-9a39-0d6c1f0b7e21")
_OF_STATUS: dict[str, Outcome] = {
    "answered": "passed",
    "not_found": "failed",
    "conflicting": "failed",
}


class SiteExpectation(Strict, frozen=True):
    fact: Annotated[str, Meta(description="Has one value everywhere.")] = ""
    value: str = ""
    nowhere_says: tuple[str, ...] = ()
    question: Annotated[str, Meta(description="Stays answered.")] = ""


async def save_site_test(
    caller: Caller, run: Run, expected: SiteExpectation, *, is_confirmed: bool
) -> TestSaved:
    fact, value, question = map(to_one_line, (expected.fact, expected.value, expected.question))
    words = tuple(filter(None, map(to_one_line, expected.nowhere_says)))
    check = FileCheck(
        name="", page="/", fact=fact, value=value, nowhere_says=words, question=question
    )
    if not check.is_site_wide or (value and not fact) or run.plan.kind != "scan":
        detail = "A test of the whole site needs a scan, and a fact, words or a question."
        raise Unavailable("bad_arguments", detail)
    title = "; ".join(check.describe_site_wide())
    if not is_confirmed:
        detail = f"Nothing was saved. Once the user agrees ({title}), pass confirm: true."
        raise Unavailable("not_confirmed", detail)
    site = run.plan.site_key
    statuses = (o.status for o in run.buyer_questions if fold(o.question) == fold(question))
    unanswered = (
        f for f in number_findings(run) if question and fold(f.finding.question) == fold(question)
    )
    test = SavedTest(
        test_id=str(uuid.uuid5(TEST_NAMESPACE, json.encode((site, check)).decode())),
        site=site,
        url=run.plan.url,
        mobile=run.plan.setup.mobile,
        locale=run.plan.setup.locale,
        run_id=run.plan.run_id,
        finding=None,
        finding_id=next((each.id for each in unanswered), ""),
        title=title,
        criteria=(),
        baseline_outcome=_OF_STATUS.get(next(statuses, ""), "inconclusive"),
        confirmed_at=now(),
        premises=build_memory((await caller.actors.store.ask(Recall(site))).items).premises,
        checks=(replace(check, name=title),),
    )
    await caller.actors.store.ask(SaveTest(test))
    return TestSaved(
        test_id=test.test_id,
        run_id=test.run_id,
        title=title,
        finding=None,
        baseline_outcome=test.baseline_outcome,
        already_passes=test.baseline_outcome == "passed",
        criteria=(),
    )


def pin_other_sides(
    run: Run, index: int, criteria: Sequence[Criterion]
) -> tuple[list[Criterion], list[FileCheck]]:
    """Returns criteria that keep the sides which the test does not change as they are.

    A browser cannot open a side that is in a PDF, so a check of the whole site covers that.
    """
    finding, covered = run.findings[index], {(c.step, c.element) for c in criteria}
    others = [
        s
        for s in list_subjects(finding, run.steps)
        if s.kind == "text" and (s.step, s.element) not in covered
    ]
    pins = [
        bind_expectation(
            run, Expectation(step=s.step, element=s.element, expected_text=s.was), index
        )
        for s in others
        if not run.steps[s.step].pdf_page
    ]
    results = judge_on_baseline(pins, to_site_evidence(run))
    kept = [pin for pin, result in zip(pins, results, strict=True) if result.outcome == "passed"]
    quotes = {citation.quote for citation in finding.citations}
    disputed = (
        f
        for f in (run.facts.facts if run.facts else ())
        if f.is_disputed and len(kept) < len(others)
    )
    subjects = [fact.subject for fact in disputed if any(v.quote in quotes for v in fact.values)]
    return kept, [
        FileCheck(name=f"“{each}” is the same everywhere", page="/", fact=each)
        for each in subjects[:1]
    ]
