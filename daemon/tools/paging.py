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
from evident.evidence.text.normalize import clip, clip_at_word

_ROOM_FOR_CURSOR = 120
_LONGEST_TEXT, _SHORTEST_TEXT = 900, 180
_HOW_TO_READ_THE_REST = (
    "Lists and texts are cut short here; evident_inspect with this run_id gives them whole."
)


def get_page(result: Struct, limit: int | None, cursor: str | None) -> dict[str, Any]:
    """Returns the page that starts at the cursor.

    Every page has all of the result's single values. The items of its lists are spread over the
    pages in order.
    """
    fields = to_json(result)
    items = [(name, item) for name in _find_list_fields(fields) for item in fields[name]]
    start = parse_cursor(cursor, len(items))
    if start == 0 and (limit is None or _measure_json(fields) < limit):
        return fields
    rules = _collect_rules(result, fields)
    page = _fit_single_values(fields, rules, limit)
    page |= {name: [] for name in _find_list_fields(fields)}
    room = float("inf") if limit is None else limit - _measure_json(page) - _ROOM_FOR_CURSOR
    for number, (name, item) in enumerate(items[start:], start=start):
        if number == start and limit is not None:
            item = _fit(item, int(room) - 2, rules[name])
        room -= _measure_json(item) + 2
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
    if limit is None or _measure_json(fields) < limit:
        return fields
    rules = _collect_rules(result, fields)
    is_run_result = isinstance(parts_of(result)[0], RunHeader)
    note = (
        {"cursor": "0", "abridged": _HOW_TO_READ_THE_REST}
        if is_run_result
        else {"abridged": "Lists and texts are cut short."}
    )
    shown = fields | _fit_single_values(fields, rules, limit) | note
    longest = dict.fromkeys(_find_list_fields(fields), _LONGEST_TEXT)
    while _measure_json(shown) >= limit:
        name = max(longest, key=lambda name: _measure_json(shown[name]) / rules[name].share)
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
            "bad_cursor", "That cursor did not come from this call; repeat the call without it."
        )
    return int(cursor)


def _collect_rules(result: Struct, fields: dict[str, Any]) -> dict[str, Shortening]:
    return dict.fromkeys(fields, Shortening()) | collect_declarations(result, Shortening)


def _find_list_fields(fields: dict[str, Any]) -> list[str]:
    return [name for name, value in fields.items() if isinstance(value, list | tuple)]


def _measure_json(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def _fit_single_values(
    fields: dict[str, Any], rules: dict[str, Shortening], limit: int | None
) -> dict[str, Any]:
    lists = _find_list_fields(fields)
    return {
        name: value if limit is None else _fit(value, limit // 8, rules[name])
        for name, value in fields.items()
        if name not in lists
    }


def _fit(value: Any, room: int, rule: Shortening) -> Any:
    """Shortens the texts and lists in one value until it fits."""
    fitted, longest = value, room
    while _measure_json(fitted) > room and longest > 8:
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
    cut = clip_at_word if name in rule.quotes else clip
    return cut(value, longest) if isinstance(value, str) else value
