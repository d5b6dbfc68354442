"""The details that an answer must state, such as an amount for "How much is it?".

A passage can be all about prices and give none. Every pattern is for text as `normalize.fold`
leaves it.
"""

import re
from typing import Literal, NamedTuple

from evident.evidence.text.amounts import MONEY
from evident.evidence.text.normalize import fold

DetailKind = Literal[
    "amount", "cost", "duration", "time", "hours", "distance", "size", "phone", "contact", "street",
    "payment",
]  # fmt: skip

AMOUNT = rf"{MONEY.pattern}|\b[pr]\d{{2,}}\b"
_NUMBER = (
    r"(?:\d[.,]?|\b(?:an?|one|two|three|four|five|six|seven|ten|twelve|fourteen|thirty|few|eine\w?"
    r"|zwei|drei|vierzehn|une?|deux|trois|quatorze|una|dos|tres|due|tre|uma?|dois|een|twee|drie)\b)"
)
DURATION = (
    rf"{_NUMBER} ?-?(?:[a-z]+ )?(?:min(?:s?\b|ut)|hours?\b|hrs?\b|days?\b|week|month|year"
    r"|[a-z]{0,9}tage?n?\b|woche|stunde|monat|jahr|jour|heure|semaine|mois\b|ans?\b|dias?\b|hora"
    r"|semana|mes(?:es|e|i)?\b|ann?(?:os?|i)\b|giorn|[a-z]{0,4}dag|uur|weken|maand|jaar|dana?\b)"
    r"|same[ -]day|next[ -](?:\w+ )?day|immediately|instantly|lifetime"
)
_TIME = (
    r"\d ?[ap]\.?m\b|\d[:h][0-5]\d\b|\d ?(?:h|u|uhr|uur|heures|horas)\b|24/7|\b(?:noon|midday)\b"
)
_DAY = (
    r"\b(?:(?:mon|tues?|wed|thu(?:rs)?|fri|sat|sun)\b|\w{3,6}days?\b|daily|weekend|\w{3,7}[td]ags?\b"
    r"|(?:mo|fr|sa)\b|taglich|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|jours|lunes|viernes"
    r"|sab+a[dt]o|domingo|lunedi|venerdi|domenica|segunda|sexta|dagelijks)"
)
_SPAN_OF_HOURS = (
    r"\d ?(?:-|to|bis|a|tot) ?\d{1,2}\b(?! (?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec))"
)
HOURS = (
    rf"{_DAY}.{{0,30}}?(?:{_TIME}|{_SPAN_OF_HOURS}|\bclosed)"
    rf"|(?:{_TIME}).{{0,30}}?{_DAY}|24/7"
)
_PHONE = r"(?<![\w.,/-])(?:(?:\+|\(?0)(?:[ ()./-]{0,2}\d){8,14}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})\b"
CONTACT = rf"\w@\w[\w-]*\.\w|{_PHONE}"
STREET = (
    r"\b\d{1,5}[a-z]?,? (?:[a-z.']+ ){1,3}(?:street|st|road|rd|avenue|ave|lane|drive|blvd"
    r"|boulevard|square|highway)\b|\b[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}\b|, [a-z]{2} \d{5}\b"
    r"|(?:strasse|str\.|weg|platz|allee|gasse|straat|laan|plein|gracht) \d"
    r"|\d,? (?:rue|avenue|boulevard|chemin|quai|impasse|allee)\b"
    r"|\b(?:calle|avenida|viale|piazza|corso|rua|praca)(?: [a-z.']+){1,4},? \d"
    r"|\bvia(?: [a-z.']+){1,3},? \d{1,3}\W{1,3}\d{5}"
)
PAYMENT = (
    r"\b(?:(?:credit|debit)[ -]card|visa\b|mastercard|amex|paypal|bank transfer|apple pay|cash\b"
    r"|cod\b|cheque|ach\b|direct debit|kreditkarte|uberweisung|lastschrift|virement|especes"
    r"|cartes? (?:bancaire|bleue|de credit)|tarjeta|transferencia|bonifico|carta di credito"
    r"|cartao|creditcard|bancontact|contant|pix\b|multibanco|sepa\b|klarna|gcash)"
)
_FREE = r"\b(?:free|no (?:extra )?(?:cost|charge)|kostenlos|kostenfrei|gratis|gratuit)|\d ?%"


class _Detail(NamedTuple):
    stated: re.Pattern[str]
    asked: re.Pattern[str] | None  # If it is None, only standard questions ask for this detail.


def _detail(stated: str, asked: str = "") -> _Detail:
    return _Detail(re.compile(stated), re.compile(rf"\b(?:{asked})") if asked else None)


_DETAILS: dict[DetailKind, _Detail] = {
    "amount": _detail(AMOUNT),
    "cost": _detail(
        f"{AMOUNT}|{_FREE}",
        r"how much (?:is|are|do|does|will|would|for|extra)\b(?! (?:time|notice))"
        r"|what.{0,30}\b(?:cost|price|charge)\b|(?:was|wie viel) kostet|combien (?:ca )?coute"
        r"|cuanto cuesta|quanto c[ou]sta|(?:wat|hoeveel) kost",
    ),
    "duration": _detail(
        DURATION,
        r"how (?:long|soon|fast|quickly)|wie (?:lange|schnell)|combien de temps|cuanto tiempo"
        r"|quanto tempo|hoe (?:lang|snel)",
    ),
    "time": _detail(
        f"{_TIME}|{HOURS}", "what time|um wie viel uhr|quelle heure|que hora|che ora|hoe laat"
    ),
    "hours": _detail(HOURS, "what hours|opening (?:hours|times)"),
    "distance": _detail(
        rf"{_NUMBER} ?-?(?:k?m\b|kilomet|met[er]|mile|yards|min|hours?\b)|walk|next to|steps from",
        "how (?:far|close|near)|wie weit|quelle distance|que distancia|hoe ver",
    ),
    "size": _detail(
        r"\d ?-?(?:(?:[cm]?m|in|ft|k?g|lbs?|oz)\b|inch|feet|met[er]|[x\"'])",
        "how (?:wide|tall|deep|thick|heavy)",
    ),
    "phone": _detail(
        _PHONE,
        r"(?:your|a) (?:tele)?phone number|(?:what|which) number|(?:call|ring|phone) you\b"
        r"|telefonnummer|anrufen|numero de tele|telefoonnummer",
    ),
    "contact": _detail(CONTACT),
    "street": _detail(STREET, r"your (?:street |postal )?address|where is your (?:office|shop)"),
    "payment": _detail(PAYMENT),
}


def find_asked_detail(question: str) -> DetailKind | None:
    folded = fold(question)
    return next((kind for kind, d in _DETAILS.items() if d.asked and d.asked.search(folded)), None)


def has_detail(kind: DetailKind, text: str) -> bool:
    return bool(_DETAILS[kind].stated.search(fold(text)))
