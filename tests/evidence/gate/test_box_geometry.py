"""The boundary cases of the questions about boxes."""

import pytest

from evident.evidence.capture.step import Box
from evident.evidence.gate.box_geometry import (
    is_mostly_within,
    is_touching,
    is_under_tolerance,
    is_within,
)


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (90, [True, True, True]),
        (95, [False, True, True]),
        (96, [False, False, True]),
        (100, [False, False, True]),
        (101, [False, False, False]),
    ],
)
def test_a_box_is_within_then_mostly_within_then_touching_as_it_leaves_another(x, expected):
    box, outer = Box(x, 0, 10, 10), Box(0, 0, 100, 100)
    answers = [is_within(box, outer), is_mostly_within(box, [outer]), is_touching(box, outer)]
    assert answers == expected


@pytest.mark.parametrize(("side", "most_pixels"), [(5, 10), (100, 10), (200, 40)])
def test_the_tolerance_is_a_share_of_the_box_or_of_a_least_area(side, most_pixels):
    assert is_under_tolerance(Box(0, 0, side, side), most_pixels, 0.001)
    assert not is_under_tolerance(Box(0, 0, side, side), most_pixels + 1, 0.001)
