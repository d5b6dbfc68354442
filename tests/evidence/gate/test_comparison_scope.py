"""What the gate compares of varying words, pale pixels, fields and older baselines."""

import numpy as np
import pytest
from msgspec.structs import replace

from evident.evidence.capture.step import Box
from evident.evidence.gate.comparison_scope import find_comparison_scope
from evident.evidence.gate.describe_changes import describe_difference
from evident.evidence.gate.exclusion_notes import is_too_long
from evident.evidence.gate.field_values import FilledField, make_storable_value
from evident.evidence.gate.pixel_diff import find_changed_pixels
from evident.evidence.gate.records import Capture, FieldValue, GateElement
from evident.evidence.gate.varying_content import mark_varying_words, record_variation
from evident.evidence.gate.varying_words import find_varying_words, substitute_varying_words

PAGE = Box(0, 0, 800, 600)


def capture(*texts, format=2, **fields):
    things = (
        GateElement("text", text, f"p:nth-of-type({at})", Box(0, 30 * at, 400, 20))
        for at, text in enumerate(texts)
    )
    size = {"width": 800, "height": 600, "whole_height": 600}
    return Capture(format=format, things=tuple(things), **size | fields)


def said(before, after):
    found = describe_difference(
        before, after, find_comparison_scope(before, after), [], (0, 0), 0.001
    )
    return [region.description for region in found.regions]


@pytest.mark.parametrize(
    ("first", "second", "same", "changed"),
    [
        ("$29, 7 teams", "$29, 1,204 teams", "$29, 1.2k teams", "$39, 85 teams"),
        ("Join 7 teams", "Join 85 teams", "Join 7 teams", "Join NaN teams"),
        ("Ref a8f3k2", "Ref zz91q0", "Ref 480113", "Ref k2j4h5 Sold out"),
        ("Pro is fast", "Pro is simple", "Pro is very safe", "Pro is fast at $99"),
        ("$29/123席", "$29/45席", "$29/6席", "$39/123席"),
        ("$29 ref a8f3k2", "$29 ref zz91q0", "$29 ref 480113", "$29 ref undefined"),
        (
            "$29 on 5/1/2026, 11:59:58 PM",
            "$29 on 5/1/2026, 11:59:59 PM",
            "$29 on 5/2/2026, 9:00:00 AM",
            "$39 on 5/1/2026, 11:59:58 PM",
        ),
        ("$29 for 2h 3m 9s", "$29 for 2h 3m 8s", "$29 for 1h 0m 0s", "$39 for 2h 3m 9s"),
        (
            "Pro is $29. The best tool in years.",
            "Pro is $29. The setup was quick.",
            "Pro is $29. Amazing value!",
            "Pro is $39. The best tool in years.",
        ),
    ],
)
def test_only_the_words_that_varied_may_change(first, second, same, changed):
    varying = find_varying_words(first, second)
    assert substitute_varying_words(first, varying, same)[0] == first
    assert substitute_varying_words(first, varying, changed)[0] != first


def test_a_shuffled_list_and_a_rotating_quote_hide_no_change_to_an_item():
    first = capture("Team $29", "Business $59", "Plans", "Setup took an hour")
    second = capture("Business $59", "Team $29", "Plans", "We would never go back")
    marked = mark_varying_words(first, second)
    regions = describe_difference(
        second, marked, find_comparison_scope(second, marked), [], (0, 0), 0
    ).regions
    learned = record_variation(marked, second, regions, 0.001)
    baseline = capture(
        *(t.text for t in first.things), unstable=(PAGE,), variation=learned.variation
    )
    assert said(baseline, capture("Business $59", "Team $29", "Plans", "Great value")) == []
    assert said(baseline, capture("Team $39", "Business $59", "Plans", "Great value")) == [
        "“Team $29” became “Team $39”"
    ]


def with_generated(page, text):
    generated = replace(page.things[0], text=text, selector="p::after", is_generated=True)
    return replace(page, things=(*page.things, generated))


def test_generated_text_that_varies_hides_no_change_to_its_element():
    first, second = (with_generated(capture("Pro is $29"), text) for text in ("Hot", "New"))
    baseline = record_variation(mark_varying_words(first, second), second, (), 0.001)
    assert said(baseline, with_generated(capture("Pro is $29"), "Popular")) == []
    assert said(baseline, with_generated(capture("Pro is $39"), "Popular")) == [
        "“Pro is $29” became “Pro is $39”"
    ]


def test_a_line_that_an_older_baseline_masked_whole_is_compared_by_its_steady_words():
    old = capture("Pro is $29. Join 7 teams.", "Setup took an hour", format=1, unstable=(PAGE,))

    def now(price):
        loads = (capture(f"Pro is {price}. Join {n} teams.", "Great value") for n in (85, 912))
        return mark_varying_words(*loads)

    assert said(old, now("$29")) == []
    assert len(said(old, now("$39"))) == 1


def test_an_older_baseline_is_compared_only_as_far_as_it_goes():
    long, size = "word " * 500, {"height": 10}
    assert said(capture(long[:2000], format=1, **size), capture(long, **size)) == []
    old = capture("Pro", format=1, **size)
    assert said(old, with_generated(capture("Pro", **size), "New")) == []
    assert said(capture(long + "$29", **size), capture(long + "$39", **size))


def test_a_page_that_is_neither_read_nor_pictured_whole_is_too_long():
    assert is_too_long(capture(text_truncated=True, whole_height=20_000))
    assert not is_too_long(capture(text_truncated=True))


@pytest.mark.parametrize("area", [np.s_[10:90, 10:90], np.s_[50, 10:90], np.s_[10:90, 50]])
def test_a_pale_area_or_line_counts_unless_the_threshold_was_raised(area):
    white = np.full((100, 100, 3), 255, dtype=np.uint8)
    pale = white.copy()
    pale[area] = 250
    assert find_changed_pixels(pale, white, 12, (), (), align=False).mask[area].all()
    assert not find_changed_pixels(pale, white, 13, (), (), align=False).mask.any()


def test_faint_noise_does_not_count():
    random = np.random.default_rng(0)
    photograph = random.integers(20, 230, (100, 100, 3), dtype=np.uint8)
    noisy = photograph + random.integers(0, 12, photograph.shape, dtype=np.uint8)
    assert not find_changed_pixels(photograph, noisy, 12, (), (), align=False).mask.any()


@pytest.mark.parametrize(
    ("names", "value", "is_shown"),
    [
        ("Install", "npm i acme@2.1", True),
        ("Total", "$1,290.00", True),
        ("Your API key", "abc", False),
        ("Yours", "9f86d081884c7d65", False),
        ("Contact", "ada@example.com", False),
        ("Number", "4242 4242 4242 4242", False),
        ("Connect", "postgres://ada:opensesame@db/shop", False),
    ],
)
def test_a_read_only_value_is_stored_as_a_hash_if_it_may_be_private(names, value, is_shown):
    stored = make_storable_value(FilledField(names, names, value, is_password=False, is_fixed=True))
    assert stored.digest
    assert stored.text == (value if is_shown else None)


@pytest.mark.parametrize("names", ["newPassword", "card_cvc", "one-time-code"])
def test_a_value_that_could_be_guessed_from_its_hash_is_not_stored(names):
    field = FilledField("Code", names, "1234", is_password=False, is_fixed=True)
    assert make_storable_value(field) == FieldValue("Code", is_password=True)
