"""What a run's findings are taken to be about."""

import pytest

from evident.evidence.findings.records import Citation, Review
from evident.evidence.proof.run_topics import extract_topics
from evident.evidence.proof.verdict import check_claims
from evident.evidence.run import Run
from tests.support.proof import build_evidence, call, run
from tests.support.runs import finding, plan
from tests.support.steps import step


@pytest.mark.parametrize(
    ("question", "is_cited"), [("Where is my data stored?", False), ("What does it cost?", True)]
)
def test_an_unanswered_question_is_not_about_its_nearest_passage(question, is_cited):
    nearest = "There is no setup fee."
    unanswered = finding(
        f"No answer was found to “{question}”",
        rule="unanswered_question",
        citations=(Citation(0, 0, nearest),),
    )
    scan = Run(plan=plan(), steps=(step("/", nearest),), review=Review(findings=(unanswered,)))
    replay = run("verify", topics=extract_topics(scan, None))
    evidence = build_evidence(call("patch", path="pricing.html"), replay)
    [claim] = check_claims("I fixed the prices.", evidence).claims
    assert (claim.status != "proven", question in claim.reason) == (True, is_cited)
