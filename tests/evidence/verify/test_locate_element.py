"""Finds an element again in a later capture. In these pages, a list is a container."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evident.evidence.capture.step import Element
from evident.evidence.findings.records import Citation
from evident.evidence.verify.locate_element import cite_counterpart, list_naming_elements
from tests.support.criteria import judge_change
from tests.support.layouts import grid, nested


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
    assert judge_change(BEFORE, after) == wanted


def test_a_plan_of_the_same_name_in_another_section_is_another_plan():
    before = ["## Personal", ["### Pro", "$29"], "## Business", ["### Pro", "$99"]]
    assert judge_change(before, ["## Business", ["### Pro", "$24"]]) == "inconclusive"
    assert (
        judge_change(before, ["## Business", ["### Pro", "$99"], "## Personal", ["### Pro", "$24"]])
        == "passed"
    )


def test_a_price_above_its_name_stays_with_that_name():
    before = ["# Plans", ["$9", "## Solo"], ["$29", "## Pro"]]
    assert judge_change(before, ["# Plans", ["$24", "## Pro"], ["$9", "## Solo"]]) == "passed"
    assert judge_change(before, ["# Plans", ["$29", "## Pro"], ["$24", "## Solo"]]) == "failed"


def test_a_card_with_no_label_is_known_by_its_first_line():
    pro, team = "Pro, for small teams that ship daily", "Team, for companies that need control"
    before = plans([pro, "$29"], [team, "$79"])
    assert judge_change(before, plans([team, "$79"], [pro, "$24"])) == "passed"
    renamed = plans(["Starter, for one who is trying it", "$24"], [team, "$79"])
    assert judge_change(before, renamed) == "inconclusive"


CARDS = st.tuples(
    st.sampled_from(["Solo", "Pro", "Team", "Plus"]),
    st.sampled_from(["$9", "$24", "$29", None]),
    st.sampled_from(["One seat.", "Five seats.", None]),
)


@settings(max_examples=1500)
@given(st.lists(CARDS, min_size=1, max_size=4), st.sampled_from(["", "## "]), st.booleans())
def test_whatever_becomes_of_the_cards_only_pros_own_price_passes(cards, heading, is_flat):
    def lay_out(cards):
        boxed = [[heading + name, *filter(None, rest)] for name, *rest in cards]
        return (
            ["# Pricing", *(line for box in boxed for line in box)]
            if is_flat
            else ["# Pricing", boxed]
        )

    if (
        judge_change(lay_out([SOLO, ["Pro", "$29", "Five seats."], TEAM]), lay_out(cards))
        == "passed"
    ):
        assert [price for name, price, _ in cards if name == "Pro"] == ["$24"]


@pytest.mark.parametrize(
    ("headers", "prices", "outcome"),
    [
        (("Team", "Pro"), ("$79", "$24"), "passed"),
        (("Team", "Pro"), ("$24", "$79"), "failed"),
        (("Plus", "Team"), ("$24", "$79"), "inconclusive"),
    ],
)
def test_a_price_stays_with_its_column_when_columns_move(headers, prices, outcome):
    before = ["# Plans", grid(["Plan", "Pro", "Team"], ["Price", "$29", "$79"])]
    assert (
        judge_change(before, ["# Plans", grid(["Plan", *headers], ["Price", *prices])]) == outcome
    )


def test_a_list_item_may_move_within_its_list():
    def with_items(*texts):
        return ["## Pro", [Element(text, selector="ul > li:nth-of-type(1)") for text in texts]]

    before, after = with_items("5 GB", "Backups", "Email"), with_items("Backups", "Email", "9 GB")
    assert judge_change(before, after, "5 GB", "9 GB") == "passed"


def test_whatever_has_replaced_an_element_is_cited_if_its_place_is_found():
    before = nested(BEFORE)
    assert cite_counterpart(before, 5, 7, nested(plans(FIXED, SOLO, TEAM))) == Citation(7, 2, "$24")
    assert cite_counterpart(before, 5, 7, nested(plans(SOLO, TEAM))) is None


def test_an_element_is_named_first_by_its_own_card_and_never_by_the_main_heading():
    page = nested(BEFORE).elements
    names = [page[index].text for index in list_naming_elements(page, 5)]
    assert names[0] == "Pro" and "Pricing" not in names
