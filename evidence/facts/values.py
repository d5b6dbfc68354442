"""Finds the typed values in a sentence: prices, periods, counts, percentages and ages."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from evident.evidence.facts.locales import load_currencies
from evident.evidence.facts.records import FactKind
from evident.evidence.text.amounts import NUMBER, find_prices, parse_number
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.tokens import find_terms


class Value(NamedTuple):
    """Two values can be compared if they have the same kind and unit."""

    kind: FactKind
    unit: str  # a currency's code, what is counted, or the like
    low: Decimal
    high: Decimal
    start: int  # in the folded sentence
    end: int
    period: str = ""  # of a price, or the unit in which a period was written

    def agrees_with(self, other: "Value") -> bool:
        """Tells whether two values may mean the same.

        A range agrees with what is in it, 4 weeks with a month, and 5 business days with 7 days.
        """
        is_rounded = self.kind == "period" and {self.period, other.period} & {"month", "year"}
        margin = Decimal("1.08") if is_rounded and self.period != other.period else 1
        if (self.period == "business day") != (other.period == "business day"):
            margin = Decimal("1.5")
        return self.low <= other.high * margin and other.low <= self.high * margin

    def has_other_period(self, other: "Value") -> bool:
        """Tells whether both values name a period, and not the same one."""
        return bool(self.period and other.period) and self.period != other.period

    def ratio_to(self, other: "Value") -> Decimal:
        least, most = sorted((self.low, other.low))
        return most / least if least else Decimal("Infinity")


_NUMBER_WORDS = {
    word: number
    for number, words in {
        1: "one eine einen einem einer un une een uno una", 2: "two zwei deux twee dos due dois",
        3: "three drei trois drie tres tre", 4: "four vier quatre cuatro quattro",
        5: "five funf cinq vijf cinco cinque", 6: "six sechs zes seis",
        7: "seven sieben zeven siete",
        8: "eight acht huit ocho", 9: "nine neun negen", 10: "ten zehn dix tien diez dieci",
        11: "eleven", 12: "twelve zwolf douze twaalf doce",
        14: "fourteen vierzehn quatorze veertien",
        15: "fifteen quinze", 16: "sixteen", 18: "eighteen", 20: "twenty zwanzig vingt twintig",
        24: "twenty-four", 30: "thirty dreissig trente dertig treinta", 40: "forty",
        45: "forty-five", 48: "forty-eight", 50: "fifty", 60: "sixty", 90: "ninety",
    }.items()
    for word in words.split()
}  # fmt: skip
_WORD = "|".join(sorted(_NUMBER_WORDS, key=len, reverse=True))
_FIGURE = rf"(?:{NUMBER}|(?:{_WORD})\b)"
_RANGE = (
    rf"(?<![\w.,:/#§-])(?<!§ )(?<!abs\. )(?<!art\. )(?<!section )(?P<low>{_FIGURE})(?: \(\d+\))?"
    rf"(?: ?(?:-|to|or|bis|a|tot) ?(?P<high>{_FIGURE}))?\+?"
)
_HOURS_IN: dict[str, tuple[Decimal | int, str]] = {
    "minute": (Decimal(1) / 60, r"min(?:s|utes?|uten|utos|uti)?"),
    "hour": (1, r"hours?|hrs?|stunden?|heures?|horas?|ore|uur"),
    "business day": (24, r"(?:business|working)[ -]days?|werktag\w*|jours? ouvr\w+|werkdag\w*"),
    "day": (24, r"(?:calendar[ -])?days?|tag(?:e|en|ig\w*)?|jours?|dias?|giorni|dag(?:en)?|dana"),
    "week": (168, r"weeks?|wochen?|semaines?|semanas?|settimane|weken"),
    "month": (720, r"months?|monat(?:e|en)?|mois|mes(?:es|i)?|maand(?:en)?"),
    "year": (8640, r"years?|jahr(?:e|en)?|ans?|anos?|anni|jaar"),
}
_UNIT = "|".join(f"(?P<u{n}>{names})" for n, (_, names) in enumerate(_HOURS_IN.values()))
_PERIOD = re.compile(rf"{_RANGE}[ -]?(?:full |whole )?(?:{_UNIT})\b")
_IDIOMS = {
    "half a year": (6, "month"), "half an hour": (30, "minute"), "a fortnight": (2, "week"),
    "a full year": (1, "year"),
}  # fmt: skip
# "A month" is a period after these words, and a rate after a price.
_ONE_OF = re.compile(
    rf"\b(?:within|for|is|lasts|after|least|up to|due|give us|have) (?P<a>an? (?:{_UNIT}))\b"
)
_AGE = re.compile(
    r"\b(?:aged?|age of|ages of|under|alter von|leeftijd van)[ -](?P<low>\d\d?)s?\b(?![ -]?[%\d])"
    r"(?! (?!years|and|or|to|may|must|can|are|will)[a-z])"
    r"|\b(?P<old>\d\d?)(?: years? (?:old|of age|or older|and)| (?:or|and) (?:older|over|up)\b"
    r"| jahre alt| jaar (?:oud|of ouder)| ans (?:revolus|et plus|minimum))"
    r"|(?:\bab|mind(?:\.|estens)) (?P<jahre>1[2-9]|2[01]) jahren?\b"
)
_PERCENT = re.compile(rf"{_RANGE} ?(?:%|percent|per cent|prozent|procent)")
# In a price these marks would group thousands, but "4.125%" and "99,999 %" have three decimals.
_THREE_DECIMALS = re.compile(r"(?:\d\d?\.|99,)\d{3}")
_SIZE = re.compile(
    rf"{_RANGE} ?(?P<unit>[mgt]b|k?g|kgs|lbs?|[ck]?m|m2|ml|miles?|meters?|metres?)\b"
)
_SIZES: dict[str, tuple[str, str | int]] = {
    "mb": ("gb", "0.001"),
    "tb": ("gb", 1000),
    "g": ("kg", "0.001"),
    "cm": ("m", "0.01"),
}
_COUNT = re.compile(rf"{_RANGE}[ -](?=(?P<words>[a-z]{{2,}}(?:[ -][a-z]{{2,}}){{0,2}}))")
_DIGITS_OR_LETTERS = re.compile(r"\d+|[a-z]+")
_YEAR = re.compile(r"(?:19|20)\d\d")


def find_amounts_in(folded: str) -> Iterator[Value]:
    """Yields the values, the surest kinds first. Later ones may overlap earlier ones."""
    if not _has_figure(folded):  # Most sentences have none, and need not be searched for each kind.
        yield from _find_periods(folded, with_figures=False)
        return
    currencies = load_currencies()
    for price in find_prices(folded, currencies.money):
        code, end = currencies.codes.get(price.unit, price.unit), price.start + len(price.shown)
        if (named := folded[end : end + 4].strip()) in currencies.codes and price.unit == "$":
            code = currencies.codes[named]
        yield Value("price", code, price.low, price.high, price.start, end, price.period)
    for age in _AGE.finditer(folded):
        years = Decimal(age["low"] or age["old"] or age["jahre"])
        yield Value("age", "years", years, years, *age.span())
    yield from _find_periods(folded)
    for found in _PERCENT.finditer(folded):
        yield Value("percentage", "%", *_read_percentages(found), *found.span())
    for found in _SIZE.finditer(folded):
        unit, size = _SIZES.get(found["unit"], (found["unit"].rstrip("s"), 1))
        yield Value("limit", unit, *_read_range(found, Decimal(size)), *found.span())
    yield from _find_counts(folded)


def read_figure(text: str) -> Decimal:
    return Decimal(_NUMBER_WORDS[text]) if text in _NUMBER_WORDS else parse_number(text)


def spell_with_digits(folded: str) -> str:
    return re.sub(rf"\b(?:{_WORD})\b", lambda word: str(_NUMBER_WORDS[word[0]]), folded)


def _has_figure(folded: str) -> bool:
    return any(t[0].isdigit() or t in _NUMBER_WORDS for t in _DIGITS_OR_LETTERS.findall(folded))


def _find_periods(folded: str, *, with_figures: bool = True) -> Iterator[Value]:
    def build(unit: str, low: Decimal, high: Decimal, start: int, end: int) -> Value:
        hours = _HOURS_IN[unit][0]
        return Value("period", "", round(low * hours, 3), round(high * hours, 3), start, end, unit)

    def name_unit(found: re.Match[str]) -> str:
        return next(name for n, name in enumerate(_HOURS_IN) if found[f"u{n}"])

    for idiom, (number, unit) in _IDIOMS.items():
        if (at := folded.find(idiom)) >= 0:
            yield build(unit, Decimal(number), Decimal(number), at, at + len(idiom))
    for found in _PERIOD.finditer(folded) if with_figures else ():
        yield build(name_unit(found), *_read_range(found), *found.span())
    for found in _ONE_OF.finditer(folded):
        yield build(name_unit(found), Decimal(1), Decimal(1), *found.span("a"))


def _find_counts(folded: str) -> Iterator[Value]:
    """Yields counts, such as "5 recent versions". The unit is the first plural or next word."""
    for found in _COUNT.finditer(folded):
        words = list(re.finditer("[a-z]+", found["words"]))
        is_article = _NUMBER_WORDS.get(found["low"]) == 1
        if is_article or words[0][0] in STOP_WORDS or _YEAR.fullmatch(found["low"]):
            continue
        phrase = words[: next((n for n, w in enumerate(words) if w[0] in STOP_WORDS), None)]
        noun = next((word for word in phrase if word[0].endswith("s")), words[0])
        end = found.start("words") + noun.end()
        yield Value("limit", next(find_terms(noun[0], ())), *_read_range(found), found.start(), end)


def _read_percentages(found: re.Match[str]) -> tuple[Decimal, Decimal]:
    low, high = sorted(
        Decimal(text.replace(",", ".")) if _THREE_DECIMALS.fullmatch(text) else read_figure(text)
        for text in (found["low"], found["high"] or found["low"])
    )
    return low, high


def _read_range(found: re.Match[str], size: Decimal = Decimal(1)) -> tuple[Decimal, Decimal]:
    low, high = sorted(
        read_figure(text) * size for text in (found["low"], found["high"] or found["low"])
    )
    return low, high
