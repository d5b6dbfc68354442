"""Finds the part of a page that a name refers to. In these pages, a list is a container."""

import pytest

from evident.evidence.capture.step import Element
from evident.evidence.verify.locate_section import locate_section
from evident.evidence.verify.records import Undecidable
from tests.support.layouts import grid, nested


def read_section(tree, name):
    page = nested(tree).elements
    return [page[index].text for index in locate_section(page, name)]


@pytest.mark.parametrize(
    "plans",
    [
        pytest.param([["## Pro", "$29"], ["## Team", "$79"]], id="cards"),
        pytest.param(["## Pro", "$29", "## Team", "$79"], id="headings with no cards"),
        pytest.param([["#### Pro", "# $29"], ["#### Team", "# $79"]], id="price as a heading"),
        pytest.param([["## Pro", "$29"], ["### Team", "$79"]], id="lower-level heading"),
        pytest.param(["Pro", "$29", "Team", "$79"], id="labels with no cards"),
        pytest.param([["$79", "## Team"], ["$29", "## Pro"], ["$9", "## Solo"]], id="price first"),
        pytest.param(grid(["Plan", "Pro", "Team"], ["Price", "$29", "$79"]), id="grid"),
        pytest.param(grid(["", "Pro", "Team"], ["Price", "$29", "$79"]), id="empty corner"),
    ],
)
def test_a_plan_holds_its_own_price_and_no_other(plans):
    assert sorted(read_section(["# Plans", plans], "Pro")) == ["$29", "Pro"]


def test_a_card_that_starts_with_a_plain_label_includes_its_inner_containers():
    pro, team = [["Pro", "Yearly"], "$29", "Five seats."], [["Team", "Yearly"], "$79", "Ten seats."]
    assert read_section(["# Plans", [pro, team]], "Pro") == ["Pro", "Yearly", "$29", "Five seats."]


def test_a_section_includes_its_subsections_and_ends_at_the_next_heading_of_its_level():
    page = ["# Shop", "## Help", "Write to us.", "### Phone", "Call us.", "## Jobs", "None."]
    assert read_section(page, "Help") == ["Help", "Write to us.", "Phone", "Call us."]


def test_the_last_section_does_not_include_the_footer():
    page = ["# Shop", "## Help", "Write to us.", Element("Made in Oslo", landmark="footer")]
    assert read_section(page, "Help") == ["Help", "Write to us."]


def test_an_answer_ends_at_the_next_question():
    page = ["# Help", ["Is there a trial?", "No.", "Can I cancel?", "Yes."]]
    assert read_section(page, "Is there a trial?") == ["Is there a trial?", "No."]
    assert read_section(page, "Can I cancel?") == ["Can I cancel?", "Yes."]


def test_a_tables_header_names_its_row_or_its_column():
    cells = [Element("5 GB", headers=(2, 0)), Element("50 GB", headers=(2, 1))]
    table = ["Small", "Large", "Storage", *cells]
    assert read_section(table, "Small") == ["Small", "5 GB"]
    assert read_section(table, "Storage") == ["Storage", "5 GB", "50 GB"]


@pytest.mark.parametrize("heading", ["## HELP", "## Help:", "## Help ¶"])
def test_a_name_matches_whatever_its_case_and_trailing_marks(heading):
    assert read_section(["# Shop", heading, "Write to us."], "help")[1:] == ["Write to us."]


def test_a_heading_takes_precedence_over_other_text_and_a_menu_is_ignored():
    menu = Element("Pro", landmark="navigation")
    assert read_section([menu, "Pro", "## Pro", "$29"], "Pro") == ["Pro", "$29"]
    assert read_section([menu, ["Pro", "$29"], ["Team", "$79"]], "Pro") == ["Pro", "$29"]


@pytest.mark.parametrize(
    ("page", "name", "reason"),
    [
        (["## Pro", "$29", "## Pro", "$99"], "Pro", "“Pro” names 2 sections"),
        (["# Shop", "## Limits"], "Limit", "no heading or label “Limit”. Its headings include “Limits”"),
        (["We sell tea."], "Pro", "no heading or label “Pro”.$"),
        (["# Shop", "We sell tea.", "Pro", "Call us."], "Pro", "not a heading or the start of a card"),
    ],
)  # fmt: skip
def test_a_name_that_identifies_no_single_section_is_undecidable(page, name, reason):
    with pytest.raises(Undecidable, match=reason):
        read_section(page, name)
