"""Reads and compares yes-or-no policies: ways to pay, a card for a trial, and where it delivers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache

from evident.evidence.facts.locales import load_countries
from evident.evidence.facts.records import Contradiction, FactKind
from evident.evidence.facts.sentences import NEGATION, Sentence
from evident.evidence.facts.statements import Statement, build_disagreement, find_conditions
from evident.evidence.facts.values import Value
from evident.evidence.text.normalize import fold

_METHODS = {
    name: re.compile(rf"\b(?:{words})")
    for name, words in {
        "cash": r"cash\b|cod\b|barzahlung|in bar\b|especes|contant",
        "card": r"(?:credit|debit)[ -]?cards?|by card|kreditkarte|carte bancaire|creditcard",
        "PayPal": "paypal",
        "American Express": "amex|american express",
        "Visa": r"visa\b",
        "Mastercard": "mastercard",
        "Apple Pay": "apple pay",
        "bank transfer": r"bank transfer|bacs\b|uberweisung|virement|overschrijving",
        "cheque": r"cheques?\b|checks\b|(?:by|paper|personal) check\b",
    }.items()
}
_ACCEPTING = re.compile(
    r"\b(?:accept|we (?:\w+ ){0,2}take|(?:can|may|cannot|can't) (?:\w+ ){0,2}(?:pay|paid|settle)\b"
    r"|pay (?:by|with|in)\b|payable|payment (?:methods|options)|akzept|(?:be)?zahlen\b|regler"
    r"|betalen)"
)
_CLAUSE_END = re.compile(r"[.;!] | - | · ")
_CARD = r"(?:(?:credit |payment )?card|(?:payment|card|billing) (?:details|information))"
_NEEDS_CARD = re.compile(
    rf"\b{_CARD} (?:is |are )?(?:not )?(?:required|needed)"
    rf"|\b(?:without|requires?|need) (?:\w+ ){{0,3}}{_CARD}\b"
)
_SHIPPING = re.compile(r"\b(?:we|wir) (?:[\w']+ ){0,3}(?:ship|deliver|liefern|versenden)\b")
_ABROAD = re.compile(r"\b(?:international(?:ly)?|worldwide|overseas|abroad|weltweit|ins ausland)\b")
_ONLY_AT_HOME = re.compile(
    r"\bonly (?:\w+ ){0,2}(?:within|inside)\b|(?:not|n't) .{0,30}\boutside\b"
)
# With these, a yes or a no is for some cases only.
_QUALIFIED = re.compile(
    r"\b(?:if|unless|except|but|only|other than|wenn|nur|que|alleen|over|above|under|paid for"
    r"|for (?:\w+ ){0,2}(?:orders|payments|bookings|amounts|deposits?))\b"
)


def list_policies(sentences: Sequence[Sentence]) -> Iterator[Statement]:
    for sentence in sentences:
        if sentence.page.kind in ("article", "privacy") or not sentence.is_current:
            continue
        for clause in _CLAUSE_END.split(sentence.folded):
            yield from _list_payment_policies(sentence, clause)
            yield from _list_delivery_policies(sentence, clause)


def compare_policies(statements: Sequence[Statement]) -> Iterator[Contradiction]:
    sides: defaultdict[str, dict[str, Statement]] = defaultdict(dict)
    for statement in statements:
        if not statement.conditions:
            sides[statement.key].setdefault(statement.said, statement)
    for pair in sides.values():
        if len({statement.section for statement in pair.values()}) > 1:
            yield build_disagreement(pair["yes"], pair["no"])


def _list_payment_policies(sentence: Sentence, clause: str) -> Iterator[Statement]:
    is_under_heading = len(sentence.text) < 80 and _ACCEPTING.search(fold(sentence.heading))
    if is_under_heading or _ACCEPTING.search(clause):
        for name, pattern in _METHODS.items():
            if pattern.search(clause):
                yield _build_policy(sentence, clause, "payment", f"payment by {name}")
    # "No fee, contract or card required" and "No contract, card required" are hard to tell apart.
    is_plain = (card := _NEEDS_CARD.search(clause)) and not clause[: card.start()].endswith(", ")
    if is_plain and "trial" in fold(sentence.passage.in_context):
        words = next(part for part in clause.split(", ") if _NEEDS_CARD.search(part))
        said = clause if re.search(r"\bn?or\b", words) else words
        yield _build_policy(sentence, said, "payment", "the need for a card to start a trial")


def _list_delivery_policies(sentence: Sentence, clause: str) -> Iterator[Statement]:
    if not (shipping := _SHIPPING.search(clause)):
        return
    if _ONLY_AT_HOME.search(clause):
        value = Value("region", "", Decimal(0), Decimal(0), 0, 0)
        yield Statement(sentence, value, "delivery abroad", "delivery abroad", said="no")
        return
    if _ABROAD.search(clause):
        yield _build_policy(sentence, clause, "region", "delivery abroad")
    for name in _compile_countries(sentence.language).findall(clause, shipping.end()):
        country = load_countries(sentence.language)[name]
        yield _build_policy(sentence, clause, "region", f"delivery to {country}")


def _build_policy(sentence: Sentence, clause: str, kind: FactKind, subject: str) -> Statement:
    conditions = find_conditions(sentence.text) - {"abroad"}
    conditions |= {"in some cases"} if _QUALIFIED.search(sentence.folded) else set()
    is_offered = Decimal(not NEGATION.search(clause))
    value = Value(kind, "", is_offered, is_offered, 0, 0)
    return Statement(
        sentence, value, subject, subject, conditions, said="yes" if is_offered else "no"
    )


@cache
def _compile_countries(language: str) -> re.Pattern[str]:
    names = sorted(load_countries(language), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b")
