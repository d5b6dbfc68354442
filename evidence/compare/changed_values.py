"""Pairs the values that two fact sheets of one site give to the same fact."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evident.evidence.capture.urls import page_key
from evident.evidence.facts.records import MOST_FACTS, Fact, FactSheet, StatedValue

ValuePair = tuple[Fact, list[StatedValue], list[StatedValue]]


class _Place(NamedTuple):
    subject: str
    kind: str
    page: str
    conditions: frozenset[str]
    period: str


_ValuesByPlace = dict[_Place, dict[str, StatedValue]]


def pair_changed_values(
    earlier: FactSheet, now: FactSheet, *, is_all_read: bool = True
) -> Iterator[ValuePair]:
    """Yields each fact with the values that one page had for it, and those that it has instead.

    Unless all of the site was read now, a page that is missing may not have moved.
    """
    was, listed = ((*sheet.facts, *sheet.unnamed_prices) for sheet in (earlier, now))
    facts = {(fact.subject, str(fact.kind)): fact for fact in (*was, *listed)}
    edited = {
        url for url, text in now.documents.items() if earlier.documents.get(url, text) != text
    }
    added = now.documents.keys() - earlier.documents.keys() if is_all_read else set()
    after = _group(listed)
    before = _follow_moves(_group(was), after, edited, added, now)
    named = {fact.subject for fact in (*earlier.facts, *now.facts) if fact.kind != "feature"}
    is_whole = max(len(earlier.facts), len(now.facts)) < MOST_FACTS
    for place in dict.fromkeys([*before, *after]):
        old, new = _subtract(before, after, place), _subtract(after, before, place)
        if old and new:
            is_change = _show(old) != _show(new)
        else:
            is_comparable = is_whole and place.page in edited and place.subject in named
            is_change = is_comparable and _is_worth_reporting(
                place, old or new, after if old else before
            )
        if is_change:
            yield facts[place[:2]], old, new


def name_period(value: StatedValue) -> str:
    return next((each for each in value.conditions if each.startswith("per ")), "")


def _group(facts: Sequence[Fact]) -> _ValuesByPlace:
    grouped: _ValuesByPlace = defaultdict(dict)
    for fact in facts:
        for value in (each for each in fact.values if each.source == "page"):
            period = name_period(value)
            conditions = frozenset(value.conditions) - {period}
            place = _Place(fact.subject, fact.kind, page_key(value.url), conditions, period)
            grouped[place].setdefault(f"{value.normal} {period}", value)
    return dict(grouped)


def _follow_moves(
    before: _ValuesByPlace, after: _ValuesByPlace, edited: set[str], added: set[str], now: FactSheet
) -> _ValuesByPlace:
    """Files earlier values under their place now, if their page or their period has changed."""
    moved, arrived = dict(before), [place for place in after if place not in before]
    for left in (place for place in before if place not in after):
        for place in (each for each in arrived if each not in moved):
            is_repriced = place.page in edited and left._replace(period=place.period) == place
            has_moved = place.page in added and left._replace(page=place.page) == place
            if is_repriced or (has_moved and left.page not in now.documents):
                moved[place] = moved.pop(left)
                break
    return moved


def _subtract(ours: _ValuesByPlace, theirs: _ValuesByPlace, place: _Place) -> list[StatedValue]:
    return [value for key, value in ours.get(place, {}).items() if key not in theirs.get(place, {})]


def _show(values: Sequence[StatedValue]) -> set[tuple[str, str]]:
    return {(value.value, name_period(value)) for value in values}


def _is_worth_reporting(
    place: _Place, values: Sequence[StatedValue], other: _ValuesByPlace
) -> bool:
    """Tells whether values that came or went are worth a report. `other` is the sheet without them.

    Another price of a known subject is not, since a billing toggle may show it in only one scan.
    """
    known = {v.value for at, each in other.items() if at[:2] == place[:2] for v in each.values()}
    is_other_value = place.kind != "price" and any(value.value not in known for value in values)
    return bool(values) and (not known or is_other_value)
