import pytest
from hypothesis import given
from hypothesis import strategies as st

from evident.evidence.capture.urls import page_key
from evident.evidence.text.amounts import find_measures, find_prices
from evident.evidence.text.normalize import as_read, find_exact_quote


@pytest.mark.parametrize(
    ("typed", "page", "bound"),
    [
        ("costs $29", "Pro costs\u00a0$29 a month", "costs\u00a0$29"),
        ("it's free", "Yes, it’s free", "it’s free"),
        ("cancellation", "can\u00adcel\u00adla\u200btion fee", "can\u00adcel\u00adla\u200btion"),
        ("café", "the cafe\u0301 opens", "cafe\u0301"),
        ("4200円", "月額４２００円です", "４２００円"),
        ("costs $39", "Pro costs $29", None),
        ("$24", "Total $240", None),
        (" ", "anything", None),
    ],
)
def test_a_quote_binds_to_the_pages_own_spelling(typed, page, bound):
    assert find_exact_quote(typed, page) == bound


@given(st.text(), st.text())
def test_a_bound_quote_is_always_part_of_the_page(quote, around):
    text = around + quote + around
    bound = find_exact_quote(as_read(quote), text)
    assert bound is None or bound in text


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("/pricing", "/pricing/", True),
        ("/docs/", "/docs/index.html", True),
        ("/pricing", "/pricing#pro", True),
        ("/pricing", "/pricing?utm_source=x&gclid=1", True),
        ("/#/docs", "/#/docs#install", True),
        ("/", "/#/", True),
        ("/", "/#/pricing", False),
        ("/", "/#!pricing", False),
        ("/?page_id=7", "/?page_id=8", False),
    ],
)
def test_addresses_of_the_same_page_have_the_same_key(one, other, same):
    assert (
        page_key(f"https://a.example{one}") == page_key(f"https://www.a.example{other}")
    ) == same


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$29/month", [("$", 29, 29, "month")]),
        ("$29 per user per month", [("$", 29, 29, "month")]),
        ("$9 / mo.", [("$", 9, 9, "month")]),
        ("$8K-85K/year", [("$", 8000, 85000, "year")]),
        ("from $8000 to $35000 per year", [("$", 8000, 35000, "year")]),
        ("1.299,50 €", [("€", 1299.5, 1299.5, "")]),
        ("USD 1,200.25 a year", [("$", 1200.25, 1200.25, "year")]),
        ("$0.125", [("$", 0.125, 0.125, "")]),
        ("۸۸۰,۰۰۰ ریال", [("﷼", 880000, 880000, "")]),
        ("version 3.11, 29 users", []),
    ],
)
def test_prices_are_read_as_people_write_them(text, expected):
    assert [(p.unit, float(p.low), float(p.high), p.period) for p in find_prices(text)] == expected


def test_equal_amounts_in_different_units_are_equal():
    assert find_measures("two or 2 weeks")[0].value == find_measures("a 14-day trial")[0].value
    assert find_measures("12 months")[0].value == find_measures("1 year")[0].value


@given(st.text("0123456789$€.,-' kmto/"))
def test_no_string_of_digits_crashes_the_amount_parser(text):
    assert all(price.low <= price.high for price in find_prices(text))
