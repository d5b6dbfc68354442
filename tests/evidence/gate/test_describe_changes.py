"""How changed pixels and changed elements become described regions."""

import pytest

from evident.evidence.capture.step import Box
from evident.evidence.gate.box_geometry import ChangedArea
from evident.evidence.gate.records import FieldValue, Region
from tests.support.gate_records import PAGE, compare, describe, make_capture, make_element


def make_area(x=0, y=0, width=20, height=20, pixels=200):
    return ChangedArea(Box(x, y, width, height), pixels)


def test_the_two_areas_that_a_moved_button_leaves_are_one_region():
    before, after = (make_capture(make_element("Buy", kind="button", x=x)) for x in (0, 14))
    assert compare(before, after, [make_area(0, width=14), make_area(400, width=14)]).regions == (
        Region(
            x=0,
            y=0,
            width=414,
            height=20,
            description="The button “Buy” moved 14 px right",
            elements=("#at-0",),
            changed_pixels=400,
        ),
    )


def test_a_few_pixels_are_tolerated_unless_the_text_changed():
    before, few = make_capture("5 seats"), [make_area(pixels=10)]
    same = compare(before, before, few)
    assert (same.regions, same.tolerated) == ((), 1)
    assert describe(before, make_capture("6 seats"), few, tolerance=1) == [
        "“5 seats” became “6 seats”"
    ]


def test_pixels_that_nothing_explains_are_named_by_the_element_that_fits_best():
    page = make_capture(make_element("", kind="box"), make_element("Logo", kind="image", width=30))
    assert describe(page, page, [make_area(), make_area(y=300, height=200, pixels=1200)]) == [
        "200 pixels changed at the image “Logo”",
        "1,200 pixels changed",
    ]


def test_an_edit_is_named_and_the_moves_beside_it_are_not():
    before = make_capture("$29", make_element("a month", x=40), make_element("", kind="box"))
    after = make_capture("$290", make_element("a month", x=50), make_element("", kind="box", x=9))
    assert describe(before, after, [make_area(width=400)]) == ["“$29” became “$290”"]


def test_a_region_names_three_changes_and_counts_the_others():
    assert describe(make_capture(*"12345"), make_capture(*"67890"), [make_area(height=150)]) == [
        "“1” became “6”; “2” became “7”; “3” became “8”; and 2 more"
    ]


def test_hundreds_of_areas_are_capped_without_losing_pixels():
    areas = [make_area(y=30 * index) for index in range(450)]
    page = make_capture(height=20_000)
    regions = compare(page, page, areas).regions
    assert (len(regions), sum(region.changed_pixels for region in regions)) == (401, 450 * 200)


def test_an_insertion_and_all_that_it_moves_are_one_region():
    before, after = make_capture("A", "B", "C"), make_capture("A", "Sale", "B", "C")
    [region] = compare(before, after, [make_area(y=30), make_area(y=90)]).regions
    assert region.description == "“Sale” was added, and what follows moved 30 px down"
    assert (region.box, region.changed_pixels) == (Box(0, 30, 800, 570), 400)


def test_a_reflow_hides_no_edit_above_it_or_inside_it():
    before = make_capture("$29", "A", "B", "C", "5 seats")
    moved = (make_element(text, y) for text, y in (("B", 69), ("C", 99), ("6 seats", 129)))
    assert describe(before, make_capture("$39", "A", *moved), [make_area(height=150)]) == [
        "“$29” became “$39”",
        "“5 seats” became “6 seats”",
        "From 60 px down, what follows moved 9 px down",
    ]


def test_moving_with_an_aligned_picture_is_no_change():
    before, after = (make_capture(make_element("Pro", x=x)) for x in (0, 2))
    assert describe(before, after, [make_area()], shift=(2, 0)) == ["200 pixels changed at “Pro”"]


@pytest.mark.parametrize(
    ("position", "capture_fields", "is_reported"),
    [
        pytest.param({}, {}, False, id="in the picture"),
        pytest.param({"clipped": True}, {}, True, id="scrolled out of view"),
        pytest.param({"x": 900}, {}, True, id="beyond the right edge"),
        pytest.param({"y": 700}, {}, True, id="below the picture"),
        pytest.param({}, {"unstable": (PAGE,)}, True, id="under a mask"),
        pytest.param({}, {"unstable": (PAGE,), "ignored": (PAGE,)}, False, id="ignored"),
    ],
)
def test_a_style_that_changed_no_pixels_counts_only_where_the_picture_cannot_show_it(
    position, capture_fields, is_reported
):
    before, after = (
        make_capture(make_element("Terms", looks={"color": colour}, **position), **capture_fields)
        for colour in ("black", "red")
    )
    assert describe(before, after) == ["“Terms” changed its color from black to red"] * is_reported


def test_a_changed_value_of_a_field_counts_without_pixels():
    before, after = (
        make_capture(make_element("", kind="field", value=FieldValue("Note", digest)))
        for digest in "ab"
    )
    assert describe(before, after) == ["The field “Note” holds another value"]


def test_a_box_added_below_the_picture_counts_unless_the_baseline_is_older():
    after = make_capture(make_element("", 700, kind="box", selector="hr"))
    assert describe(make_capture(), after) == ["The box hr was added"]
    assert describe(make_capture(format=1), after) == []
