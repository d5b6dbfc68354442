"""How the elements of two captures are paired, and how a change to one is worded."""

import pytest

from evident.evidence.gate.element_diff import (
    ElementPair,
    find_change,
    pair_elements,
    split_reordered,
)
from evident.evidence.gate.records import FieldValue
from tests.support.gate_records import make_element, make_lines

LONG = "Every plan includes unlimited projects and {} support from our team in Berlin"


def list_texts(pairs):
    return [tuple(side and side.text for side in pair) for pair in pairs]


def make_button(y=0, **fields):
    return make_element("Buy", y, kind="button", **fields)


def make_field(digest, text, **fields):
    return make_element("", kind="field", value=FieldValue("Plan", digest, text, **fields))


def test_a_line_with_another_number_is_paired_past_an_added_line():
    pairs = pair_elements(make_lines("Plans", "5 seats"), make_lines("Plans", "New", "6 seats"))
    assert list_texts(pairs) == [("Plans", "Plans"), (None, "New"), ("5 seats", "6 seats")]


def test_written_text_is_paired_neither_with_generated_text_nor_with_an_image():
    others = [make_element("Pro", is_generated=True), make_element("Pro", kind="image")]
    pairs = pair_elements(make_lines("Pro"), others)
    assert list_texts(pairs) == [("Pro", None), (None, "Pro"), (None, "Pro")]


def test_texts_that_only_changed_order_are_set_apart():
    pairs = list(pair_elements(make_lines("A", "B", "C", "Old"), make_lines("B", "A", "C", "New")))
    others, reordered = split_reordered(pairs)
    assert list_texts(reordered) == [(None, "B"), ("B", None)]
    assert list_texts(others) == [("A", "A"), ("C", "C"), ("Old", "New")]


@pytest.mark.parametrize(
    ("before", "after", "description"),
    [
        (None, make_button(), "the button “Buy” was added"),
        (make_element("Sale"), None, "“Sale” was removed"),
        (None, make_element("", kind="box", selector="a > b > hr"), "the box b > hr was added"),
        (make_element("$29"), make_element("$39", x=9), "“$29” became “$39”"),
        (
            make_element(LONG.format("phone")),
            make_element(LONG.format("email")),
            "“and phone support” became “and email support”",
        ),
        (
            make_button(looks={"color": "rgb(0, 0, 0)", "opacity": "1"}),
            make_button(looks={"color": "rgb(176, 0, 0)", "opacity": "0.5"}),
            "the button “Buy” changed its color from #000000 to #b00000 and opacity from 1 to 0.5",
        ),
        (make_field("a", "S"), make_field("b", "M"), "in the field “Plan”, “S” became “M”"),
        (make_field("a", None), make_field("b", None), "the field “Plan” holds another value"),
        (make_field("a", "S"), make_field("", ""), "the field “Plan” was emptied"),
        (make_field("", ""), make_field("", None, is_password=True), "the field “Plan” was filled"),
    ],
)
def test_an_edit_is_described(before, after, description):
    change = find_change(ElementPair(before, after))
    assert (change.description, change.is_geometry_only) == (description, False)


@pytest.mark.parametrize(
    ("after", "description"),
    [
        (make_button(50, x=14), "the button “Buy” moved 14 px right"),
        (make_button(42, x=-3), "the button “Buy” moved 3 px left and 8 px up"),
        (make_button(50, width=402), "the button “Buy” went from 400 × 20 to 402 × 20 px"),
    ],
)
def test_a_move_or_a_new_size_is_described_and_covers_both_positions(after, description):
    before = make_button(50)
    change = find_change(ElementPair(before, after))
    assert (change.description, change.is_geometry_only) == (description, True)
    assert change.box == before.box.joined(after.box)


@pytest.mark.parametrize(
    ("after", "offset"),
    [
        (make_button(width=401), (0, 0)),
        (make_button(looks={"box-shadow": "none"}), (0, 0)),
        (make_button(30, x=2), (2, 30)),
        (make_button(31), (0, 30)),
    ],
)
def test_rounding_a_newly_recorded_style_or_moving_with_the_page_is_no_change(after, offset):
    assert find_change(ElementPair(make_button(), after), offset) is None
