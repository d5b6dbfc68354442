"""Fits a result into a model's limit, by splitting it into pages or by abridging it.

Sizes are those of the JSON, so the work is done on JSON values. What may be cut from each field
comes from the `Shortening` that the result's type declares for it.
"""

import json
from typing import Any

from msgspec import Struct

from evident.daemon.results.fields import Shortening, collect_declarations, parts_of, to_json
from evident.daemon.results.run.base import RunHeader
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import clip, opening

_ROOM_FOR_CURSOR = 120
_LONGEST_TEXT, _SHORTEST_TEXT = 900, 180
_READ_ON = "Lists and texts are cut short here; evident_inspect with this run_id gives them whole."


def get_page(result: Struct, limit: int | None, cursor: str | None) -> dict[str, Any]:
    """Returns the page that starts at the cursor.

    Every page has all of the result's single values. The items of its lists are spread over the
    pages in order.
    """
    fields = to_json(result)
    items = [(name, item) for name in _list_names(fields) for item in fields[name]]
    start = parse_cursor(cursor, len(items))
    if start == 0 and (limit is None or _size(fields) < limit):
        return fields
    rules = _collect_rules(result, fields)
    page = _fit_single_values(fields, rules, limit)
    page |= {name: [] for name in _list_names(fields)}
    room = float("inf") if limit is None else limit - _size(page) - _ROOM_FOR_CURSOR
    for number, (name, item) in enumerate(items[start:], start=start):
        if number == start and limit is not None:
            item = _fit(item, int(room) - 2, rules[name])
        room -= _size(item) + 2
        if room < 0 and number > start:
            return page | {"cursor": str(number)}
        page[name].append(item)
    return page


def abridge(result: Struct, limit: int | None) -> dict[str, Any]:
    """Returns the result with a part of every list, if it is too long.

    Until it fits, the list that is furthest over its share is cut: first its texts are shortened,
    and then its last items are dropped.
    """
    fields = to_json(result)
    if limit is None or _size(fields) < limit:
        return fields
    rules = _collect_rules(result, fields)
    is_of_a_run = isinstance(parts_of(result)[0], RunHeader)
    note = {"cursor": "0", "abridged": _READ_ON} if is_of_a_run else {"abridged": "Cut short."}
    shown = fields | _fit_single_values(fields, rules, limit) | note
    longest = dict.fromkeys(_list_names(fields), _LONGEST_TEXT)
    while _size(shown) >= limit:
        name = max(longest, key=lambda name: _size(shown[name]) / rules[name].share)
        if longest[name] > _SHORTEST_TEXT:
            longest[name] = longest[name] * 2 // 3
            essentials = _drop_dispensable(shown[name], rules[name])
            shown[name] = [_shorten(item, longest[name], rules[name]) for item in essentials]
        else:
            shown[name] = shown[name][:-1]
    return shown


def parse_cursor(cursor: str | None, length: int) -> int:
    """Returns the index that a cursor names, which may be `length` at most."""
    if not cursor:
        return 0
    if not (cursor.isdecimal() and len(cursor) < 10 and int(cursor) <= length):
        raise Unavailable(
            "bad_cursor", "That cursor is not one this call gave; repeat the call without it."
        )
    return int(cursor)


def _collect_rules(result: Struct, fields: dict[str, Any]) -> dict[str, Shortening]:
    return dict.fromkeys(fields, Shortening()) | collect_declarations(result, Shortening)


def _list_names(fields: dict[str, Any]) -> list[str]:
    return [name for name, value in fields.items() if isinstance(value, list | tuple)]


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def _fit_single_values(
    fields: dict[str, Any], rules: dict[str, Shortening], limit: int | None
) -> dict[str, Any]:
    lists = _list_names(fields)
    return {
        name: value if limit is None else _fit(value, limit // 8, rules[name])
        for name, value in fields.items()
        if name not in lists
    }


def _fit(value: Any, room: int, rule: Shortening) -> Any:
    """Shortens the texts and lists in one value until it fits."""
    fitted, longest = value, room
    while _size(fitted) > room and longest > 8:
        fitted, longest = _shorten(value, longest, rule), longest // 2
    return fitted


def _drop_dispensable(value: Any, rule: Shortening) -> Any:
    """Leaves out the fields that are dispensable or empty."""
    if isinstance(value, dict):
        return {
            name: _drop_dispensable(inner, rule)
            for name, inner in value.items()
            if name not in rule.dispensable and inner not in ("", ())
        }
    if isinstance(value, list | tuple):
        return [_drop_dispensable(inner, rule) for inner in value]
    return value


def _shorten(value: Any, longest: int, rule: Shortening, name: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _shorten(inner, longest, rule, name) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        kept = value if name in rule.whole else value[: max(1, longest // 200)]
        return [_shorten(inner, longest, rule) for inner in kept]
    cut = opening if name in rule.quotes else clip
    return cut(value, longest) if isinstance(value, str) else value
