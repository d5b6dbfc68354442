"""How the probes' results become violations, unverified checks and a score."""

import pytest
from msgspec.structs import replace

from evident.evidence.capture.step import Box
from evident.evidence.gate.accessibility import (
    AxeResults,
    OwnRuleResults,
    ProbedIssue,
    UnmeasuredText,
    build_audit,
)

FAINT = ProbedIssue(
    "color-contrast",
    "#note",
    "axe-core's own words",
    text="Small print",
    what="p Small print",
    tags=("wcag2aa", "wcag143"),
    ratio=2.84,
    required=4.5,
    colours="#999999 on #ffffff",
)


def audit(*violations, doubts=(), passed=(), own=()):
    return build_audit(AxeResults(list(violations), list(doubts), [], dict(passed)), [], own, 4.5)


def audit_pixels(ratios, *, is_large=False):
    text = UnmeasuredText(FAINT, [], 16, is_large)
    return build_audit(AxeResults([], [], [text], {}), [ratios], [], 4.5)


def test_a_contrast_violation_gives_the_text_colours_and_ratios():
    [violation] = audit(FAINT).violations
    assert violation.message == (
        "“Small print” is #999999 on #ffffff, which is 2.84:1, and needs 4.5:1"
    )
    assert (violation.criteria, violation.ratio, violation.is_blocking) == (("1.4.3",), 2.84, True)


def test_a_key_survives_a_move_and_changes_with_the_colours():
    moved = replace(FAINT, selector="footer > p", box=Box(0, 90, 10, 10))
    recoloured = replace(FAINT, colours="#aaaaaa on #ffffff")
    first, second, third = (audit(each).violations[0].key for each in (FAINT, moved, recoloured))
    # Users' accepted.json files hold these keys, so the hash must not change.
    assert first == second == "color-contrast cf7c6d44535a"
    assert third != first


def test_criteria_come_from_axes_tags_and_from_our_own_table():
    label = ProbedIssue("label", "#mail", "No label", tags=("wcag412", "wcag1411", "cat.forms"))
    assert audit(label).violations[0].criteria == ("1.3.1", "1.4.11", "3.3.2", "4.1.2")


def test_our_own_rules_set_the_impact_and_may_be_advisory():
    issues = [ProbedIssue(rule, "a", "Bad") for rule in ("keyboard-trap", "link-purpose")]
    violations = audit(own=[OwnRuleResults(issues, [], [])]).violations
    assert [(v.impact, v.is_blocking) for v in violations] == [
        ("critical", True),
        ("moderate", False),
    ]


def test_one_defect_is_reported_once_and_is_not_also_unverified():
    result = audit(FAINT, replace(FAINT, selector="p"), doubts=[FAINT])
    assert ([each.selector for each in result.violations], result.unverified) == (["#note"], ())


def test_text_that_measures_too_faint_fails_with_its_best_ratio_rounded_down():
    [violation] = audit_pixels((2.0, 4.499)).violations
    assert (violation.ratio, violation.required) == (4.49, 4.5)
    assert violation.message.startswith("Measured from pixels, part of “Small print”")


@pytest.mark.parametrize(
    ("ratios", "reason"), [(None, "could not be told apart"), ((4.0, 5.0), "from 4.0 to 5.0:1")]
)
def test_text_that_cannot_be_measured_either_way_is_unverified(ratios, reason):
    result = audit_pixels(ratios)
    assert not result.violations
    assert reason in result.unverified[0].reason


@pytest.mark.parametrize(("ratio", "is_large"), [(4.5, False), (3.0, True)])
def test_text_that_meets_the_ratio_for_its_size_passes(ratio, is_large):
    result = audit_pixels((ratio, ratio), is_large=is_large)
    assert (result.violations, result.unverified, result.score) == ((), (), 100)


def test_the_score_weighs_rules_by_impact_and_leaves_out_those_in_doubt():
    passed = {"image-alt": "critical", "list": "moderate", "color-contrast": "serious"}
    assert audit(passed=passed).score == 100
    assert audit(FAINT, passed=passed).score == 65
    assert audit(FAINT, doubts=[ProbedIssue("list", "ul", "Unsure")], passed=passed).score == 58
    assert audit(FAINT, own=[OwnRuleResults([], [], ["focus-hidden"])]).score == 50
