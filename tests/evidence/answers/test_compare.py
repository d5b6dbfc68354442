"""How comparisons with the site and with competitors are bound."""

from functools import partial

import pytest

from evident.evidence.answers.compare import bind_comparisons, bind_contrasts
from evident.evidence.answers.model_reply_schemas import (
    ProposedComparison,
    ProposedCompetitor,
    ProposedContrast,
)
from evident.evidence.answers.records import Answer, Competitor
from evident.evidence.answers.report_arguments import (
    SuppliedComparison,
    SuppliedCompetitor,
    SuppliedContrast,
)
from evident.evidence.findings.proposal import ProposedQuote
from tests.support.steps import step

SITE = [step("/pricing", "# Plans", "Pro is $29 a month.")]
ANSWER = Answer(question="What does it cost?", role="branded_conditions", text="Pro is $19.")
BOLT = Competitor(
    name="Bolt", url="https://bolt.example/", named_in=1, page=step("/", "Phone support included")
)


@pytest.mark.parametrize("shape", [partial(ProposedComparison, answer=0), SuppliedComparison])
@pytest.mark.parametrize(
    ("relation", "answer_quote", "site_quote", "is_kept"),
    [
        ("in_tension", "Pro is $19", "Pro is $29", True),
        ("in_tension", "Pro is $19", None, False),
        ("in_tension", "Pro is free", "Pro is $29", False),
        ("omitted", "", "Pro is $29", True),
        ("omitted", "Pro is $19", None, False),
        ("unknown", "Pro is $19", None, True),
        ("unknown", "Pro is $19", "Not on the page", False),
    ],
)
def test_a_comparison_needs_the_true_quotes_that_its_relation_calls_for(
    shape, relation, answer_quote, site_quote, is_kept
):
    citations = (ProposedQuote(0, site_quote),) if site_quote else ()
    proposal = shape(relation=relation, answer_quote=answer_quote, citations=citations)
    kept = bind_comparisons("answer", ANSWER, [proposal], SITE, drops := [])
    assert (len(kept), len(drops)) == ((1, 0) if is_kept else (0, 1))


@pytest.mark.parametrize(
    ("shape", "contrast"),
    [
        (partial(ProposedCompetitor, competitor=0), ProposedContrast),
        (partial(SuppliedCompetitor, name=BOLT.name, url=BOLT.url), SuppliedContrast),
    ],
)
@pytest.mark.parametrize(("quote", "change"), [("Phone support", "Say so."), ("Made up", "")])
def test_a_suggested_change_is_kept_only_with_a_true_contrast(shape, contrast, quote, change):
    proposal = shape(contrasts=(contrast(topic="Support", their_quote=quote),), change="Say so.")
    bound = bind_contrasts(BOLT, proposal, SITE, 2, drops := [])
    assert (bound.change, bool(bound.contrasts), bool(drops)) == (change, bool(change), not change)
