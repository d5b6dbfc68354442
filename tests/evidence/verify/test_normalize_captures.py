"""Compares a baseline from the first collector with a capture from the current one."""

import pytest
from msgspec.structs import replace

from evident.evidence.capture.actions import Assertion, BrowserPlan, Open
from evident.evidence.capture.assertions import judge_assertions
from evident.evidence.capture.step import COLLECTOR_VERSION, Element
from evident.evidence.compare.replay import compare_replay
from evident.evidence.fixes.locate_finding import to_site_evidence
from evident.evidence.run import Run
from evident.evidence.verify.records import Criterion, PageState
from evident.evidence.verify.saved_tests import judge_criteria
from tests.support.runs import plan
from tests.support.steps import element, step


def page(*lines, **fields):
    """Returns a page of 40-pixel lines. None is a line that takes up space but is not read."""
    placed = (replace(element(line), top=40 * n) for n, line in enumerate(lines) if line)
    return step("/", *placed, **fields)


def generated(text):
    return Element(text, role="generated")


TOP, END = ("# Plans", "## Pro", "Best offer"), "Five seats."
BEFORE = page(*TOP, "$29", END)
DIALOG = Element("Pro", role="heading", level=2, landmark="overlay")


@pytest.mark.parametrize(
    ("after", "from_first", "from_current"),
    [
        (page(*TOP, generated("Save $60"), "$24", END), "passed", "failed"),
        (page(*TOP, Element("$24", with_generated="$24 (save $60)"), END), "passed", "failed"),
        (page(*TOP, "$24", END, DIALOG), "passed", "passed"),
        (page(*TOP, "$29", END, DIALOG), "failed", "failed"),
        (page(*TOP[:2], None, "$24", END), "passed", "inconclusive"),
        (page(*TOP[:2], None, "$29", END), "failed", "inconclusive"),
        (page(*TOP[:2], "$24", END, covered_text=TOP[2:]), "passed", "inconclusive"),
        (page(*TOP[:2], "$24", END), "inconclusive", "inconclusive"),
        (page(*TOP[:2], "Team offer", "$24", END), "inconclusive", "inconclusive"),
        (page(*TOP, "$24", generated("Now $29"), END), "failed", "failed"),
        (page(*TOP, Element("$24", with_generated="CA$24"), END), "failed", "failed"),
        (page(*TOP, None, END, covered_text=("$24",)), "failed", "failed"),
    ],
)
def test_how_a_page_was_read_does_not_decide_a_test(after, from_first, from_current):
    criterion = Criterion(step=0, element=3, expected_text="$24", was="$29", approach=PageState(BEFORE.url))  # fmt: skip
    site = to_site_evidence(Run(plan=plan(), steps=(after,)))
    results = [
        judge_criteria([criterion], [BEFORE], [0], site, n)[0] for n in (1, COLLECTOR_VERSION)
    ]
    assert [result.outcome for result in results] == [from_first, from_current]
    for cited in (result.after for result in results if result.after):
        assert after.elements[cited.element].text == cited.quote


@pytest.mark.parametrize(
    ("text", "after", "expected"),
    [
        ("$24", page(*TOP, "$24"), ("passed", "met_after")),
        ("$24", page(*TOP, "$29", generated("$24")), ("passed", "unknown")),
        ("$29", page(*TOP, "$24"), ("failed", "regression")),
        ("$29", page(*TOP, covered_text=("$29",)), ("failed", "unknown")),
    ],
)
def test_a_replay_gives_a_verdict_and_does_not_credit_an_edit_with_the_upgrade(
    text, after, expected
):
    wanted = (Assertion("visible_text", text),)
    script = BrowserPlan(objective="Look", steps=(Open(url=BEFORE.url, assertions=wanted),))
    was, now = (replace(s, assertions=judge_assertions(wanted, s)) for s in (BEFORE, after))
    baseline = Run(plan=plan(kind="browse", collector=1), steps=(was,))
    replay = compare_replay(baseline, script, [0], [now], [0])
    assert (replay.outcome, replay.assertions[0].result) == expected
