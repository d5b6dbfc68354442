"""The names of currencies, months, weekdays and countries, from Babel. All are folded."""

import re
from functools import cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.numbers import get_territory_currencies

from evident.evidence.text.amounts import compile_money
from evident.evidence.text.normalize import fold

# These write their currency with letters, as in "R2,499" and "1 299 Kč". Hungary's "Ft" is left
# out, since it more often means feet.
_WITH_LETTER_SIGNS = ("en_ZA", "en_BW", "en_MY", "id_ID", "cs_CZ", "bg_BG", "en_PK", "pl_PL")
_TRADING_COUNTRIES = "AE AU BR CA CH CZ DK GB HK HU IN JP MA MX MY NO NZ PH PL RO RS SE SG US ZA DE"


class Currencies(NamedTuple):
    money: re.Pattern[str]
    codes: dict[str, str]  # by sign


class Calendar(NamedTuple):
    months: dict[str, int]  # from 1
    weekdays: dict[str, int]  # from 0, which is Monday


@cache
def load_currencies() -> Currencies:
    used = {code for at in _TRADING_COUNTRIES.split() for code in get_territory_currencies(at)}
    codes = {code.lower(): code for code in used}
    for name in ("en_001", "en"):  # The first has "US$", and the second "$".
        codes |= {fold(sign): code for code, sign in Locale.parse(name).currency_symbols.items()}
    for locale in map(Locale.parse, _WITH_LETTER_SIGNS):
        [code, *_] = get_territory_currencies(locale.territory or "")
        codes[fold(locale.currency_symbols[code])] = code
    codes |= {f"{code[:2].lower()}$": code for code in used if code.endswith("D")} | {"c$": "CAD"}
    lettered = sorted((sign for sign in codes if sign[0].isalpha()), key=len, reverse=True)
    # One letter before one digit, as in "R8", is more often a name than a price.
    before = (re.escape(s) + (r"(?=\d[\d,])" if len(s) == 1 else "") for s in lettered)
    after = (re.escape(sign) for sign in lettered if len(sign) > 1)
    return Currencies(compile_money("|".join(before), "|".join(after)), codes)


@cache
def load_calendar(language: str) -> Calendar:
    """English is added, because many sites in other languages use it for dates."""
    calendar = Calendar({}, {})
    for locale in _list_locales(language):
        for width in ("wide", "abbreviated"):
            for names, found in zip((locale.months, locale.days), calendar, strict=True):
                found |= {fold(n).rstrip("."): at for at, n in names["format"][width].items()}
        if locale.language in ("de", "nl"):  # They shorten a weekday to two letters.
            calendar.weekdays.update(
                {fold(n)[:2]: at for at, n in locale.days["format"]["wide"].items()}
            )
    calendar.weekdays.update(tues=1, thur=3, thurs=3)
    calendar.months.update(sept=9)
    return calendar


@cache
def load_countries(language: str) -> dict[str, str]:
    """Returns each country's English name, by its names in English and in this language."""
    english = Locale.parse("en").territories
    names = (each for locale in _list_locales(language) for each in locale.territories.items())
    found = {fold(name): english[code] for code, name in names if code in english}
    return found | {"uk": english["GB"], "usa": english["US"], "eu": english["EU"]}


def _list_locales(language: str) -> list[Locale]:
    try:
        return [Locale.parse("en"), Locale.parse("sr_Latn" if language == "sr" else language)]
    except (ValueError, UnknownLocaleError):
        return [Locale.parse("en")]
