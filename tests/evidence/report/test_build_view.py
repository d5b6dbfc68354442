"""The view of each kind of run, on runs written as literals."""

import msgspec
import pytest
from msgspec.structs import replace

from evident.evidence.capture.step import AssertionResult
from evident.evidence.errors import Fault
from evident.evidence.findings.records import HostReview, Match, ModelReview, Review
from evident.evidence.history.records import Feedback, History
from evident.evidence.report.build_view import build_view
from evident.evidence.report.summary import summary
from evident.evidence.report.view import LabelledText, ReportView
from evident.evidence.run import Receipt, Run
from evident.evidence.second_opinion.records import Opinion, SecondOpinion, VerifierConfig
from evident.evidence.verify.records import CheckVerdict, ReplayedAssertion, Verification
from tests.support.runs import finding, plan, run_saying
from tests.support.steps import step

FINISHED = Receipt(finished_at="")
HOME = step("/", "Pro costs $29")
[FAILED_GATE] = run_saying("Too faint").gates
BLOCKER = Opinion(verifier="Ada", severity="blocker", reason="It is untrue.")


def finished(planned, **parts):
    return Run(**{"plan": plan(**planned), "receipt": FINISHED} | parts)


def scan(*findings, objective=None, matches=(), **parts):
    review = Review(matches=matches, findings=findings)
    return finished({"objective": objective}, steps=(HOME,), review=review, **parts)


def checks(*outcomes, overall):
    results = tuple(CheckVerdict(name="Says $29", outcome=each, detail="") for each in outcomes)
    return finished({"kind": "check"}, steps=(HOME,), verification=Verification(overall, results))


def replay(result, after, overall):
    assertion = ReplayedAssertion(
        step=0, kind="visible_text", expected="$29", before=True, after=after, result=result
    )
    verification = Verification(overall, assertions=(assertion,))
    return finished({"kind": "verify", "baseline": "feedbeef-1"}, verification=verification)


def stopped_by(code):
    return replace(FINISHED, fault=Fault("incomplete", code, "It stopped."))


ASSERTED = replace(
    HOME,
    assertions=(
        AssertionResult(kind="visible_text", expected="$29", outcome=True),
        AssertionResult(kind="visible_text", expected="$9", outcome=False),
    ),
)
RUNS = {
    "scan": scan(finding("No terms"), finding("Clear price", kind="strength")),
    "unread scan": finished({}),
    "browse": finished({"kind": "browse"}, steps=(ASSERTED,)),
    "observe": finished({"kind": "observe"}, steps=(HOME,)),
    "mixed checks": checks("failed", "passed", overall="failed"),
    "passed checks": checks("passed", "passed", overall="passed"),
    "doubted checks": checks("passed", overall="inconclusive"),
    "replay": replay("regression", False, "failed"),
    "gate": finished({"kind": "gate"}, gates=(FAILED_GATE,)),
    "diff": finished(
        {"kind": "gate", "compared": ("a.png", "b.png")}, gates=(replace(FAILED_GATE, audit=None),)
    ),
    "turn": finished({"kind": "turn"}, second_opinion=SecondOpinion(VerifierConfig(), (BLOCKER,))),
}


@pytest.mark.parametrize(
    ("name", "headline", "lead", "stored_summary"),
    [
        ("scan", "1 thing to change on 1 page", "", "Read 1 page in 1 step; 2 findings."),
        ("unread scan", "No page could be read", "", "No page could be read."),
        ("browse", "1 of 2 assertions met", "", "Read 1 page in 1 step. Assertions: 1 met, 1 not met."),
        ("observe", "1 page read", "", "Read 1 page in 1 step."),
        ("mixed checks", "1 of 2 checks failed", "2 checks: 1 failed, 1 passed.", "Failed. 2 checks: 1 failed, 1 passed."),
        ("passed checks", "2 of 2 checks passed", "", "Passed. 2 checks: 2 passed."),
        ("doubted checks", "The checks are inconclusive", "1 check: 1 passed.", "Inconclusive. 1 check: 1 passed."),
        ("replay", "A check that passed before now fails", "1 assertion: 1 regression.", "Failed. 1 assertion: 1 regression."),
        ("gate", "The page fails the gate", "1 region changed since the baseline. 1 accessibility violation.", "FAIL. Too faint"),
        ("diff", "The two pictures differ", "1 region changed.", "FAIL. Too faint"),
        ("turn", "A verifier raised a blocker against this turn", "", "A verifier raised a blocker against this turn."),
    ],
)  # fmt: skip
def test_each_kind_of_run_has_its_own_conclusion(name, headline, lead, stored_summary):
    view = build_view(RUNS[name])
    assert (view.headline, view.lead, summary(RUNS[name])) == (headline, lead, stored_summary)
    assert msgspec.json.decode(msgspec.json.encode(view), type=ReportView) == view


@pytest.mark.parametrize(
    ("name", "sections"),
    [
        ("scan", ("findings", "steps", "review_checks", "scope_and_method")),
        ("unread scan", ("scope_and_method",)),
        ("browse", ("assertions", "steps", "scope_and_method")),
        ("mixed checks", ("check_results", "steps", "scope_and_method")),
        ("gate", ("gates",)),
        ("turn", ("turn_opinions",)),
    ],
)
def test_each_kind_of_run_has_its_own_sections(name, sections):
    assert build_view(RUNS[name]).sections == sections


def test_written_findings_come_before_the_best_match_and_those_of_rules_after_it():
    by_rules = scan(finding("No terms"), objective="Price?")
    by_agent = replace(by_rules, host_review=HostReview("Fine.", ()))
    assert build_view(by_rules).sections[:2] == ("best_matches", "findings")
    assert build_view(by_agent).sections[:2] == ("findings", "best_matches")


def test_only_the_stored_summary_quotes_the_best_match():
    run = scan(objective="Price?", matches=(Match(0, 0, "Pro costs $29", 1.0, "Plans"),))
    view = build_view(run)
    assert view.summary == "Read 1 page in 1 step; no findings."
    assert summary(run) == f"{view.summary} Best match, on /: “Pro costs $29”"
    assert view.matches == (LabelledText("Plans · https://shop.example/", "Pro costs $29"),)


def test_findings_are_numbered_in_reading_order_and_grouped_by_what_to_do():
    run = scan(
        finding("Keep", kind="strength"),
        finding("Blocked"),
        finding("Dismissed"),
        finding("Minor", priority="low"),
        finding("Major"),
        history=History(feedback=(Feedback(2, "It is intended", dismissed=True),)),
        second_opinion=SecondOpinion(VerifierConfig(), (replace(BLOCKER, finding=1),)),
    )
    view = build_view(run)
    assert [(item.number, item.index, item.title) for item in view.findings] == [
        (1, 4, "Major"), (2, 3, "Minor"), (3, 2, "Dismissed"), (4, 1, "Blocked"), (5, 0, "Keep"),
    ]  # fmt: skip
    groups = (view.to_change, view.blocked, view.to_keep)
    assert [[item.number for item in group] for group in groups] == [[1, 2], [4], [3, 5]]
    assert view.headline == "2 things to change on 1 page"
    assert view.blocked[0].objections == ("blocker from Ada: It is untrue.",)
    assert len({item.id for item in view.findings}) == 5


def test_a_models_headline_replaces_the_count():
    run = scan(finding("No terms"), model_review=ModelReview(headline="The terms are hidden"))
    assert build_view(run).headline == "The terms are hidden"


@pytest.mark.parametrize(
    ("code", "title"),
    [
        ("model_timeout", "This review is incomplete."),
        ("tokens_exhausted", "This review is incomplete."),
        ("requests_exhausted", "This run did not finish."),
    ],
)
def test_a_models_failure_is_told_apart_from_an_unfinished_run(code, title):
    view = build_view(scan(receipt=stopped_by(code)))
    assert (view.incomplete.title, view.incomplete.detail) == (title, "It stopped.")
    assert view.no_items == "Nothing is listed, but this is not a pass."


def test_a_gate_that_passed_in_an_incomplete_run_is_inconclusive():
    passed = replace(FAILED_GATE, verdict="PASS")
    view = build_view(finished({"kind": "gate"}, gates=(passed,), receipt=stopped_by("cancelled")))
    assert (view.verdict, view.headline) == ("INCONCLUSIVE", "The gate could not judge this page")


def test_a_run_that_is_still_going_says_so():
    view = build_view(Run(plan=plan()))
    assert (view.summary, view.incomplete.state) == ("No step has finished yet.", "running")


@pytest.mark.parametrize(
    ("result", "after", "overall", "expected"),
    [
        ("unchanged", True, "passed", ("passed", "unchanged", True)),
        ("unchanged", False, "passed", ("unchanged", "unchanged", True)),
        ("unchanged", False, "failed", ("failed", "unchanged, and not met", False)),
        ("met_after", True, "passed", ("passed", "met after", False)),
    ],
)
def test_a_replayed_assertion_is_routine_only_if_nothing_needs_attention(
    result, after, overall, expected
):
    [item] = build_view(replay(result, after, overall)).items
    assert (item.status, item.difference, item.is_routine) == expected


def test_retest_advice_names_the_first_run_and_is_absent_where_nothing_can_be_repeated():
    command = build_view(RUNS["replay"]).retest.command
    assert command == 'evident verify feedbeef --change "what you changed"'
    assert build_view(RUNS["diff"]).retest is build_view(RUNS["turn"]).retest is None
