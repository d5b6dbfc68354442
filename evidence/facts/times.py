"""Finds dates, times of day and opening hours in a sentence."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from evident.evidence.facts.locales import load_calendar
from evident.evidence.facts.values import Value

EVERY_DAY = "0123456"  # The unit of opening hours is their weekdays.
_LEAP_YEAR = 2000  # It stands in for the year of a date that has none.
_TO = r" ?(?:-|to|through|thru|until|till|bis|a|au|t/m|tot) ?"
_CLOCK = re.compile(
    r"(?<![\w.,:])(?P<hour>[012]?\d)(?:(?:[:h]|\.(?=\d\d ?(?:[ap]\.?m|uhr"
    r"|uur)))(?P<minute>[0-5]\d))?"
    r"(?!\d) ?(?P<mark>[ap]\.?m\b\.?|uhr\b|h\b|u\b)?|\b(?P<noon>noon|midday|midi)\b"
)
# "13 heures" is a time after these words, and a period after "within".
_HOUR_WORD = re.compile(r"(?:partir de|\bdes|\bom|vanaf) (?P<time>(?P<hour>\d\d?) (?:heures|uur))")
_ALL_HOURS = re.compile(r"\b24/7\b|\b24x7\b|round[ -]the[ -]clock|rund um die uhr")
_MAY_HAVE_TIME = re.compile(r"\d|noon|mid|clock|uhr")
_DAY_GROUPS = {
    "weekdays": "01234", "weekends": "56", "daily": EVERY_DAY, "every day": EVERY_DAY,
    "taglich": EVERY_DAY, "tous les jours": EVERY_DAY, "dagelijks": EVERY_DAY,
}  # fmt: skip


class _Patterns(NamedTuple):
    date: re.Pattern[str]
    days: re.Pattern[str]
    weekday_before: re.Pattern[str]


class StatedDate(NamedTuple):
    day: date
    has_year: bool
    weekday: int | None  # the one that is written before it
    start: int
    end: int


def find_times_in(folded: str, language: str) -> Iterator[Value]:
    if not _MAY_HAVE_TIME.search(folded):
        return
    for found in find_dates(folded, language):
        number = Decimal(found.day.month * 100 + found.day.day)
        year = str(found.day.year) * found.has_year
        yield Value("date", "", number, number, found.start, found.end, year)
    yield from _find_hours(folded, language)
    for clock in _CLOCK.finditer(folded):
        is_time = clock["minute"] or clock["mark"] or clock["noon"]
        if is_time and (at := _read_clock(clock)) < 24:
            yield Value(
                "time", "", at, at, clock.start(), clock.start() + len(clock[0].rstrip(". "))
            )
    for clock in _HOUR_WORD.finditer(folded):
        yield Value("time", "", Decimal(clock["hour"]), Decimal(clock["hour"]), *clock.span("time"))


def find_dates(folded: str, language: str) -> Iterator[StatedDate]:
    """Yields the dates that name their month. In 3/4/2026 the order of the parts is unknown."""
    calendar, patterns = load_calendar(language), _compile(language)
    for found in patterns.date.finditer(folded):
        month = calendar.months[found["month"] or found["month_first"]]
        before = patterns.weekday_before.search(folded[max(0, found.start() - 20) : found.start()])
        with suppress(ValueError):
            day = date(
                int(found["year"] or _LEAP_YEAR), month, int(found["day"] or found["second"])
            )
            weekday = calendar.weekdays[before[1]] if before else None
            yield StatedDate(day, bool(found["year"]), weekday, *found.span())


def _find_hours(folded: str, language: str) -> Iterator[Value]:
    if always := _ALL_HOURS.search(folded):
        yield Value("hours", EVERY_DAY, Decimal(0), Decimal(24), *always.span())
    weekdays = load_calendar(language).weekdays
    for days in _compile(language).days.finditer(folded):
        opens = _CLOCK.search(folded, days.end(), days.end() + 20)
        between = opens and re.compile(_TO).match(folded, opens.end())
        if not (opens and between and (closes := _CLOCK.match(folded, between.end()))):
            continue
        low, high = _read_clock(opens), _read_clock(closes)
        if high <= low:
            high += 12 if high + 12 > low and _may_omit_pm(opens, closes) else 24
        first, last = (
            weekdays.get(name, 0) for name in (days["first"], days["last"] or days["first"])
        )
        span = "".join(str((first + n) % 7) for n in range((last - first) % 7 + 1))
        end = closes.start() + len(closes[0].rstrip(". "))
        yield Value("hours", _DAY_GROUPS.get(days[0], span), low, high, days.start(), end)


def _may_omit_pm(opens: re.Match[str], closes: re.Match[str]) -> bool:
    """It is true of "9 to 5", and not of "18:00 to 7:00", "11:00 to 02:00" or "10 am to 2 am"."""
    is_at_night = closes["hour"] in ("0", "00", "01", "02", "03")
    has_half_of_day = (closes["mark"] or "")[:1] in ("a", "p")
    return int(opens["hour"] or 12) <= 12 and not (is_at_night or has_half_of_day)


def _read_clock(clock: re.Match[str]) -> Decimal:
    hour, mark = int(clock["hour"] or 12), (clock["mark"] or "")[:1]
    if mark in ("a", "p"):
        hour = hour % 12 + 12 * (mark == "p")
    return hour + round(Decimal(clock["minute"] or 0) / 60, 2)


@cache
def _compile(language: str) -> _Patterns:
    month, weekday = (
        "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        for names in load_calendar(language)
    )
    ordinal = r"(?:st|nd|rd|th|er|\.)?"
    return _Patterns(
        re.compile(
            rf"(?:(?<![\w.,-])(?P<day>\d\d?){ordinal} (?:of |de )?(?P<month>{month})\b\.?"
            rf"|\b(?P<month_first>{month})\.? (?P<second>\d\d?){ordinal}(?![\w:%-]))"
            r"(?:,? (?:de )?(?P<year>20\d\d)\b)?"
        ),
        re.compile(
            rf"\b(?:{'|'.join(_DAY_GROUPS)}"
            rf"|(?P<first>{weekday})s?\.?(?:{_TO}(?P<last>{weekday})s?)?)\b"
        ),
        re.compile(rf"\b({weekday})\.?,? (?:the |den |le )?$"),
    )
