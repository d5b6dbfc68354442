"""Checks a site's claimed savings against its prices, and its dates against the calendar."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace as replace_fields
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.facts.items import ItemIndex
from evident.evidence.facts.records import Contradiction
from evident.evidence.facts.sentences import Sentence
from evident.evidence.facts.statements import Statement, find_conditions
from evident.evidence.facts.times import find_dates
from evident.evidence.facts.values import Value

_ROUNDING = 2  # percentage points
_SAVING = re.compile(r"\b(?:sav(?:e|ing)|off\b|discount|spar|rabatt|econom|remise|korting|bespaar)")
_AT_MOST = re.compile(r"\b(?:up to|bis zu|jusqu|tot wel|hasta)")
_REDUCED = re.compile(r"\b(?:was|now|instead of|just|only|down (?:to|from)|nur|statt|au lieu)\b|~")
_OFFER = re.compile(
    r"\b(?:offer|sale|discount|save|off\b|promo|early[ -]bird|angebot|rabatt|korting|offre)"
)
_DEADLINE = re.compile(
    r"\b(?:before|until|by|ends?|expires?|through|up to and including|bis(?: zum)?|tot"
    r"|jusqu'au)(?: on| the)? $"
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class _Billing(NamedTuple):
    monthly: Statement
    annual: Statement

    @property
    def saving(self) -> Decimal:
        """The saving from paying annually, in percent of the monthly price."""
        each_month = self.annual.value.low / (12 if self.annual.value.period == "year" else 1)
        return 100 * (1 - each_month / self.monthly.value.low)


def check_billing(
    listed: Sequence[Statement], sentences: Sequence[Sentence]
) -> Iterator[Contradiction]:
    """Compares each plan's annual price with its monthly one, and with any claimed saving."""
    plans = _pair_billing_periods(listed)
    for pairs in plans:
        if (best := max(pairs, key=lambda pair: pair.saving)).saving < -_ROUNDING:
            about = best.monthly.name
            title = (
                f"{about} costs more if paid annually: “{best.annual.shown}” against "
                f"“{best.monthly.shown}”"
            )
            yield Contradiction(
                "wrong_saving",
                "price",
                about,
                title,
                (best.annual.to_side(), best.monthly.to_side()),
            )
    for claim in sentences:
        percent = _find_claimed_saving(claim)
        if not (percent and "annual" in find_conditions(claim.text, claim.before)):
            continue
        on_page = [pairs for pairs in plans if pairs[0].monthly.page == claim.page_key]
        own = [
            pairs for pairs in on_page if pairs[0].monthly.sentence.heading == claim.heading
        ] or on_page
        missed = [p for p in own if all(abs(each.saving - percent.low) > _ROUNDING for each in p)]
        lower = [each for pairs in missed for each in pairs if 0 <= each.saving < percent.low]
        if lower and not (_AT_MOST.search(claim.folded) and len(missed) < len(own)):
            worst = max(lower, key=lambda pair: pair.saving)
            yield _report_saving(claim, percent, worst.saving, worst.monthly, worst.annual)


def check_reductions(sentences: Sequence[Sentence], items: ItemIndex) -> Iterator[Contradiction]:
    """Checks a sentence such as "was $50, now $40" against the percentage that goes with it."""
    claims: defaultdict[str, list[tuple[Sentence, Value]]] = defaultdict(list)
    for sentence in sentences:
        if (percent := _find_claimed_saving(sentence)) and not _AT_MOST.search(sentence.folded):
            claims[sentence.page_key].append((sentence, percent))
    for sentence in sentences:
        if (
            not (claims[sentence.page_key] and _REDUCED.search(sentence.folded))
            or sentence.page.kind == "article"
        ):
            continue
        found = _list_old_and_new(sentence, items)
        near = [
            claim for claim in claims[sentence.page_key] if claim[0].passage == sentence.passage
        ]
        near = near or (claims[sentence.page_key] if _SAVING.search(sentence.folded) else [])
        if len(found) != 2 or len({percent.low for _, percent in near}) != 1:
            continue
        (claim, percent), (old, new) = near[0], found
        saving = 100 * (1 - new.value.low / old.value.low)
        is_right = min(abs(saving - percent.low), abs(100 - saving - percent.low)) <= _ROUNDING
        if not is_right and {old.value.period, new.value.period} != {"month", "year"}:
            yield _report_saving(claim, percent, saving, old, new)


def _list_old_and_new(sentence: Sentence, items: ItemIndex) -> list[Statement]:
    """Returns the sentence's prices, highest first.

    If it has only one and claims a saving, the listed price of the item that it names is added.
    """
    whole = replace_fields(sentence, passage=replace(sentence.passage, crossed=()))
    found = [Statement(whole, v, "") for v in whole.values if v.kind == "price" and v.low]
    if len(found) == 1 and _find_claimed_saving(sentence):
        listed = [items.prices[mention.item.key] for mention in items.find_mentions(sentence)]
        found += [
            s
            for s in listed
            if s.value.unit == found[0].value.unit
            and s.value.low > found[0].value.low
            and "annual" not in find_conditions(sentence.text)
        ]
    return sorted(found, key=lambda statement: -statement.value.low)


def check_dates(sentences: Sequence[Sentence], today: date) -> Iterator[Contradiction]:
    """Finds wrong weekdays and expired offers. Only a date with its year can be checked."""
    for sentence in sentences:
        if not any(value.kind == "date" for value in sentence.values) or not sentence.is_current:
            continue
        for day, has_year, weekday, start, end in find_dates(sentence.folded, sentence.language):
            shown = sentence.show(start, end)
            sides = (sentence.to_side(shown),)
            if has_year and weekday not in (None, day.weekday()):
                real, said = _WEEKDAYS[day.weekday()], _WEEKDAYS[weekday or 0]
                title = f"“{shown}” is a {real}, but the site calls it a {said}"
                yield Contradiction("wrong_weekday", "date", shown, title, sides)
            is_offer = _DEADLINE.search(sentence.folded[:start]) and _OFFER.search(
                f"{sentence.folded} {sentence.heading.lower()}"
            )
            if has_year and day < today and is_offer and sentence.page.kind != "article":
                title = f"An offer that ended on {shown} is still advertised"
                yield Contradiction("expired_offer", "date", day.isoformat(), title, sides)


def _pair_billing_periods(listed: Sequence[Statement]) -> list[list[_Billing]]:
    """Returns, for each plan on each page, its monthly price with each of its annual ones."""
    groups: defaultdict[tuple[str, str, str], list[Statement]] = defaultdict(list)
    for statement in listed:
        groups[statement.page, statement.item, statement.value.unit].append(statement)
    plans = []
    for group in groups.values():
        annual = [
            s
            for s in group
            if s.value.period == "year" or (s.value.period == "month" and "annual" in s.conditions)
        ]
        monthly = [s for s in group if s.value.period == "month" and s not in annual]
        if monthly:
            highest = max(monthly, key=lambda statement: statement.value.low)
            annual = annual or monthly  # A page that starts with annual prices may not label them.
            if pairs := [
                _Billing(highest, each) for each in annual if each.value.low != highest.value.low
            ]:
                plans.append(pairs)
    return plans


def _find_claimed_saving(sentence: Sentence) -> Value | None:
    found = [value for value in sentence.values if value.kind == "percentage"]
    is_claim = len(found) == 1 and found[0].low == found[0].high and _SAVING.search(sentence.folded)
    return found[0] if is_claim and sentence.source == "page" else None


def _report_saving(
    claim: Sentence, percent: Value, saving: Decimal, old: Statement, new: Statement
) -> Contradiction:
    claimed = claim.show(percent.start, percent.end)
    return Contradiction(
        "wrong_saving",
        "price",
        f"the saving of {claimed}",
        f"The site promises a saving of {claimed}, but “{old.shown}” against “{new.shown}” is "
        f"{saving:.0f}%",
        (claim.to_side(claimed), new.to_side(), old.to_side()),
    )
