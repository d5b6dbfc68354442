"""When moved texts count as one move of the rest of the page."""

import pytest

from evident.evidence.gate.element_diff import pair_elements
from evident.evidence.gate.reflows import find_reflows
from tests.support.gate_records import make_element, make_lines


def find(before, after, growth=0):
    reflows = find_reflows(list(pair_elements(before, after)), growth)
    return [(top, distance, [c.description for c in causes]) for top, distance, causes in reflows]


def test_an_added_or_removed_line_is_the_cause_of_the_move_below_it():
    short, long = make_lines("A", "B", "C"), make_lines("A", "Sale", "B", "C")
    assert find(short, long) == [(30, 30, ["“Sale” was added"])]
    assert find(long, short) == [(30, -30, ["“Sale” was removed"])]


@pytest.mark.parametrize(
    ("moves", "growth", "expected"),
    [
        pytest.param([0, 9, 0, 0], 0, [], id="one text in the middle"),
        pytest.param([0, 0, 0, 9], 0, [], id="the last text alone"),
        pytest.param([0, 0, 0, 9], 9, [(90, 9, [])], id="the last text, as the page grew"),
        pytest.param([0, 1, 1, 1], 0, [], id="rounding"),
        pytest.param([0, 9, 10, 9], 0, [(30, 9, [])], id="a move with rounding"),
        pytest.param([0, 9, 9, 9, 0], 9, [(30, 9, [])], id="a pinned footer"),
        pytest.param([9, 9, 9, 0, 0, 0, 0], 0, [], id="most texts stayed"),
        pytest.param([9, 9, 9, 20, 20], 20, [(0, 9, []), (90, 11, [])], id="two moves"),
    ],
)
def test_only_a_move_of_most_of_what_follows_is_a_reflow(moves, growth, expected):
    before = make_lines(*"ABCDEFG"[: len(moves)])
    after = [make_element(e.text, e.box.y + move) for e, move in zip(before, moves, strict=True)]
    assert find(before, after, growth) == expected
