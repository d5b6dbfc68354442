"""Finding a phrase as whole words and whole amounts."""

import pytest

from evident.evidence.text.phrase_search import find_phrase


@pytest.mark.parametrize(
    "text",
    [
        "CA$24",
        "A$24",
        "R$ 24",
        "CAD $24",
        "$24 CAD",
        "− $24",
        "-$24",
        "Credit: −$24",
        "$240",
        "$24.99",
        "$24k",
    ],
)
def test_a_different_amount_does_not_match(text):
    assert not any(find_phrase("$24", [text], same_amount=True))


@pytest.mark.parametrize(
    "text",
    ["$24", "Only $24.", "$24 USD", "Pro - $24", "Pro—$24", "$19–$24", "It is $24", "CA$31 or $24"],
)
def test_the_amount_is_found_beside_other_words(text):
    assert any(find_phrase("$24", [text], same_amount=True))


def test_a_forbidden_amount_is_found_in_any_dollar():
    assert any(find_phrase("$24", ["US$24"]))


def test_each_match_gives_the_texts_that_it_spans():
    places = find_phrase("$24 / Month", ["Pro", "$24", "/month", "Team: $24/month"])
    assert list(places) == [range(1, 3), range(3, 4)]
