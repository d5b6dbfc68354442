"""Infers containers, tables and labels from a flat list of elements."""

import pytest
from msgspec.structs import replace

from evident.evidence.capture.step import Element
from evident.evidence.verify.page_structure import (
    infer_visual_structure,
    is_label,
    list_containers,
    parse_numbered_label,
    remove_struck_text,
)
from tests.support.layouts import grid, nested, struck
from tests.support.steps import element


@pytest.mark.parametrize("card", [["Pro", "$29"], [[["Pro", ["$29"]]]]])
def test_containers_grow_up_to_the_page_and_a_wrapper_adds_none(card):
    page = nested(["# Plans", [card, ["Team", "$79"]]]).elements
    assert list(list_containers(page, 2)) == [range(1, 3), range(1, 5), range(5)]


def test_a_price_is_not_a_heading():
    page = infer_visual_structure([element("# $29"), element("## Pro")])
    assert [each.level for each in page] == [0, 2]


@pytest.mark.parametrize(("role", "headers"), [("text", [(3, 1), (3, 2)]), ("link", [(), ()])])
def test_a_grids_first_row_heads_its_columns_unless_it_is_a_menu(role, headers):
    first_row = [Element(text, role=role) for text in ("Plan", "Pro", "Team")]
    page = infer_visual_structure(grid(first_row, ["Price", "$29", "$79"]))
    assert [cell.headers for cell in page[4:]] == headers


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Pro", True),
        ("## A heading can be as long as it likes.", True),
        ("Can I cancel my plan at any time of the year?", True),
        ("Five seats.", False),
        ("From $29", False),
        ("Most popular", False),
        ("2026", False),
        (Element("Pro", role="generated"), False),
        (Element("Backups", selector="ul > li:nth-of-type(2)"), False),
    ],
)
def test_a_label_is_a_heading_a_question_or_a_short_name(line, expected):
    assert is_label(element(line)) == expected


@pytest.mark.parametrize(
    ("label", "expected"), [("Details [2]", ("Details", 2)), ("Details", None), ("Plan [B]", None)]
)
def test_a_label_may_end_with_a_position(label, expected):
    assert parse_numbered_label(label) == expected


@pytest.mark.parametrize(
    ("line", "left"),
    [
        (struck("$29 $24", "$29"), "$24"),
        (replace(struck("$29 $24", "$29"), with_generated="$29 $24 today"), "$24 today"),
        (replace(struck("Was $29"), with_generated="Was CA$29"), ""),
    ],
)
def test_crossed_out_text_is_removed(line, left):
    assert remove_struck_text(line).strip() == left
