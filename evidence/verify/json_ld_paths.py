"""Naming one value of a page's JSON-LD, so that it is found again after the blocks are reordered.

A field is the end of a value's path: `price`, `Product.offers.price` or `Offer[Pro].price`. Each
part before the last is an object's key or `@type`. Brackets add its name, or its place in a list.
"""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from evident.evidence.capture.step import Step
from evident.evidence.text.normalize import as_read, bind, fold

_PART = re.compile(r"([^.\[\]]{1,500}+)(?:\[(.{1,500}?)\])?(?:\.(?=.)|$)")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_DEEPEST = 12


class _Object(NamedTuple):
    key: str  # under which its parent holds it
    types: tuple[str, ...]
    name: str
    place: int  # in its list, counted from 1; 0 if it is in none


class _Value(NamedTuple):
    parents: tuple[_Object, ...]
    key: str
    texts: tuple[str, ...]  # several, for a list of plain values


def is_field(field: str) -> bool:
    return bool(field) and "".join(part[0] for part in _PART.finditer(field)) == field


def key_of(field: str) -> str:
    return str(_PART.findall(field)[-1][0])


def values_at(step: Step, field: str) -> list[tuple[str, ...]]:
    return [value.texts for value in _values(step) if _is_at(value, field)]


def fields_like(step: Step, field: str) -> list[str]:
    """The full field of each value that this one could mean."""
    values = list(_values(step))
    return list(dict.fromkeys(_field(v, values) for v in values if _is_at(v, field)))


def cited_fields(step: Step, quote: str) -> list[str]:
    """The fields whose values the quote holds, or is a part of."""
    values = list(_values(step))
    keys = set(re.findall(r'"([^"]+)"\s*:', quote))
    cited = (
        value
        for value in values
        if not keys or value.key in map(_short, keys)
        if any(bind(text, quote) or bind(quote, text) for text in value.texts)
    )
    return list(dict.fromkeys(_field(value, values) for value in cited))


def is_same_value(expected: str, found: str) -> bool:
    """Numbers are equal however they are written, and a price may be expected with its sign."""
    number = expected.strip("$€£¥₹ ")
    if _NUMBER.fullmatch(number) and _NUMBER.fullmatch(found):
        return Decimal(number) == Decimal(found)
    return as_read(expected) == as_read(found)


def unreadable_blocks(step: Step) -> list[str]:
    return [source for source in step.head.json_ld if _parsed(source) is None]


def _parsed(source: str) -> object:
    try:
        return json.loads(source, strict=False, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        return None


def _values(step: Step) -> Iterator[_Value]:
    blocks = [_parsed(source) for source in step.head.json_ld]
    tops = [top for block in blocks for top in (block if isinstance(block, list) else [block])]
    yield from _within(tops, "", ())


def _within(held: object, key: str, parents: tuple[_Object, ...]) -> Iterator[_Value]:
    items = held if isinstance(held, list) else [held]
    plain = (item for item in items if isinstance(item, str | bool))
    if parents and (texts := tuple(json.dumps(t) if isinstance(t, bool) else t for t in plain)):
        yield _Value(parents, key, texts)
    for place, item in enumerate(items if len(parents) < _DEEPEST else (), start=1):
        if isinstance(item, dict):
            kinds, name = item.get("@type"), item.get("name")
            listed = kinds if isinstance(kinds, list) else [kinds]
            types = tuple(_short(kind) for kind in listed if isinstance(kind, str))
            own = _Object(
                key, types, name if isinstance(name, str) else "", place * (len(items) > 1)
            )
            for inner, value in item.items():
                yield from _within(value, _short(inner), (*parents, own))


def _short(term: str) -> str:
    """`price`, for `schema:price` and `https://schema.org/price` too."""
    return re.split(r"[/:#.\[\]]", term)[-1]


def _is_at(value: _Value, field: str) -> bool:
    *parts, (key, _) = _PART.findall(field)
    if fold(key) != fold(value.key) or len(parts) > len(value.parents):
        return False
    return all(
        (term == "*" or fold(term) in map(fold, (parent.key, *parent.types)))
        and (not label or fold(label) in (fold(parent.name), str(parent.place)))
        for (term, label), parent in zip(reversed(parts), reversed(value.parents), strict=False)
    )


def _field(value: _Value, values: list[_Value]) -> str:
    """The plainest field that means no different value: with names if needed, then with places."""
    parents = value.parents
    while len(parents) > 1 and not parents[0].types:  # the wrapper of an @graph
        parents = parents[1:]
    terms = [next(iter(parents[0].types), "*"), *(parent.key or "*" for parent in parents[1:])]
    names = [as_read(parent.name) if "]" not in parent.name else "" for parent in parents]
    if value.key == "name":  # this one is about to change
        names[-1] = ""
    places = [str(parent.place or "") for parent in parents]
    named = [name or place for name, place in zip(names, places, strict=True)]
    for labels in ([""] * len(parents), names, named, places):
        parts = (f"{t}[{label}]" if label else t for t, label in zip(terms, labels, strict=True))
        field = ".".join([*parts, value.key or "*"])
        if all(_is_a_copy(other, value) for other in values if _is_at(other, field)):
            break
    return field


def _is_a_copy(one: _Value, other: _Value) -> bool:
    """Two plugins often declare the same product twice."""
    names = [[parent.name for parent in value.parents if parent.types] for value in (one, other)]
    is_same_item = [p.place for p in one.parents[1:]] == [p.place for p in other.parents[1:]]
    return one.texts == other.texts and names[0] == names[1] and is_same_item
