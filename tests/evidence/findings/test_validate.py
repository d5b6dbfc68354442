"""The same checks apply to a model's findings and an agent's, and only the consequence differs."""

import pytest

from evident.evidence.capture.actions import ControlIdentity
from evident.evidence.capture.step import ControlChange
from evident.evidence.findings.proposal import ProposedFinding, ProposedQuote
from evident.evidence.findings.records import Citation
from evident.evidence.findings.validate import FindingValidator, Rejection
from tests.support.steps import step

ANNUAL = ControlChange(ControlIdentity("tab", "#a", "Annual"), False, True, "changed", (2,), "$24")
STEPS = [
    step("/pricing", "# Pricing", "Pro", "$29", "Save 30% a year", "Buy Pro"),
    step("/pricing", "# Pricing", "Pro", "$24", "Save 30% a year", "Buy Pro", change=ANNUAL),
    step("/faq", "# FAQ", "Pro costs $39 a month.", "—"),
]


def validate(policy, *quotes, check="information_agreement", **fields):
    offer = ProposedFinding(
        **{"title": "Pro has two prices", "change": "Fix", "acceptance": "Fixed"} | fields,
        kind="observed",
        check=check,
        citations=tuple(ProposedQuote(*quote) for quote in quotes),
    )
    validator = FindingValidator(STEPS, policy)
    return validator.validate_findings([offer])[0], validator


def test_monthly_and_annual_prices_are_no_conflict_whoever_says_so():
    by_model, dropping = validate("drop", (0, "$29"), (1, "$24"))
    by_agent, rejecting = validate("reject", (0, "$29"), (1, "$24"))
    [drop], [rejection] = dropping.drops, rejecting.rejections
    assert (by_model, by_agent, dropping.rejections, rejecting.unbound_quotes) == (
        None,
        None,
        [],
        0,
    )
    assert "different choices" in drop.reason and rejection.reason.startswith(drop.reason)
    assert "`offer_clarity`" in rejection.reason


@pytest.mark.parametrize("policy", ["drop", "reject"])
@pytest.mark.parametrize(
    ("quotes", "check"),
    [
        ([(0, "$29"), (2, "Pro costs $39 a month.")], "information_agreement"),
        ([(0, "$29"), (1, "$24"), (2, "$39")], "information_agreement"),
        ([(0, "$29"), (1, "$24"), (1, "Save 30%")], "information_agreement"),
        ([(0, "$29"), (1, "$24")], "terms_at_decision"),
    ],
    ids=["two pages", "both prices and a third", "a wrong discount", "no period is given"],
)
def test_a_true_finding_about_the_same_prices_is_accepted(policy, quotes, check):
    finding, validator = validate(policy, *quotes, check=check)
    assert [(c.step, c.quote) for c in finding.citations] == quotes
    assert (validator.drops, validator.rejections) == ([], [])


def test_a_false_quote_is_dropped_from_a_models_finding_and_rejects_an_agents():
    quotes = (0, "$29"), (2, "Pro costs $49 a month.")
    finding, dropping = validate("drop", *quotes)
    assert (finding.citations, len(dropping.drops)) == ((Citation(0, 2, "$29"),), 1)
    finding, rejecting = validate("reject", *quotes)
    reason = "The quote is not in the visible text of step 2."
    assert (finding, rejecting.rejections) == (None, [Rejection(0, 1, reason, "Pro costs $39 a month.")])  # fmt: skip


@pytest.mark.parametrize(
    ("quote", "element"),
    [((0, "Pro"), 1), ((0, "Pro", 4), 4), ((0, "Pro", 99), 1), ((0, "Pricing"), 0), ((2, "—"), 2)],
)
def test_an_agent_need_not_know_the_index_of_the_element_that_it_quotes(quote, element):
    finding, _ = validate("reject", quote)
    assert [(c.element, c.source) for c in finding.citations] == [(element, "page")]


def test_an_agents_text_is_kept_as_it_was_written():
    change = "Write:\n" + "word " * 300
    assert validate("reject", (0, "Pro"), change=change)[0].change == change
    assert len(validate("drop", (0, "Pro"), change=change)[0].change) <= 1200
