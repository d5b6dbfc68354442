"""Finds prices and other amounts in running text."""

import re
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from evident.evidence.text.normalize import fold

# The groups are limited, or a search would read a row of numbers to its end from each of them.
NUMBER = (
    r"(?:\d{1,2}(?:,\d\d){1,4},\d{3}|\d{1,3}(?:[,.' ٬]\d{3}){1,5})(?:[.,]\d{1,2})?(?!\d)"
    r"|\d+(?:[.,]\d+)?"
)
DIGIT = re.compile(r"\d")
# Between them these have every common way to group digits and to mark decimals.
_NUMBER_LOCALES = ("en", "de", "en_IN")
_AMOUNT = rf"(?:{NUMBER})(?:(?:k|m|bn)\b|万)?"
_SIGN = r"[$€£¥₹₩₽₺₪₫฿﷼₱₦₴]"
_CURRENCY_WORDS = {
    "$": "usd|dollars?",
    "€": "eur|euros?",
    "£": "gbp",
    "¥": "jpy|cny|円|元",
    "₩": "krw|원",
    "₹": "inr",
    "₽": "rub|руб",
    "﷼": "ریال",
    **{
        code: code
        for code in ("chf", "cad", "aud", "brl", "sek", "nok", "dkk", "kr", "zł", "تومان")
    },
}
_WORD = "|".join(_CURRENCY_WORDS.values())
_TO = r" ?(?:-|to|bis|à) ?"


def compile_money(before: str, after: str) -> re.Pattern[str]:
    """Returns a pattern for amounts, with these currencies' names besides the usual signs."""
    # Looking ahead for a digit saves trying every name at every word.
    return re.compile(
        rf"(?P<sign>\b(?=.{{1,7}}\d)(?:{before})|{_SIGN}) ?(?P<low>{_AMOUNT})"
        rf"(?:{_TO}{_SIGN}?(?P<high>{_AMOUNT})(?! ?[a-z%]*(?:%|users?|seats?)))?"
        rf"|(?<![\d.,])(?P<amount>{_AMOUNT})(?:[.,]-)? ?"
        rf"(?P<word>{_SIGN}(?! ?\d)|(?:{after}|{_WORD})(?![a-z]))"
    )


MONEY = compile_money("usd|eur|gbp|chf|cad|aud", "kc")
_PERIODS = {
    "month": r"mo|mth|months?|monthly|monat|monatlich|mois|mes|mese|maand",
    "year": r"yr|years?|yearly|annum|annually|jahr|jaar|an|ano|anno",
    "week": r"wk|weeks?|weekly",
    "day": r"day|daily|night|tag|nacht|jour|nuit|dag",
    "hour": r"hr|hour|hourly",
}
_PERIOD = re.compile(
    r"\W{0,3}(?:usd |eur )?(?:(?:/|per |a )\s?\w+,? ?)??"
    r"(?:/|per |an? |each |every |pro |par |al )?\s?"
    + "(?:"
    + "|".join(f"(?P<{name}>{pattern})" for name, pattern in _PERIODS.items())
    + r")\b"
)
# Each unit, the kind of thing it measures, and its size in that kind.
_UNITS: dict[str, tuple[str, int]] = {
    r"minutes?|mins?": ("time", 1),
    r"hours?|hrs?|stunden?|heures?|horas?": ("time", 60),
    r"(?:business |working |calendar )?days?|tagen?|jours?|dias?|giorni": ("time", 1440),
    r"weeks?|wochen?|semaines?|semanas?": ("time", 7 * 1440),
    r"months?|monaten?|mois|mes(?:es)?": ("time", 30 * 1440),
    r"years?|jahren?|ans|anos?": ("time", 360 * 1440),  # so that 12 months make one
    r"mb": ("data", 1),
    r"gb": ("data", 1000),
    r"tb": ("data", 1_000_000),
    r"%|percent": ("percent", 1),
    **{
        f"{thing}s?": (thing, 1)
        for thing in (
            *("user", "seat", "member", "project", "site", "device", "workspace", "request"),
            *("contact", "language", "integration", "location", "customer", "team", "employee"),
        )
    },
}
_MEASURE = re.compile(
    rf"(?<![\w.,$€£])(?P<low>{_AMOUNT})(?:{_TO}(?P<high>{_AMOUNT}))?\+?[ -]?(?:team )?"
    + "(?:"
    + "|".join(f"(?P<u{number}>{pattern})" for number, pattern in enumerate(_UNITS))
    + r")(?![a-z])"
)
_MULTIPLIERS = {"k": 1000, "m": 1_000_000, "bn": 1_000_000_000, "万": 10_000}


class Quantity(NamedTuple):
    """An amount or a range of amounts, with its unit and any billing period."""

    unit: str  # a currency, or the kind of thing measured
    low: Decimal
    high: Decimal
    period: str
    shown: str  # folded
    start: int = 0  # in the folded text

    @property
    def value(self) -> tuple[Decimal, Decimal]:
        return self.low, self.high


def find_prices(text: str, pattern: re.Pattern[str] = MONEY) -> list[Quantity]:
    if not DIGIT.search(folded := fold(text)):
        return []
    found = []
    for money in pattern.finditer(folded):
        sign = money["sign"] or money["word"]
        unit = next((u for u, names in _CURRENCY_WORDS.items() if re.fullmatch(names, sign)), sign)
        low = parse_number(money["low"] or money["amount"])
        high = parse_number(money["high"]) if money["high"] else low
        end = money.end() if high >= low else money.end("low")  # "$28 - 5 tarts" is no range.
        period = _PERIOD.match(folded, end)
        billed, shown = (period and period.lastgroup) or "", folded[money.start() : end]
        found.append(Quantity(unit, low, max(low, high), billed, shown, money.start()))
    return found


def find_measures(text: str) -> list[Quantity]:
    """Returns the durations, sizes, percentages and counts in the text."""
    found = []
    for measure in _MEASURE.finditer(fold(text)):
        kind, size = list(_UNITS.values())[int((measure.lastgroup or "u0")[1:])]
        low, high = parse_number(measure["low"]), parse_number(measure["high"] or measure["low"])
        found.append(Quantity(kind, low * size, high * size, "", measure[0], measure.start()))
    return found


def parse_number(text: str) -> Decimal:
    """Parses a number. If it can be read in two ways, as "1.299" can, its mark groups thousands."""
    digits = text.rstrip("kmbn万")
    multiplier = _MULTIPLIERS.get(text[len(digits) :], 1)
    if (digits := re.sub("[' ٬]", "", digits)).isdecimal():
        return Decimal(digits) * multiplier
    from babel.numbers import parse_decimal  # It is slow to import, and most numbers are plain.

    readings = []
    for locale in _NUMBER_LOCALES:
        with suppress(ValueError):
            readings.append(parse_decimal(digits, locale, strict=True))
    whole, decimals = re.split(r"[.,](?=\d+$)", digits)
    return max(readings, default=Decimal(f"{re.sub('[.,]', '', whole)}.{decimals}")) * multiplier


def find_amounts(text: str) -> list[Quantity]:
    """Returns the prices in the text, and then its other amounts."""
    return [*find_prices(text), *find_measures(text)]
