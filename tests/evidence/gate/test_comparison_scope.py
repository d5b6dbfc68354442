"""What a comparison leaves out because it is ignored, varies, or is not in an older baseline."""

from msgspec.structs import replace

from evident.evidence.capture.step import Box
from evident.evidence.gate.comparison_scope import find_comparison_scope
from evident.evidence.gate.varying_content import mark_varying_words, record_variation
from tests.support.gate_records import PAGE, compare, describe, make_capture, make_element


def add_generated_text(page, text):
    generated = replace(page.things[0], text=text, selector="p::after", is_generated=True)
    return replace(page, things=(*page.things, generated))


def test_an_element_that_either_capture_ignores_is_not_compared():
    ignoring = make_capture("Monthly", "$29", ignored=(Box(0, 0, 400, 20),))
    other = make_capture("Yearly", "$39")
    for captures in ((ignoring, other), (other, ignoring)):
        scope = find_comparison_scope(*captures)
        assert [pair.element.selector for pair in scope.pairs] == ["#at-30"]
        assert scope.ignored == ignoring.ignored


def test_a_changed_background_is_repainted_and_a_changed_text_colour_is_not():
    before, after = (
        make_capture(
            make_element("Card", looks={"background-color": colour}),
            make_element("Note", 30, looks={"color": colour}),
        )
        for colour in ("white", "snow")
    )
    assert set(find_comparison_scope(before, after).repainted) == {Box(0, 0, 400, 20)}


def test_a_shuffled_list_and_a_rotating_quote_hide_no_change_to_an_item():
    first = make_capture("Team $29", "Business $59", "Plans", "Setup took an hour")
    second = make_capture("Business $59", "Team $29", "Plans", "We would never go back")
    marked = mark_varying_words(first, second)
    learned = record_variation(marked, second, compare(second, marked, tolerance=0).regions, 0.001)
    baseline = replace(first, unstable=(PAGE,), variation=learned.variation)
    assert describe(baseline, make_capture("Business $59", "Team $29", "Plans", "Great")) == []
    assert describe(baseline, make_capture("Team $39", "Business $59", "Plans", "Great")) == [
        "“Team $29” became “Team $39”"
    ]


def test_generated_text_that_varies_hides_no_change_to_its_element():
    first, second = (add_generated_text(make_capture("Pro is $29"), t) for t in ("Hot", "New"))
    baseline = record_variation(mark_varying_words(first, second), second, (), 0.001)
    assert describe(baseline, add_generated_text(make_capture("Pro is $29"), "Popular")) == []
    assert describe(baseline, add_generated_text(make_capture("Pro is $39"), "Popular")) == [
        "“Pro is $29” became “Pro is $39”"
    ]


def test_a_line_that_an_older_baseline_masked_whole_is_compared_by_its_stable_words():
    old = make_capture("Pro is $29. Join 7 teams.", "Setup was easy", format=1, unstable=(PAGE,))

    def capture_with(price):
        loads = (make_capture(f"Pro is {price}. Join {n} teams.", "Great") for n in (85, 912))
        return mark_varying_words(*loads)

    assert describe(old, capture_with("$29")) == []
    assert len(describe(old, capture_with("$39"))) == 1


def test_an_older_baseline_is_compared_only_in_what_it_recorded():
    def capture(text, **fields):
        return make_capture(text, height=10, **fields)

    long = "word " * 500
    assert describe(capture(long[:2000], format=1), capture(long)) == []
    assert describe(capture("Pro", format=1), add_generated_text(capture("Pro"), "New")) == []
    assert describe(capture(long + "$29"), capture(long + "$39"))
