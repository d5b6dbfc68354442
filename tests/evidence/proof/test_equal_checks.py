"""Which check a proof cites when several match a claim equally."""

import pytest

from evident.evidence.proof.records import RunTopic
from evident.evidence.proof.verdict import check_claims
from tests.support.proof import build_evidence, call, run


@pytest.mark.parametrize(("said", "other"), [("$24", "$240"), ("$240", "$24")])
def test_the_check_whose_words_are_in_the_sentence_is_cited(said, other):
    topics = tuple(
        RunTopic("saved test", f"Pro is {price}", "passed", ("Pro price", "$24", "$240"))
        for price in ("$24", "$240")
    )
    evidence = build_evidence(call("patch", path="pricing.html"), run("verify", topics=topics))
    claim = check_claims(f"I fixed the Pro price, which is {said} now.", evidence).claims[0]
    assert claim.status == "proven"
    assert f"“Pro is {said}”" in claim.reason and f"“Pro is {other}”" not in claim.reason
