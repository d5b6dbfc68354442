"""What a step keeps of a page that is too large, and how its elements are identified."""

import pytest

from evident.evidence.capture.step import Control, Element
from evident.evidence.search.query import Objective
from evident.evidence.search.select_page_content import (
    compute_identities,
    find_focus_elements,
    find_newly_shown,
    select_controls,
    select_elements,
)
from tests.support.steps import element


@pytest.mark.parametrize(
    ("question", "expected", "focused"),
    [
        (None, [], []),
        (None, ["$24"], [2]),
        (None, ["Pro $24"], [1]),
        (None, ["Not here"], []),
        ("refunds", ["$24"], [2, 3]),
    ],
)
def test_asserted_text_is_in_focus_before_the_objectives_matches(question, expected, focused):
    elements = [Element(text) for text in ("Team $240", "Pro", "$24", "Refunds are quick.")]
    assert find_focus_elements(elements, Objective(question), expected) == focused


def test_a_long_page_keeps_its_start_and_the_elements_around_its_focus():
    kept = select_elements([Element("x")] * 5000, [4500])
    assert kept == [*range(3976), *range(4488, 4512)]


def test_the_kept_elements_fit_the_limit_on_text():
    assert select_elements([Element("x" * 50_000)] * 30, []) == list(range(12))


def test_of_too_many_controls_the_relevant_ones_are_kept_in_page_order():
    controls = [Control("details", "#c", text) for text in (*["Tea"] * 99, "Refunds")]
    kept = select_controls(controls, Objective("refund"))
    assert [control.text for control in kept] == [*["Tea"] * 79, "Refunds"]


def test_an_elements_identity_depends_on_its_section_and_not_on_its_words():
    def last(*lines):
        return compute_identities(map(element, lines))[-1]

    price = last("# Plans", "## Pro", "$24")
    assert last("# Plans", "A banner", "## Team", "$99", "## Pro", "$29") == price
    assert last("# Plans", "## Team", "$24") != price
    assert last("# Plans", "## Pro", "From", "$24") != price


@pytest.mark.parametrize(
    ("earlier", "now", "shown"),
    [
        ("a b c", "a b c", []),
        ("a b c", "c b a", []),
        ("a c", "a b c", [1]),
        ("Pro $29 Team $24", "Pro $24 Team $24", [1]),
    ],
)
def test_text_is_newly_shown_where_the_page_has_more_of_it_than_before(earlier, now, shown):
    assert find_newly_shown(earlier.split(), now.split()) == shown
