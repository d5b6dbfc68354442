"""Any value that is written in a usual way is read back as that value, and as nothing else."""

from datetime import date
from decimal import Decimal

import phonenumbers
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from evident.evidence.facts.identifiers import compare_identifiers, list_identifiers
from evident.evidence.facts.sentences import Sentence
from evident.evidence.facts.times import find_dates
from evident.evidence.snapshot.records import ListedPage, Passage
from evident.evidence.text.normalize import fold

CENTS = st.one_of(st.integers(1, 9999), st.integers(1, 999_999_999))
CURRENCIES = {
    "en_US": "USD", "en_GB": "GBP", "en_IN": "INR", "de_DE": "EUR", "fr_FR": "EUR", "nl_NL": "EUR",
    "es_ES": "EUR", "de_CH": "CHF", "cs_CZ": "CZK", "pt_BR": "BRL", "pl_PL": "PLN",
}  # fmt: skip
BILLING = {"": "", "/mo": "month", " per month": "month", " a year": "year", " per night": "day"}
HOURS_IN = {"hours": 1, "days": 24, "business days": 24, "weeks": 168, "months": 720, "Tage": 24}
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
CLOCKS = ["{H}:{m:02}", "{H:02}:{m:02} Uhr", "{H}h{m:02}", "{h}:{m:02} {p}m", "{h}.{m:02}{p}m"]
MINUTES = st.integers(0, 24 * 60 - 1)
DATES = st.dates(date(2000, 1, 1), date(2099, 12, 31))
DATE_LOCALES = st.sampled_from(["en_US", "en_GB", "de", "fr", "nl", "es", "it", "pt"])
# Each country's language, and the start and length of some of its numbers.
PHONES = [("en", "+1415", 7), ("en", "+4420", 8), ("de", "+4930", 8), ("fr", "+331", 8)]
PHONE_FORMATS = [getattr(phonenumbers.PhoneNumberFormat, n) for n in ("NATIONAL", "INTERNATIONAL")]


def sentence(text, language="en", path=""):
    return Sentence(ListedPage(f"https://a.example/{path}", ""), Passage(text), text, language)


def read(text, language="en"):
    return [(v.kind, v.unit, v.low, v.high) for v in sentence(text, language).values]


def write_clock(form, minutes):
    hour, minute = divmod(minutes, 60)
    return form.format(H=hour, h=hour % 12 or 12, m=minute, p="ap"[hour // 12])


def in_hours(minutes):
    return round(Decimal(minutes) / 60, 2)


@st.composite
def phones(draw):
    """Returns a language, a number's digits, and the number as it is written at home and abroad."""
    language, start, length = draw(st.sampled_from(PHONES))
    number = phonenumbers.parse(f"{start}{draw(st.integers(2 * 10 ** (length - 1), 10**length - 1))}")  # fmt: skip
    forms = [phonenumbers.format_number(number, form) for form in PHONE_FORMATS]
    return language, str(number.national_number), forms


@given(CENTS, st.sampled_from(list(CURRENCIES)), st.sampled_from(list(BILLING)))
def test_a_price_is_read_back_in_each_countrys_format(cents, locale, billing):
    amount, code = Decimal(cents) / 100, CURRENCIES[locale]
    text = f"Pro costs {format_currency(amount, code, locale=locale)}{billing}."
    [price] = sentence(text, locale[:2]).values
    assert (price.kind, price.unit, price.low, price.high) == ("price", code, amount, amount)
    assert price.period == BILLING[billing]


@given(st.integers(1, 99_999), st.integers(0, 99_999), st.sampled_from(["-$", "–", " to $"]))
def test_a_range_of_prices_is_read_back(low, more, between):
    assert read(f"It costs ${low:,}{between}{low + more:,}.") == [("price", "USD", low, low + more)]


@given(st.integers(1, 365), st.integers(0, 30), st.sampled_from(list(HOURS_IN)))
def test_a_period_is_read_back_in_hours(low, more, unit):
    figures, hours = f"{low}–{low + more}" if more else low, HOURS_IN[unit]
    assert read(f"Allow {figures} {unit}.") == [("period", "", low * hours, (low + more) * hours)]


@given(st.integers(1, 100_000), st.sampled_from([1, 10, 100, 1000]))
def test_a_percentage_is_read_back_with_its_decimals(number, divisor):
    share = Decimal(number) / divisor % 100
    assert read(f"Uptime is {share}%.") == [("percentage", "%", share, share)]


@given(st.integers(1, 999))
def test_a_size_is_the_same_in_a_larger_unit(size):
    assert (
        read(f"{size} TB") == read(f"{size * 1000:,} GB") == [("limit", "gb", *[size * 1000] * 2)]
    )


@given(MINUTES, st.sampled_from(CLOCKS))
def test_a_time_is_read_back_from_either_clock(minutes, form):
    at = in_hours(minutes)
    assert read(f"Order by {write_clock(form, minutes)}.") == [("time", "", at, at)]


@given(
    st.lists(st.integers(0, 6), min_size=2, max_size=2),
    st.lists(MINUTES, min_size=2, max_size=2, unique=True),
    st.sampled_from(CLOCKS),
    st.sampled_from(["–", " - ", " to "]),
    st.sampled_from([3, None]),
)
def test_opening_hours_are_read_back_even_past_midnight(days, times, form, between, letters):
    (first, last), (opens, closes) = days, times
    if closes < opens < 13 * 60:
        form = CLOCKS[-1]  # Otherwise "9:00–5:00" would mean the afternoon.
    names = between.join(DAYS[day][:letters] for day in days)
    text = f"Open {names} {between.join(write_clock(form, at) for at in times)}."
    weekdays = "".join(str(day % 7) for day in range(first, last + 1 + 7 * (last < first)))
    assert read(text) == [("hours", weekdays, in_hours(opens), in_hours(closes) + 24 * (closes < opens))]  # fmt: skip


@given(DATES, DATE_LOCALES, st.sampled_from(["long", "full"]))
def test_a_date_is_read_back_in_each_language(day, locale, form):
    text, number = f"({format_date(day, form, locale)})", day.month * 100 + day.day
    [found] = find_dates(fold(text), locale[:2])
    assert (found.day, found.has_year) == (day, True)
    assert found.weekday == (day.weekday() if form == "full" else None)
    assert read(text, locale[:2]) == [("date", "", number, number)]


@given(phones())
def test_a_phone_number_is_the_same_at_home_and_abroad(phone):
    language, digits, forms = phone
    for form in forms:
        found = list_identifiers([sentence(f"Call {form} today.", language)])
        assert [(each.value.kind, each.value.unit) for each in found] == [("phone", digits[-9:])]


@given(phones(), st.integers(1, 9))
def test_a_phone_number_disagrees_with_a_mistyped_copy_and_never_with_itself(phone, shift):
    language, _, (at_home, abroad) = phone
    at = [n for n, letter in enumerate(abroad) if letter.isdigit()][-3]
    mistyped = f"{abroad[:at]}{(int(abroad[at]) + shift) % 10}{abroad[at + 1 :]}"

    def count_disagreements(*numbers):
        said = [sentence(f"Call {each}.", language, str(n)) for n, each in enumerate(numbers)]
        return len(list(compare_identifiers(list(list_identifiers(said)))))

    assert (count_disagreements(at_home, abroad), count_disagreements(at_home, mistyped)) == (0, 1)


@given(DATES, st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y"]), st.sampled_from(["en", "de"]))
def test_a_date_in_figures_is_never_a_phone_number(day, form, language):
    assert not list(list_identifiers([sentence(f"Updated {day:{form}} 10:30", language)]))


@given(st.from_regex(r"[a-zA-Z]{1,8}([.+_-][a-z0-9]{1,5})?@[a-z]{1,8}\.(com|co\.uk)", fullmatch=True))  # fmt: skip
def test_an_email_address_is_read_without_the_punctuation_around_it(address):
    found = list_identifiers([sentence(f"Write to us ({address}), or to {address}.")])
    assert [each.value.unit for each in found] == [address.lower()] * 2


@given(st.lists(st.sampled_from([*"0159.,-: ", "$", "%", " days", "pm", "Mon ", " to ", " May "])))
def test_every_value_is_an_ordered_range_that_agrees_with_itself(pieces):
    values = sentence("".join(pieces)).values
    assert all(0 <= value.low <= value.high and value.agrees_with(value) for value in values)
    assert all(one.agrees_with(other) == other.agrees_with(one) for one in values for other in values)  # fmt: skip
