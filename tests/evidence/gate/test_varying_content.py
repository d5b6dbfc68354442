"""What two loads of a page show to vary, and what is then masked."""

import pytest
from msgspec.structs import asdict

from evident.evidence.capture.step import Box
from evident.evidence.gate.records import GateElement, Region, Variation
from evident.evidence.gate.varying_content import (
    copy_varying_marks,
    is_mostly_unstable,
    mark_varying_words,
    record_variation,
    reword_like_baseline,
)
from tests.support.gate_records import PAGE, make_capture, make_element

COUNTER = mark_varying_words(make_capture("$29, 7 teams"), make_capture("$29, 85 teams"))
CANVAS = GateElement("image", "", "canvas", PAGE, is_drawing=True)
DOT = Box(50, 50, 10, 10)


def list_varying(capture):
    return [each.text[w.start : w.end] for each in capture.things for w in each.varying]


def test_varying_words_are_marked_and_found_again_in_a_later_capture():
    assert list_varying(COUNTER) == ["7"]
    later = make_capture("$29, 1,204 teams")
    assert list_varying(copy_varying_marks(later, COUNTER.things)) == ["1,204"]


def test_a_capture_takes_only_the_varying_words_of_its_baseline():
    [element] = reword_like_baseline(make_capture("$39, 912 teams"), COUNTER)
    assert element.text == "$39, 7 teams"


@pytest.mark.parametrize(
    ("elements", "pixels", "masks"),
    [([CANVAS], 1, (PAGE,)), ([], 100, (DOT,)), ([], 1, ())],
    ids=["a whole canvas", "the region itself", "nothing under the tolerance"],
)
def test_pixels_that_differ_between_loads_are_masked(elements, pixels, masks):
    page = make_capture(*elements)
    region = Region(**asdict(DOT), description="", changed_pixels=pixels)
    assert record_variation(page, page, [region], 0.001).unstable == masks


def test_an_element_that_moves_or_is_restyled_between_loads_is_recorded():
    first, second = (
        make_capture(make_element("A", x=x), make_element("B", 30, looks={"color": colour}))
        for x, colour in ((0, "red"), (5, "blue"))
    )
    assert record_variation(first, second, (), 0.001).variation == Variation(
        moved=(Box(0, 0, 400, 20), Box(5, 0, 400, 20)), restyled=(Box(0, 30, 400, 20),)
    )


def test_a_page_is_mostly_unstable_unless_only_the_backdrop_of_its_text_varies():
    assert is_mostly_unstable(make_capture("Plans", unstable=(PAGE,)))
    assert is_mostly_unstable(make_capture(CANVAS, unstable=(PAGE,)))
    assert not is_mostly_unstable(make_capture("Plans", CANVAS, unstable=(PAGE,)))
    assert not is_mostly_unstable(make_capture("Plans", unstable=(Box(0, 0, 800, 300),)))
