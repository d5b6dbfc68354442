"""What a client's copy of a run keeps, and what it leaves out."""

import pytest
from msgspec.structs import replace

from evident.evidence.answers.records import AiAnswers, Analysis, Answer, Competitor, Span
from evident.evidence.errors import Fault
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
from tests.support.runs import finding, plan
from tests.support.steps import step

RUN = Run(plan=plan(), steps=(step("/docs/pricing", "Pro costs $24", "Free trial"),))


def remembering(kind, value, **fields):
    return Memory((MemoryItem(key="k", kind=kind, value=value, provenance="user", recorded_at="", **fields),))  # fmt: skip


@pytest.mark.parametrize(
    ("detail", "shown"),
    [
        ("/Users/Jo O'Neil/shots/a.png is missing. Restore it, or approve a run.", "[withheld] is missing."),
        ("A file in /ci/shelf/home cannot be read ('/ci/shelf/home/a.json').", "A file in [withheld] cannot be read ('[withheld]')."),
        ("It is not granted; grant it with `evident authorize https://a.example`. It was skipped.", "It is not granted. It was skipped."),
        ("The run used up its budget of seconds; raise review_seconds.", "The run used up its budget of seconds."),
        ("`evident baselines approve a.b` makes this run the baseline.", ""),
        ("/docs/pricing and https://cdn.example/a/b.js gave 404; 3/4/5 did not.", None),
        ("It says “Pay now; add seats later. Run `evident x`”.", None),
    ],
)  # fmt: skip
def test_a_fault_keeps_its_cause_and_loses_local_paths_and_advice(detail, shown):
    run = replace(RUN, receipt=Receipt(fault=Fault("error", "broken", detail), finished_at=""))
    assert for_client(run, Memory()).receipt.fault.detail == (detail if shown is None else shown)


@pytest.mark.parametrize(
    ("fact", "said", "shown"),
    [
        ("Margins are thin", "As margins  are thin, say so.", "As [withheld], say so."),
        ("Pro costs $24", "Say that Pro costs $24.", None),
        ("thin", "Say something.", None),
        ("x", "Add /help/refunds to /home/jo/site/a.html.", "Add /help/refunds to [withheld]."),
    ],
)
def test_a_reader_may_repeat_only_what_the_site_says_too(fact, said, shown):
    run = replace(RUN, host_review=HostReview(said, ()))
    assert for_client(run, remembering("fact", fact)).host_review.summary == (shown or said)


def test_spans_still_point_into_an_answer_that_repeated_the_audience():
    spans = (Span(text="Try it.", start=20, kind="advice"),)
    answer = Answer(question="?", role="branded_overview", text="For night gardeners Try it.", spans=spans)  # fmt: skip
    run = replace(RUN, plan=plan(audience="night gardeners"), context=AiAnswers(answers=(answer,)))
    [shown] = for_client(run, Memory()).context.answers
    assert (shown.text, shown.text[shown.spans[0].start :]) == ("For [withheld] Try it.", "Try it.")


def test_dismissed_findings_go_and_what_pointed_at_the_others_still_does():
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
    assert [copy.judged.findings[entry.finding].title for entry in copy.history.progress] == [
        "Kept"
    ]
    assert [(c.outcome, c.findings) for c in copy.judged.checks] == [("issue", (0, 1)), ("inconclusive", ())]  # fmt: skip
    assert "Dismissed" not in repr(copy)


def test_a_competitor_that_only_the_owner_named_is_left_out():
    rivals = (
        Competitor(name="Private", url="", named_in=0, by_owner=True),
        Competitor(name="Both", url="", named_in=1, by_owner=True),
    )
    copy = for_client(replace(RUN, context=AiAnswers(competitors=rivals), analysis=Analysis(rivals)), Memory())  # fmt: skip
    assert [(rival.name, rival.by_owner) for rival in copy.competitors] == [("Both", False)]
    assert "Private" not in repr(copy)


@pytest.mark.parametrize(("is_remembered", "shown"), [(True, None), (False, "Is it cheap?")])
def test_only_a_typed_goal_is_shown(is_remembered, shown):
    run = replace(RUN, plan=plan(objective="Is it cheap?", goal_is_remembered=is_remembered))
    assert for_client(run, remembering("goal", "Is it cheap?")).plan.objective == shown
