"""Compares a replay with its baseline, assertion by assertion."""

import pytest
from msgspec.structs import replace

from evident.evidence.capture.actions import Assertion, BrowserPlan, Open
from evident.evidence.capture.assertions import judge_assertions
from evident.evidence.capture.step import COLLECTOR_VERSION
from evident.evidence.compare.replay import compare_replay
from evident.evidence.errors import Fault
from evident.evidence.run import Run
from tests.support.runs import plan
from tests.support.steps import step

ASSERTIONS = (Assertion("visible_text", "It is $24."),)
SCRIPT = BrowserPlan(
    objective="Look", steps=(Open(url="https://shop.example/", assertions=ASSERTIONS),)
)


def capture(text, **fields):
    page = step("/", "# Shop", text, "Write to us.", **fields)
    return replace(page, assertions=judge_assertions(ASSERTIONS, page))


MET, UNMET = capture("It is $24."), capture("It is $29.")
PARTIAL = capture("It is $29.", text_truncated=True)
FAILED = capture("Error", fault=Fault("error", "http_error", "It returned HTTP 500."))


def compare(before, after, kind="browse"):
    """Compares two runs of one step. Each has another step first, so its number is not 0."""
    baseline = Run(
        plan=plan(kind=kind, collector=COLLECTOR_VERSION), steps=(FAILED, before or FAILED)
    )
    reached = after if isinstance(after, str) else 2
    return compare_replay(
        baseline, SCRIPT, [1 if before else None], [FAILED, FAILED, after], [reached]
    )


@pytest.mark.parametrize(
    ("before", "after", "change", "of_browse", "of_scan"),
    [
        (MET, MET, "unchanged", "passed", "passed"),
        (UNMET, UNMET, "unchanged", "failed", "passed"),
        (UNMET, MET, "met_after", "passed", "passed"),
        (MET, UNMET, "regression", "failed", "failed"),
        (MET, PARTIAL, "unknown", "inconclusive", "inconclusive"),
        (MET, FAILED, "unknown", "inconclusive", "inconclusive"),
        (MET, "It was not reached.", "unknown", "inconclusive", "inconclusive"),
        (PARTIAL, UNMET, "unknown", "failed", "inconclusive"),
        (None, MET, "unknown", "passed", "inconclusive"),
    ],
)
def test_a_plan_must_meet_its_assertions_and_a_scan_must_not_regress(
    before, after, change, of_browse, of_scan
):
    browse, scan = compare(before, after), compare(before, after, "scan")
    assert (browse.assertions[0].result, browse.outcome, scan.outcome) == (
        change,
        of_browse,
        of_scan,
    )


@pytest.mark.parametrize(
    ("after", "detail", "number"),
    [(FAILED, "It returned HTTP 500.", 2), ("Stopped.", "Stopped.", None)],
)
def test_an_assertion_says_why_its_step_failed_or_was_not_taken(after, detail, number):
    [assertion] = compare(MET, after).assertions
    assert (assertion.step, assertion.after_step, assertion.detail) == (1, number, detail)


@pytest.mark.parametrize(("before", "after"), [(UNMET, MET), (MET, UNMET), (MET, MET)])
def test_the_text_is_cited_beside_whatever_the_other_run_has_in_its_place(before, after):
    [assertion] = compare(before, after).assertions
    cited = [(each.step, each.quote) for each in (assertion.shown_before, assertion.shown_after)]
    assert cited == [(1, before.elements[1].text), (2, after.elements[1].text)]
