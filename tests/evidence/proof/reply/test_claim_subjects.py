"""What a claim says was fixed."""

import pytest

from evident.evidence.proof.reply.claim_subjects import find_subjects
from evident.evidence.proof.reply.find_claims import find_claims


@pytest.mark.parametrize("site", ["127.0.0.1:4000", "http://localhost:4000/", "your website"])
def test_a_review_beside_a_fix_is_a_claim_of_its_own_and_nothing_that_was_fixed(site):
    claims = find_claims(f"I reviewed {site} and fixed the trial length.")
    assert {claim.family for claim in claims} == {"reviewed", "fixed"}
    assert [subject.head for subject in find_subjects(claims[0].words)] == [("trial", "length")]
