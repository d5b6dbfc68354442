"""The gate's verdict, its reasons, and when two pictures cannot be compared."""

import pytest

from evident.evidence.capture.actions import Viewport
from evident.evidence.gate.health.records import PageBudget, PageWeight
from evident.evidence.gate.records import (
    Audit,
    CaptureConditions,
    Difference,
    Gate,
    GateSpec,
    Region,
    UnverifiedCheck,
)
from evident.evidence.gate.verdict import VisualCheck, decide_verdict, explain_incomparability
from tests.support.gate_records import make_capture, make_violation

PRICE = Region(x=8, y=90, width=30, height=12, description="“$29” became “$39”")
SAME, NOT_CHECKED = VisualCheck("compared"), VisualCheck(None)


def make_audit(*violations, unverified=()):
    return Audit(violations, unverified, 90)


def decide(visual, audit, degraded, **fields):
    gate = Gate(
        **{
            "spec": GateSpec(name="home"),
            "url": "",
            "verdict": "PASS",
            "baseline_state": None,
            "reasons": (),
            "capture": make_capture(),
            "audit": audit,
            "degraded": degraded,
        }
        | fields
    )
    gate = decide_verdict(gate, visual)
    return gate.verdict, gate.reasons


@pytest.mark.parametrize(
    ("visual", "audit", "degraded", "verdict"),
    [
        (SAME, make_audit(), [], "PASS"),
        (VisualCheck("created", notes=["It was stored."]), None, [], "PASS"),
        (VisualCheck("compared", Difference((PRICE,))), make_audit(), [], "FAIL"),
        (SAME, make_audit(make_violation()), [], "FAIL"),
        (VisualCheck("missing", doubts=["There is none."]), make_audit(), [], "INCONCLUSIVE"),
        (NOT_CHECKED, make_audit(), ["a script is missing"], "INCONCLUSIVE"),
        (NOT_CHECKED, make_audit(make_violation()), ["a script is missing"], "FAIL"),
    ],
)
def test_a_failure_outranks_a_doubt_and_a_doubt_prevents_a_pass(visual, audit, degraded, verdict):
    assert decide(visual, audit, degraded)[0] == verdict


def test_failures_come_before_doubts_and_doubts_before_notes():
    visual = VisualCheck("compared", Difference((PRICE,)), ["A doubt."], ["A note."])
    audit = make_audit(make_violation("#first"), make_violation("#second"))
    assert decide(visual, audit, ["a script is missing"])[1] == (
        "“$29” became “$39”, at 8, 90 (30 × 12 px).",
        "WCAG 1.4.3, color-contrast, at #first and 1 more: It is faint.",
        "The capture may lack content: a script is missing.",
        "A doubt.",
        "A note.",
    )


def test_five_regions_are_listed_and_the_others_are_counted():
    _, reasons = decide(VisualCheck("compared", Difference((PRICE,) * 7)), None, [])
    assert reasons[5:] == ("2 more regions have changed.",)


def test_a_pass_says_what_was_aligned_or_tolerated():
    assert decide(VisualCheck("compared", Difference((), (2, 0), 2)), None, []) == (
        "PASS",
        (
            "The page looks the same as its baseline.",
            "The whole picture had shifted by 2, 0 px, and was aligned.",
            "2 small changes stayed under the tolerance.",
        ),
    )


def test_a_page_in_doubt_is_not_said_to_look_the_same():
    assert decide(SAME._replace(doubts=["A doubt."]), None, [])[1] == ("A doubt.",)


def test_accepted_advisory_and_unverified_results_are_named_and_do_not_fail():
    audit = make_audit(
        make_violation(accepted=True),
        make_violation(advisory=True),
        unverified=(
            UnverifiedCheck("control-boundary", (), "#mail", "It is on a gradient"),
            UnverifiedCheck("keyboard-walk", (), "", "The walk ended"),
        ),
    )
    assert decide(NOT_CHECKED, audit, []) == (
        "PASS",
        (
            "No new accessibility violation was found; the score is 90.",
            "1 known violation is accepted.",
            "1 advisory finding does not fail the gate.",
            "2 checks could not be made, so a person should look: control-boundary at #mail; "
            "The walk ended.",
        ),
    )


@pytest.mark.parametrize(
    ("conditions", "words"),
    [
        (CaptureConditions(browser="Chromium 90"), "taken with Chromium 90"),
        (CaptureConditions(fonts="9f86d081"), "other fonts"),
        (CaptureConditions(viewport=Viewport(width=800, height=600)), "taken at 800x600"),
        (CaptureConditions(selector="#team"), "“#team”, and this picture shows the whole page"),
    ],
)
def test_each_differing_condition_makes_pictures_incomparable(conditions, words):
    baseline = make_capture(conditions=conditions)
    [reason] = explain_incomparability(baseline, make_capture())
    assert words in reason
    assert not list(explain_incomparability(baseline, baseline))


def test_only_a_resource_that_the_baseline_had_must_load():
    lacking = make_capture(unloaded=("font from cdn.test",))
    [reason] = explain_incomparability(make_capture(), lacking)
    assert "had a font from cdn.test" in reason
    assert not list(explain_incomparability(lacking, make_capture()))


def test_only_the_fonts_that_both_captures_used_must_be_the_same():
    def capture(machine, **widths):
        return make_capture(conditions=CaptureConditions(fonts=machine, used_fonts=widths))

    assert not list(
        explain_incomparability(
            capture("a", serif=9.0, Lato=8.0), capture("b", serif=9.0, Inter=7.0)
        )
    )
    [reason] = explain_incomparability(capture("a", Lato=8.0), capture("a", Lato=8.5))
    assert "other fonts for “Lato”" in reason


def test_a_budget_fails_only_when_it_is_exceeded_and_shows_the_change():
    spec = GateSpec(name="home", budget=PageBudget(500_000, 12, 0))
    weights = {
        "weight": PageWeight(620_000, 12, 0.0),
        "weight_before": PageWeight(480_000, 14, 0.0),
    }
    assert decide(NOT_CHECKED, None, [], spec=spec, **weights) == (
        "FAIL",
        (
            "The page's size is 620.0 kB (140.0 kB more than before), over its budget of 500.0 kB.",
            "The page's number of requests is 12 (2 less than before), within its budget of 12.",
            "The page's layout shift is 0 (unchanged), within its budget of 0.",
        ),
    )
