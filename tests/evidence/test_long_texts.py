"""A pattern that can run to the end of a repetitive text from each place in it is quadratic.

Each text here ends in what completes a match, so the match's length shows how far a search reads.
`benchmarks.patterns` has the timings.
"""

import pytest

from evidence import lexicon, memory
from evidence.context import identity
from evidence.proof import language, names, verdict, vocabulary
from evidence.quantities import measures, prices
from evidence.retest import json_ld
from sandbox import response

_, _, (_, DURATION), (_, NUMBER_OF_THINGS) = lexicon.ANSWER_SHAPES


@pytest.mark.parametrize("separator", " '٬")
@pytest.mark.parametrize(("find", "ending"), [(prices, "€"), (measures, "days")])
def test_a_row_of_numbers_is_not_read_as_one_amount(find, ending, separator):
    [amount] = find(f"{separator.join(['123'] * 4000)} {ending}")
    assert len(amount.shown) < 40


def test_large_amounts_are_still_read_whole():
    assert [price.low for price in prices("1 250 000 000 000 € or $1,250,000.50")] == [
        1_250_000_000_000,
        1_250_000.5,
    ]


@pytest.mark.parametrize(
    ("pattern", "unit", "ending"),
    [
        (DURATION, "1,", "1 days"),
        (DURATION, "1", "werktage"),
        (NUMBER_OF_THINGS, "1,", "1 seats"),
        (identity.ADDRESS, "a-", "a.com"),
        (identity.ADDRESS, "1", ".2.3"),
        (identity._SEPARATOR, " ", "| Acme"),
        (memory._ADDRESS, "a.", "com"),
        (response._DECLARED, b"<meta ", b"charset=utf-8"),
        (names._PAGE, "a-", "a page"),
        (names._A_PAGES_NAME, "12-", "a page"),
        (verdict._SURELY_A_SITE, "1", " page"),
        (vocabulary._SHAPES["length"], "1", " days"),
        (language._QUOTED, "[", "](a)"),
        (language._QUOTED, "«", "»"),
        (json_ld._PART, "a[", "a]"),
    ],
)
def test_a_search_reads_only_a_short_way_from_each_place(pattern, unit, ending):
    *_, last = pattern.finditer(unit * 4000 + ending)
    assert len(last[0]) < 1100
