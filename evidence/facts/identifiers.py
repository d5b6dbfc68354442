"""Reads phone numbers, email addresses, streets and company names, and finds mistyped ones.

A business may have many of each. So two disagree only if they are nearly the same.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import combinations

import phonenumbers
from babel.core import get_global

from evident.evidence.facts.records import Contradiction, FactKind
from evident.evidence.facts.sentences import Sentence
from evident.evidence.facts.statements import Statement, build_disagreement
from evident.evidence.facts.values import Value
from evident.evidence.text.normalize import split_words

_MOST_COMPARED = 40
_MANY_DIGITS = re.compile(r"(?:\d\W{0,3}){8}")
_NO_PHONE = re.compile(r"\b(?:fax|iban|vat|btw|kvk|ust|siret|reg|account|pib|licen[sc]e|npi|no\.)")
_DATE = re.compile(r"^\(?(?:19|20)\d\d-\d\d-\d\d|^\(?\d\d[./-]\d\d[./-](?:19|20)\d\d(?!\d)")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{2,63}){1,4}")
_STREET = re.compile(
    r"\b\d{1,5}[a-z]?,? (?:(?:[a-z.']+ ){1,3}(?:street|st|road|rd|avenue|ave|lane|drive|blvd)\b"
    r"|(?:rue|avenue|boulevard)(?: [a-z']+){1,3})"
    r"|\b[a-z-]{3,30}(?:strasse|str\.|weg|platz|allee|gasse|straat|laan|plein) \d{1,4}[a-z]?\b"
)
_COMPANY = re.compile(
    r"\b((?:[A-Z][\w&'-]+ ){1,4})(?i:ltd|llc|inc|gmbh|b\.?v|d\.?o\.?o|sarl|s\.?r\.?l|pty ltd)\b"
)
_SUBJECTS: dict[FactKind, str] = {
    "phone": "its phone number",
    "email": "its email address",
    "address": "its street address",
    "company": "the company's name",
}


def list_identifiers(sentences: Sequence[Sentence]) -> Iterator[Statement]:
    """Yields a statement for each identifier. Its value's `unit` is its standard form."""
    for sentence in sentences:
        if sentence.page.kind == "article" or not sentence.is_current:
            continue
        for kind, form, start, end in _find_identifiers(sentence):
            value = Value(kind, form, Decimal(0), Decimal(0), start, end)
            yield Statement(sentence, value, _SUBJECTS[kind], kind)


def compare_identifiers(statements: Sequence[Statement]) -> Iterator[Contradiction]:
    places: defaultdict[tuple[str, str], list[Statement]] = defaultdict(list)
    for statement in statements:
        places[statement.value.kind, statement.value.unit].append(statement)
    by_use = sorted(places.values(), key=len, reverse=True)[:_MOST_COMPARED]
    for usual, rare in combinations(by_use, 2):
        one, other = usual[0].value, rare[0].value
        together = (set(map(_locate, each)) - {None} for each in (usual, rare))
        # Two that are listed together are meant to differ, and so are the branches of one list.
        is_listed = set.intersection(*together) or {s.page for s in usual} == {s.page for s in rare}
        if one.kind == other.kind and not is_listed and _is_mistyped(one, other):
            first = next((s for s in usual if s.page != rare[0].page), usual[0])
            yield build_disagreement(first, rare[0])


def _locate(statement: Statement) -> object:
    """Returns the list that it is in: its passage for an email address, or else its section."""
    if statement.sentence.source != "page":
        return None
    return statement.sentence.passage if statement.value.kind == "email" else statement.section


def _find_identifiers(sentence: Sentence) -> Iterator[tuple[FactKind, str, int, int]]:
    folded = sentence.folded
    if _MANY_DIGITS.search(folded):
        yield from _find_phones(folded, sentence.language)
    for email in _EMAIL.finditer(folded) if "@" in folded else ():
        yield "email", email[0], *email.span()
    for street in _STREET.finditer(folded):
        yield "address", " ".join(split_words(street[0])), *street.span()
    for company in _COMPANY.finditer(sentence.show(0, len(folded))):
        yield "company", " ".join(split_words(company[1])), *company.span()


def _find_phones(folded: str, language: str) -> Iterator[tuple[FactKind, str, int, int]]:
    """Yields the phone numbers. A mistyped one may be invalid, so only its length is checked."""
    region = get_global("likely_subtags").get(language, "US").rpartition("_")[2]
    for country in dict.fromkeys((region, "GB")):
        found = list(
            phonenumbers.PhoneNumberMatcher(folded, country, phonenumbers.Leniency.POSSIBLE)
        )
        for each in found:
            digits = str(each.number.national_number)
            is_labelled = _NO_PHONE.search(folded[max(0, each.start - 24) : each.start])
            is_grouped = re.match(r"[+(0]|\d{3}[ .-]\d{3}[ .-]\d{4}$", each.raw_string)
            is_date = _DATE.search(each.raw_string)
            if len(digits) >= 8 and is_grouped and not (is_labelled or is_date):
                yield "phone", digits[-9:], each.start, each.end
        # Read as American, the British "0117 …" is a call abroad with too few digits.
        if any(len(str(each.number.national_number)) >= 8 for each in found):
            return


def _is_mistyped(one: Value, other: Value) -> bool:
    ours, theirs = one.unit, other.unit
    if one.kind == "phone":
        differing = [(a, b) for a, b in zip(ours, theirs, strict=False) if a != b]
        is_swapped = sorted(ours) == sorted(theirs)
        is_next_line = abs(int(ours) - int(theirs)) < 10 and not is_swapped
        return len(ours) == len(theirs) and len(differing) <= 2 and not is_next_line
    if one.kind == "email":
        (name, _, host), (other_name, _, other_host) = ours.partition("@"), theirs.partition("@")
        differing_parts = (host, other_host) if name == other_name else (name, other_name)
        is_same_site = name == other_name and host.partition(".")[0] == other_host.partition(".")[0]
        is_alike = is_same_site or SequenceMatcher(None, *differing_parts).ratio() >= 0.8
        return (
            is_alike
            and (name == other_name or host == other_host)
            and not re.search(r"\d", name + other_name)
        )
    words, other_words = ours.split(), theirs.split()
    if one.kind == "company":
        is_shortened = set(words) <= set(other_words) or set(other_words) <= set(words)
        return len(words) > 2 and words[:2] == other_words[:2] and not is_shortened
    numbers = [{w for w in each if w[0].isdigit()} for each in (words, other_words)]
    names = [[w[:2] for w in each if not w[0].isdigit()] for each in (words, other_words)]
    return (
        numbers[0] != numbers[1]
        and names[0] == names[1]
        and SequenceMatcher(None, ours, theirs).ratio() > 0.7
    )
