"""Compares the prices that a site gives for each of its plans and products."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from evident.evidence.facts.items import ItemIndex, name_item
from evident.evidence.facts.records import Contradiction
from evident.evidence.facts.sentences import Sentence
from evident.evidence.facts.statements import (
    Statement,
    build_disagreement,
    find_conditions,
    find_names,
)
from evident.evidence.facts.values import Value

_FARTHEST_NAME = 70  # characters before its price
# A price that is further from the listed one is usually for another quantity or another thing.
_MOST_RATIO = 2
_MOST_PRICES = 6  # A name with more is a brand or a label that several products share.
_MOST_COMPARED = 40
_STARTS_AT = re.compile(
    r"\b(?:plans|pricing|prices|rates|preise|tarif[es]|prijzen|tarieven) (?:\w+ ){0,2}"
    r"(?:from|start(?:ing|s)? at|ab|a partir de|vanaf) (?:just |only )?"
)
_FROM = re.compile(r"(?:(?:prices? )?from|start(?:ing|s) at|ab|a ?partir de|vanaf|desde):? ?")
_FOR_SOMETHING_ELSE = re.compile(
    r"\b(?:extra|additional|add-?ons?|save[sd]?|saving|off|discount\w*|credits?|setup|deposit"
    r"|upgrad\w+|more|less|than|total|worth|value|plus|add|supplement|surcharge|over|above|under"
    r"|would|zusatzlich\w*|rabatt|provision|korting|toeslag)\b"
)


def list_prices_in_prose(
    sentences: Sequence[Sentence], items: ItemIndex, known: set[str]
) -> Iterator[Statement]:
    """Yields each price that follows an item's name, as in "Pro costs $29"."""
    for sentence in sentences:
        found = [value for value in sentence.values if value.kind == "price"]
        if not (found and sentence.is_current) or _FOR_SOMETHING_ELSE.search(sentence.folded):
            continue
        mentions, earlier = items.find_mentions(sentence), 0
        for price in found:
            before = [m for m in mentions if earlier <= m.start and m.end <= price.start]
            after = [
                m
                for m in mentions
                if re.fullmatch(r"[\w /]{0,20} for (?:the )?", sentence.folded[price.end : m.start])
            ]
            near = after[:1] or [m for m in before if price.start - m.end <= _FARTHEST_NAME]
            earlier = after[0].end if after else price.end
            if len({mention.item for mention in near}) == 1 and price.low:
                key, name = near[0].item
                others = find_names(sentence, known, near[0].start - 4, price.end + 25)
                conditions = (find_conditions(sentence.text) - find_conditions(name)) | others
                yield Statement(
                    sentence,
                    price,
                    f"the price of {name}",
                    f"price {key}",
                    conditions,
                    key,
                    name=name,
                )


def compare_prices(statements: Sequence[Statement]) -> Iterator[Contradiction]:
    groups: defaultdict[tuple[str, str], list[Statement]] = defaultdict(list)
    for statement in statements:
        groups[statement.item, statement.value.unit].append(statement)
    for group in groups.values():
        if len({statement.value.low for statement in group}) > _MOST_PRICES:
            continue
        ordered = sorted(group, key=lambda s: (not s.is_listed, s.sentence.page.kind != "pricing"))
        pairs = combinations(ordered[:_MOST_COMPARED], 2)
        if pair := next((p for p in pairs if _disagree(*p, group, statements)), None):
            yield build_disagreement(*pair, about=pair[0].name)


def check_starting_prices(
    listed: Sequence[Statement], sentences: Sequence[Sentence], items: ItemIndex
) -> Iterator[Contradiction]:
    """Compares a sentence such as "Plans start at $19" with the prices on the pricing page."""
    on_list = [s for s in listed if s.sentence.page.kind == "pricing"]
    for sentence in sentences if on_list else ():
        if not (price := _find_starting_price(sentence)) or items.find_mentions(sentence):
            continue
        alike = [
            s
            for s in on_list
            if s.value.unit == price.unit and price.period in ("", s.value.period)
        ]
        lowest = min(alike, key=lambda statement: statement.value.low, default=None)
        if not lowest or lowest.value.ratio_to(price) > _MOST_RATIO:
            continue
        on_page = (s for s in sentences if s.page_key == lowest.page and s.text != sentence.text)
        if not any(_gives_price(each, price) for each in on_page):
            yield build_disagreement(
                lowest, Statement(sentence, price, ""), subject="its lowest price"
            )


def check_own_pages(
    listed: Sequence[Statement], sentences: Sequence[Sentence]
) -> Iterator[Contradiction]:
    """Compares "from $29" on an item's own page with that item's prices on the pricing page."""
    on_list: defaultdict[str, list[Statement]] = defaultdict(list)
    for each in listed:
        if each.sentence.page.kind == "pricing":
            on_list[each.item].append(each)
    named: defaultdict[str, set[str]] = defaultdict(set)
    headings = {(s.page_key, heading) for s in sentences for heading in s.passage.headings}
    for page, heading in headings if on_list else ():
        named[page] |= {item.key for item in [name_item(heading)] if item and item.key in on_list}
    for sentence in sentences:
        is_own = sentence.page.kind in ("offer", "other") and sentence.page.clicks != 0
        is_own &= len(named[sentence.page_key]) == 1
        price = next((value for value in sentence.values if value.kind == "price"), None)
        if not (is_own and price and _FROM.fullmatch(sentence.folded, 0, price.start)):
            continue
        [key] = named[sentence.page_key]
        rates = [each for each in on_list[key] if each.value.unit == price.unit]
        if rates and sentence.is_current and not any(s.value.agrees_with(price) for s in rates):
            lowest = min(rates, key=lambda statement: statement.value.low)
            is_same_rate = not price.has_other_period(lowest.value)
            if is_same_rate and lowest.value.ratio_to(price) <= _MOST_RATIO:
                other = Statement(sentence, price, "")
                yield build_disagreement(lowest, other, about=lowest.name)


def _find_starting_price(sentence: Sentence) -> Value | None:
    is_own = sentence.is_current and sentence.page.kind != "article"
    # Another rule checks the prices that a pricing page only declares.
    is_own &= sentence.source == "page" or sentence.page.kind != "pricing"
    if not (is_own and (start := _STARTS_AT.search(sentence.folded))) or find_conditions(
        sentence.text
    ):
        return None
    return next((v for v in sentence.values if (v.kind, v.start) == ("price", start.end())), None)


def _gives_price(sentence: Sentence, price: Value) -> bool:
    return any(value.kind == "price" and value.agrees_with(price) for value in sentence.values)


def _disagree(
    listed: Statement, other: Statement, group: Sequence[Statement], every: Sequence[Statement]
) -> bool:
    is_other_rate = listed.value.has_other_period(other.value)
    if not listed.is_listed or listed.sentence.page.kind == "article" or is_other_rate:
        return False
    if listed.value.agrees_with(other.value) or listed.value.ratio_to(other.value) > _MOST_RATIO:
        return False
    # A card that has two prices may not say which is the annual one.
    has_two = len({s.value.low for s in group if s.is_listed and s.page == listed.page}) > 1
    unsaid = {"annual"} if has_two and not other.is_listed else set()
    if listed.conditions - unsaid != other.conditions - unsaid:
        return False
    if other.is_listed and listed.page == other.page:
        return _are_same_list(listed, other, every)
    if other.is_listed and all(_is_shared_name(each, group) for each in (listed, other)):
        return False
    # A page that gives the item several prices, as a billing toggle does, may have the other's.
    on_listed_page = (s for s in group if s is not other and s.is_listed and s.page == listed.page)
    own = (s for s in group if s.page == other.page and s.is_listed and other.is_listed)
    return not (
        any(s.value.agrees_with(other.value) for s in on_listed_page)
        or any(s.value.agrees_with(listed.value) for s in own)
        or _gives_price(other.sentence, listed.value)
        or (other.is_listed and _count_shared(listed, other, every, across_page=True) < 0)
    )


def _is_shared_name(one: Statement, group: Sequence[Statement]) -> bool:
    """Tells whether products share the name: one page gives it two prices on equal terms."""
    return any(
        (s.page, s.conditions, s.value.period) == (one.page, one.conditions, one.value.period)
        and not s.value.agrees_with(one.value)
        for s in group
    )


def _are_same_list(one: Statement, other: Statement, every: Sequence[Statement]) -> bool:
    """Tells whether two prices on one page come from two copies of the same list.

    A page may also have a list for each season or size, but then its other items differ too.
    """
    is_apart = one.sentence.passage != other.sentence.passage and not one.sentence.column
    return is_apart and _count_shared(one, other, every, across_page=False) > 0


def _count_shared(
    one: Statement, other: Statement, every: Sequence[Statement], *, across_page: bool
) -> int:
    """Counts the other items on which the two lists agree, less those on which they do not."""
    lists: list[defaultdict[str, set[object]]] = [defaultdict(set), defaultdict(set)]
    for statement in every:
        for prices, side in zip(lists, (one, other), strict=True):
            is_near = across_page or statement.sentence.passage == side.sentence.passage
            if statement.page == side.page and is_near and statement.item != one.item:
                prices[statement.item].add(statement.value.low)
    shared = lists[0].keys() & lists[1].keys()
    return sum(1 if lists[0][item] & lists[1][item] else -1 for item in shared)
