"""A pattern that can run to the end of a repetitive text from each place in it is quadratic.

Each text here ends in what completes a match, so the match's length shows how far a search reads.
`benchmarks.patterns` has the timings.
"""

import pytest

from evident.evidence.answers import site_identity
from evident.evidence.history import site_memory
from evident.evidence.proof import synonyms, verdict
from evident.evidence.proof.reply import language, named_locations
from evident.evidence.text import lexicon
from evident.evidence.text.amounts import find_measures, find_prices
from evident.evidence.verify import json_ld_paths
from evident.sandbox import response

_, _, (_, DURATION), (_, NUMBER_OF_THINGS) = lexicon.ANSWER_PATTERNS


@pytest.mark.parametrize("separator", " '٬")
@pytest.mark.parametrize(("find", "ending"), [(find_prices, "€"), (find_measures, "days")])
def test_a_row_of_numbers_is_not_read_as_one_amount(find, ending, separator):
    [amount] = find(f"{separator.join(['123'] * 4000)} {ending}")
    assert len(amount.shown) < 40


def test_large_amounts_are_still_read_whole():
    assert [price.low for price in find_prices("1 250 000 000 000 € or $1,250,000.50")] == [
        1_250_000_000_000,
        1_250_000.5,
    ]


@pytest.mark.parametrize(
    ("pattern", "unit", "ending"),
    [
        (DURATION, "1,", "1 days"),
        (DURATION, "1", "werktage"),
        (NUMBER_OF_THINGS, "1,", "1 seats"),
        (site_identity.ADDRESS, "a-", "a.com"),
        (site_identity.ADDRESS, "1", ".2.3"),
        (site_identity._SEPARATOR, " ", "| Acme"),
        (site_memory._ADDRESS, "a.", "com"),
        (response._DECLARED, b"<meta ", b"charset=utf-8"),
        (named_locations._PAGE, "a-", "a page"),
        (named_locations._A_PAGES_NAME, "12-", "a page"),
        (verdict._SURELY_A_SITE, "1", " page"),
        (synonyms._SHAPES["length"], "1", " days"),
        (language._QUOTED, "[", "](a)"),
        (language._QUOTED, "«", "»"),
        (json_ld_paths._PART, "a[", "a]"),
    ],
)
def test_a_search_reads_only_a_short_way_from_each_place(pattern, unit, ending):
    *_, last = pattern.finditer(unit * 4000 + ending)
    assert len(last[0]) < 1100
