"""Reads and compares the statements about known subjects, and about each plan's limits."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations

from evident.evidence.capture.urls import parse, short_name
from evident.evidence.facts.items import ItemIndex
from evident.evidence.facts.records import Contradiction
from evident.evidence.facts.sentences import Sentence
from evident.evidence.facts.statements import (
    Statement,
    are_on_own_pages,
    build_disagreement,
    find_conditions,
    find_names,
)
from evident.evidence.facts.subjects import IMPLIED, SUBJECTS, KnownSubject
from evident.evidence.facts.values import Value, read_figure
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import fold, split_words
from evident.evidence.text.tokens import find_terms

_FARTHEST_CUE = 70  # characters from its value
_NEAREST_NAME = 25
_MOST_COMPARED = 60
_MOST_RATIO = 8  # Periods that are further apart are for different things.
_TIERED = {subject.name for subject in SUBJECTS if subject.has_tiers}
_SITE_WIDE = {subject.name for subject in SUBJECTS if subject.scope == "site"}
_SITE_WIDE |= {"the free trial", "the refund period"}  # Only a product's page has its own.
_ONE_OF_MANY = re.compile(
    r"/(?:products?|items?|p|shop|courses?|rooms?|jobs|locations?|stores?|team|staff|people)/."
)
_MEASURED = {"MB": "storage", "GB": "storage", "TB": "storage", "m": "size", "sqm": "size"}
# Each of these parts of a business has its own hours and its own minimum age.
_FACILITY = re.compile(
    r"\b(?:lunch|dinner|brunch|happy hour|bar|spa|sauna|pool|reception|workshop|werkstatt)\b"
)
_CHANNEL = re.compile(r"\b(?:phone|e-?mail|chat|emergency|sales|billing|kitchen|office)")
_BARE_COUNT = re.compile(r"(?:up to |bis zu |max\.? )?(\d[\d,]{0,9})")
_RATE = re.compile(r" ?(?:/|per |pro |a )(\w{3})")
_ANOTHER_COUNT = re.compile(
    r"\b(?:extra|additional|more|from|over|above|if|at least|minimum|top)\b|\+"
)


def list_terms(
    sentences: Sequence[Sentence], items: ItemIndex, known: set[str]
) -> Iterator[Statement]:
    """Yields the terms and limits. Articles are skipped, as they are mostly on other things."""
    for sentence in sentences:
        if sentence.page.kind in ("article", "privacy") or not sentence.is_current:
            continue
        yield from _list_implied_terms(sentence, items)
        for value in sentence.values or _read_bare_count(sentence):
            owner = items.find_owner(sentence)
            if subject := _find_subject(sentence, value):
                conditions = _list_conditions(sentence, value, subject, known)
                name, key = subject.name, f"{subject.name} {value.unit * (value.kind != 'hours')}"
                yield Statement(sentence, value, name, key, conditions, owner.key if owner else "")
            elif owner and value.kind == "limit" and not _ANOTHER_COUNT.search(sentence.folded):
                counted = (
                    sentence.before if sentence.column else sentence.show(value.start, value.end)
                )
                noun = next(iter(re.findall(r"[^\W\d]+", counted)[-1:]), "")
                name = f"{owner.name}'s {counted if sentence.column else _MEASURED.get(noun, noun)}"
                rate = _RATE.match(sentence.folded, value.end)
                key = f"limit {owner.key} {value.unit}"
                yield Statement(
                    sentence, value, name, key, frozenset(rate.groups() if rate else ()), owner.key
                )


def compare_terms(statements: Sequence[Statement]) -> Iterator[Contradiction]:
    groups: defaultdict[str, list[Statement]] = defaultdict(list)
    for statement in statements:
        groups[statement.key].append(statement)
    for group in groups.values():
        pairs = combinations(group[:_MOST_COMPARED], 2)
        if pair := next((pair for pair in pairs if _disagree(*pair, group)), None):
            yield build_disagreement(*pair)


def are_same_case(one: Statement, other: Statement) -> bool:
    """Tells whether two statements with one key are for the same plan, days and conditions."""
    is_other_item = one.item and other.item and one.item != other.item
    are_other_days = one.value.kind == "hours" and not set(one.value.unit) & set(other.value.unit)
    are_other_years = one.value.kind == "date" and one.value.has_other_period(other.value)
    return one.conditions == other.conditions and not (
        is_other_item or are_other_days or are_other_years
    )


def are_same_value(one: Value, other: Value) -> bool:
    if one.kind == "hours":
        return (one.low, one.high) == (other.low, other.high)
    # "Over 17" and "at least 18" are the same.
    return one.agrees_with(other) or (one.kind == "age" and abs(one.low - other.low) == 1)


def _disagree(one: Statement, other: Statement, group: Sequence[Statement]) -> bool:
    if not are_same_case(one, other) or are_same_value(one.value, other.value):
        return False
    if (
        one.subject not in _SITE_WIDE
        and not (one.item and other.item)
        and are_on_own_pages(one, other)
    ):
        return False
    least, most = sorted((one.value.high, other.value.high))
    if one.value.kind == "period" and not (one.said or other.said) and most > _MOST_RATIO * least:
        return False
    is_tiered = one.subject in _TIERED or one.value.kind == "limit"
    if one.section == other.section or (is_tiered and one.page == other.page):
        return False
    # A place that has the other's value too is telling two cases apart.
    for side, rival in ((one, other), (other, one)):
        is_wide = is_tiered or side.item != rival.item
        near = (s for s in group if (s.page == side.page if is_wide else s.section == side.section))
        beside = (v for v in side.sentence.values if v.kind == rival.value.kind)
        stated = [
            *(s.value for s in near if s is not rival and s.sentence.passage.zone != "footer"),
            *beside,
        ]
        if any(are_same_value(value, rival.value) for value in stated):
            return False
    return True


def _list_implied_terms(sentence: Sentence, items: ItemIndex) -> Iterator[Statement]:
    """Yields the terms that have no figure, such as the minimum term in "cancel any time"."""
    for name, (pattern, kind, unit, low, high) in IMPLIED.items():
        if found := pattern.search(sentence.folded):
            value, owner = (
                Value(kind, unit, Decimal(low), Decimal(high), *found.span()),
                items.find_owner(sentence),
            )
            conditions, said = (
                find_conditions(sentence.text, sentence.heading),
                sentence.show(*found.span()),
            )
            yield Statement(
                sentence,
                value,
                name,
                f"{name} {unit}",
                conditions,
                owner.key if owner else "",
                said=said,
            )


def _find_subject(sentence: Sentence, value: Value) -> KnownSubject | None:
    """Finds the value's subject by a cue in its sentence, or in the label or question above."""
    alike = [each for each in sentence.values if each.kind == value.kind]
    label = sentence.before if sentence.column or len(sentence.text) < 30 else ""
    above = fold(label or (sentence.heading if len(sentence.heading.split()) <= 8 else ""))
    subjects = [
        s for s in SUBJECTS if s.kind == value.kind and not s.unless.search(sentence.folded)
    ]
    for subject in subjects:
        for cue in subject.cue.finditer(sentence.folded):
            distances = {
                each: max(each.start - cue.end(), cue.start() - each.end, 0) for each in alike
            }
            is_nearest = value.kind == "hours" or min(distances, key=distances.__getitem__) == value
            if is_nearest and distances[value] <= _FARTHEST_CUE:
                return subject
    is_first = sentence.column or sentence.text in sentence.passage.text[:200]
    if len(alike) == 1 and is_first and (label or "?" in above):
        return next(
            (s for s in subjects if s.cue.search(above) and not s.unless.search(above)), None
        )
    return None


def _list_conditions(
    sentence: Sentence, value: Value, subject: KnownSubject, known: set[str]
) -> frozenset[str]:
    found = find_conditions(sentence.text, sentence.heading, sentence.column)
    if subject.name == "the last time to order":  # It is always about fast delivery.
        found -= {"express"}
    if subject.kind in ("hours", "age"):
        found |= set(_FACILITY.findall(sentence.folded) or _FACILITY.findall(_read_label(sentence)))
    if subject.kind == "hours":
        found |= set(_CHANNEL.findall(sentence.folded))
    else:
        near = () if subject.has_tiers else (value.start - _NEAREST_NAME, value.end + _NEAREST_NAME)
        found |= find_names(sentence, known, *near)
    is_one_of_many = _ONE_OF_MANY.search(parse(sentence.page.url).path)
    is_general = sentence.page.kind in ("pricing", "help", "contact") or sentence.page.clicks == 0
    if {"site": False, "product": is_one_of_many, "page": not is_general}[subject.scope]:
        found |= {f"on {short_name(sentence.page.url)}"}
    return found


def _read_label(sentence: Sentence) -> str:
    """Returns the sentence's heading, except on the home page, where that names the business."""
    return fold(sentence.heading) if sentence.page.clicks != 0 else ""


def _read_bare_count(sentence: Sentence) -> list[Value]:
    """Reads a cell that has only a number as a count of what its row names."""
    count = sentence.column and _BARE_COUNT.fullmatch(sentence.folded)
    words = [word for word in split_words(sentence.before) if word not in STOP_WORDS]
    if not (count and words):
        return []
    noun, number = (
        next((word for word in words if word.endswith("s")), words[0]),
        read_figure(count[1].rstrip(",")),
    )
    return [
        Value(
            "limit",
            next(find_terms(noun, ()), ""),
            Decimal(number),
            Decimal(number),
            *count.span(1),
        )
    ]
