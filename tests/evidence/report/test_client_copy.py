"""What a client's copy of a run keeps, and what it leaves out."""

import pytest
from msgspec.structs import replace

from evident.evidence.advice import Advice, advise
from evident.evidence.answers.records import AiAnswers, Answer, Competitor, CompetitorAnalysis, Span
from evident.evidence.capture.request_log import LoggedRequest, Traffic
from evident.evidence.errors import Fault, Unavailable
from evident.evidence.findings.records import (
    CheckOutcome,
    Citation,
    HostReview,
    ModelReview,
    Review,
)
from evident.evidence.history.records import Feedback, FindingProgress, History
from evident.evidence.history.site_memory import Memory, MemoryItem, Signature
from evident.evidence.report.client_copy import for_client
from evident.evidence.report.order import number_findings
from evident.evidence.run import Receipt, Run
from evident.evidence.verify.records import CheckVerdict, Verification
from tests.support.runs import finding, plan
from tests.support.steps import step

RUN = Run(plan=plan(), steps=(step("/docs/pricing", "Pro costs $24", "Free trial"),))


def remembering(kind, value, **fields):
    return Memory((MemoryItem(key="k", kind=kind, value=value, provenance="user", recorded_at="", **fields),))  # fmt: skip


def ended_by(fault, **parts):
    return for_client(replace(RUN, receipt=Receipt(fault=fault, finished_at=""), **parts), Memory())


@pytest.mark.parametrize(
    ("cause", "shown"),
    [
        ("/Users/Jo O'Neil/shots/a.png is missing.", "[withheld] is missing."),
        ("A file in /ci/data/home cannot be read ('/ci/data/home/a.json').", "A file in [withheld] cannot be read ('[withheld]')."),
        ("/docs/pricing and https://cdn.example/a/b.js gave 404; 3/4/5 did not.", None),
        ("It says: Pay now; add seats later. Run `evident x`.", None),
    ],
)  # fmt: skip
def test_a_fault_keeps_its_cause_and_loses_local_paths_and_advice(cause, shown):
    fault = Fault.of("error", "broken", cause, "perhaps a larger review_seconds would help.")
    assert ended_by(fault).receipt.fault == Fault("error", "broken", shown or cause)


@pytest.mark.parametrize(
    ("fault", "shown"),
    [
        (Fault("timeout", "seconds_exhausted", "It ran out; raise review_seconds."), "It ran out."),
        (Unavailable("no_browser", "There is no browser; set browser_path.").fault, "An error occurred (no_browser)."),
    ],
)  # fmt: skip
def test_a_fault_with_no_separate_cause_gives_its_first_clause_or_only_its_code(fault, shown):
    assert ended_by(fault).receipt.fault.detail == shown


def test_a_text_that_quotes_a_fault_a_refusal_or_known_advice_loses_the_advice():
    fault = Fault.of("error", "http_error", "It answered HTTP 500.", "check the server.")
    refusal = LoggedRequest("https://a.example/", "refused", "It is not granted; grant it.")
    details = {
        f"The page was not read. {fault.detail}": "The page was not read. It answered HTTP 500.",
        f"It redirects. {refusal.reason}": "It redirects. It was not loaded.",
        advise("Two are called “Pro”.", Advice.GIVE_MORE_OF_LABEL, "Pro"): "Two are called “Pro”.",
        "It moved. `evident baselines approve a.b` makes this run the baseline.": "It moved.",
    }
    checks = tuple(
        CheckVerdict(name="", outcome="inconclusive", detail=detail) for detail in details
    )
    run = replace(
        RUN,
        receipt=Receipt(fault=fault, finished_at="", traffic=Traffic((refusal,))),
        verification=Verification("inconclusive", checks),
    )
    copy = for_client(run, Memory())
    assert [check.detail for check in copy.verification.checks] == list(details.values())
    assert "grant it" not in repr(copy)


@pytest.mark.parametrize(
    ("fact", "said", "shown"),
    [
        ("Margins are thin", "As margins  are thin, say so.", "As [withheld], say so."),
        ("Pro costs $24", "Say that Pro costs $24.", None),
        ("thin", "Say something.", None),
        ("x", "Add /help/refunds to /home/jo/site/a.html.", "Add /help/refunds to [withheld]."),
    ],
)
def test_a_remembered_fact_is_withheld_unless_the_site_says_it_too(fact, said, shown):
    run = replace(RUN, host_review=HostReview(said, ()))
    assert for_client(run, remembering("fact", fact)).host_review.summary == (shown or said)


def test_spans_still_point_into_an_answer_that_repeated_the_audience():
    spans = (Span(text="Try it.", start=20, kind="advice"),)
    answer = Answer(question="?", role="branded_overview", text="For night gardeners Try it.", spans=spans)  # fmt: skip
    run = replace(RUN, plan=plan(audience="night gardeners"), context=AiAnswers(answers=(answer,)))
    [shown] = for_client(run, Memory()).context.answers
    assert (shown.text, shown.text[shown.spans[0].start :]) == ("For [withheld] Try it.", "Try it.")


def test_dismissed_findings_are_removed_and_references_are_renumbered():
    def found(title, **fields):
        return finding(title, citations=(Citation(0, 0, "Pro"),), **fields)

    by_rules = (found("Absorbed"), found("Dismissed since", check="next_step"), found("Kept", priority="low"))  # fmt: skip
    checks = (CheckOutcome("offer_clarity", "issue", "Dismissed before"), CheckOutcome("next_step", "issue", "Dismissed since"))  # fmt: skip
    progress = (FindingProgress(status="new", title="Dismissed before", finding=0), FindingProgress(status="new", title="Kept", finding=2))  # fmt: skip
    run = replace(
        RUN,
        review=Review(findings=by_rules, checks=checks),
        model_review=ModelReview(findings=(found("Dismissed before", author="model"),), absorbed=(0,)),
        host_review=HostReview("", (found("The agent's", author="host"),)),
        history=History(progress=progress, feedback=(Feedback(0, "Wrong", dismissed=True),)),
    )  # fmt: skip
    since = remembering("finding_disposition", "Intended", about=Signature("Dismissed since"))
    copy = for_client(run, since)
    assert [entry.finding.title for entry in number_findings(copy)] == ["The agent's", "Kept"]
    assert [
        copy.merged_review.findings[entry.finding].title for entry in copy.history.progress
    ] == ["Kept"]
    assert [(c.outcome, c.findings) for c in copy.merged_review.checks] == [("issue", (0, 1)), ("inconclusive", ())]  # fmt: skip
    assert "Dismissed" not in repr(copy)


def test_a_competitor_that_only_the_owner_named_is_left_out():
    rivals = (
        Competitor(name="Private", url="", named_in=0, by_owner=True),
        Competitor(name="Both", url="", named_in=1, by_owner=True),
    )
    copy = for_client(replace(RUN, context=AiAnswers(competitors=rivals), analysis=CompetitorAnalysis(rivals)), Memory())  # fmt: skip
    assert [(rival.name, rival.by_owner) for rival in copy.competitors] == [("Both", False)]
    assert "Private" not in repr(copy)


@pytest.mark.parametrize(("is_remembered", "shown"), [(True, None), (False, "Is it cheap?")])
def test_only_a_typed_goal_is_shown(is_remembered, shown):
    run = replace(RUN, plan=plan(objective="Is it cheap?", goal_is_remembered=is_remembered))
    assert for_client(run, remembering("goal", "Is it cheap?")).plan.objective == shown
