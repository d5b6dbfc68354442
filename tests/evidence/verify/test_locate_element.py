"""Finding a statement's place again, with literal pages. A list is a container."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from evident.evidence.capture.step import TextMark
from evident.evidence.verify.match_statement import judge_criterion
from evident.evidence.verify.records import Criterion, PageState
from tests.support.steps import element, step


def nested(tree):
    lines, fork = [], [0]

    def visit(node, depth):
        if isinstance(node, str):
            lines.append(replace(element(node), fork=fork[0]))
        for turn, child in enumerate(node if isinstance(node, list) else ()):
            fork[0] = depth if turn else min(fork[0], depth)
            visit(child, depth + 1)

    visit(tree, 0)
    return step("/", *lines)


def outcome(before, after, was="$29", expected="$24", **fields):
    old = nested(before)
    index = [e.text for e in old.elements].index(was)
    criterion = Criterion(
        step=0, element=index, expected_text=expected, was=was, approach=PageState(old.url)
    )
    return judge_criterion(criterion, old, (0, replace(nested(after), **fields)), ()).outcome


def plans(*cards):
    return ["# Pricing", list(cards), "Questions? Write to us."]


SOLO, TEAM = ["Solo", "$9", "One seat."], ["Team", "$79", "Ten seats."]
BEFORE = plans(SOLO, ["Pro", "$29", "Five seats."], TEAM)
FIXED = ["Pro", "$24", "Five seats."]


@pytest.mark.parametrize(
    ("after", "wanted"),
    [
        (plans(TEAM, [[FIXED]], SOLO), "passed"),
        (
            [["## Sale", "On now."], *plans(SOLO, ["Most popular", *FIXED, "Now with tea."], TEAM)],
            "passed",
        ),
        (plans(SOLO, ["Pro", "$24", "Five seats.", "Billed at $29."], TEAM), "failed"),
        (plans(SOLO, ["Pro", "$24", "$35", "Five seats."], TEAM), "failed"),
        (plans(SOLO, ["Pro", "Five seats."], ["Team", "$24", "Ten seats."]), "failed"),
        (plans(SOLO, ["Team", "$24", "Five seats."], ["Pro", "$79", "Ten seats."]), "failed"),
        (plans(SOLO, ["Plus", "$24", "Five seats."], TEAM), "inconclusive"),
        (plans(SOLO, ["Pro"], ["Plus", "$24"], TEAM), "failed"),
        (plans(SOLO, ["Pro", "$24", "$24", "Five seats."], TEAM), "inconclusive"),
        (plans(SOLO, [*FIXED, "$35"], TEAM), "failed"),
        (["# Other", [SOLO, FIXED, TEAM]], "inconclusive"),
    ],
)
def test_a_card_is_known_by_its_label(after, wanted):
    assert outcome(BEFORE, after) == wanted


def test_a_plan_of_the_same_name_in_another_section_is_another_plan():
    before = ["## Personal", ["### Pro", "$29"], "## Business", ["### Pro", "$99"]]
    assert outcome(before, ["## Business", ["### Pro", "$24"]]) == "inconclusive"
    assert (
        outcome(before, ["## Business", ["### Pro", "$99"], "## Personal", ["### Pro", "$24"]])
        == "passed"
    )


def test_a_price_above_its_name_stays_with_that_name():
    before = ["# Plans", ["$9", "## Solo"], ["$29", "## Pro"]]
    assert outcome(before, ["# Plans", ["$24", "## Pro"], ["$9", "## Solo"]]) == "passed"
    assert outcome(before, ["# Plans", ["$29", "## Pro"], ["$24", "## Solo"]]) == "failed"


@pytest.mark.parametrize(
    ("was", "expected", "beside", "wanted"),
    [
        ("30 days", "14 days", "Your trial ends after 30 days.", "failed"),
        ("No refunds.", "Refunds for a month.", "No refunds.", "failed"),
        ("A 30-day trial.", "A 14-day trial.", "Your trial ends after 30 days.", "failed"),
        ("A 30-day trial.", "A 14-day trial.", "There is a 30-day guarantee.", "passed"),
    ],
)
def test_what_is_left_fails_only_if_it_is_about_the_same_thing(was, expected, beside, wanted):
    before = ["## Terms", was, "Write to us."]
    assert outcome(before, ["## Terms", expected, "Write to us.", beside], was, expected) == wanted


def test_a_price_may_be_spaced_otherwise_and_have_its_yearly_total_beside_it():
    after = ["## Pro", "$24/month", "That is $288 a year."]
    assert outcome(["## Pro", "$29 / month"], after, "$29 / month", "$24 / month") == "passed"


def test_a_card_with_no_label_is_known_by_its_first_line():
    pro, team = "Pro, for small teams that ship daily", "Team, for companies that need control"
    before = plans([pro, "$29"], [team, "$79"])
    assert outcome(before, plans([team, "$79"], [pro, "$24"])) == "passed"
    renamed = plans(["Starter, for one who is trying it", "$24"], [team, "$79"])
    assert outcome(before, renamed) == "inconclusive"


def test_missing_evidence_neither_passes_nor_fails():
    assert outcome(BEFORE, plans(SOLO, FIXED, TEAM), text_truncated=True) == "inconclusive"
    assert (
        outcome(BEFORE, plans(SOLO, ["Pro", "Five seats."], TEAM), degraded=("data",))
        == "inconclusive"
    )


CARDS = st.tuples(
    st.sampled_from(["Solo", "Pro", "Team", "Plus"]),
    st.sampled_from(["$9", "$24", "$29", None]),
    st.sampled_from(["One seat.", "Five seats.", None]),
)


@settings(max_examples=1500)
@given(st.lists(CARDS, min_size=1, max_size=4), st.sampled_from(["", "## "]), st.booleans())
def test_whatever_becomes_of_the_cards_only_pros_own_price_passes(cards, heading, is_flat):
    def laid_out(cards):
        boxed = [[heading + name, *filter(None, rest)] for name, *rest in cards]
        return (
            ["# Pricing", *(line for box in boxed for line in box)]
            if is_flat
            else ["# Pricing", boxed]
        )

    if outcome(laid_out([SOLO, ["Pro", "$29", "Five seats."], TEAM]), laid_out(cards)) == "passed":
        assert [price for name, price, _ in cards if name == "Pro"] == ["$24"]


@pytest.mark.parametrize(
    ("now", "fields", "expected"),
    [
        ("$29 $24 / month", {"marks": (TextMark("struck", "$29"),)}, "passed"),
        ("$24 / month", {"marks": (TextMark("struck", "/ month"),)}, "failed"),
        ("$24 / month", {"with_generated": "CA$24 / month"}, "failed"),
        ("$24 / month", {"with_generated": "$24 / month Popular"}, "passed"),
    ],
)
def test_only_the_old_amount_may_be_crossed_out_and_no_style_may_change_the_new(
    now, fields, expected
):
    before, after = (
        step("/", "## Pro", "$29 / month"),
        step("/", "## Pro", replace(element(now), **fields)),
    )
    criterion = Criterion(
        step=0, element=1, expected_text=now, was="$29 / month", approach=PageState(before.url)
    )
    assert judge_criterion(criterion, before, (0, after), ()).outcome == expected
