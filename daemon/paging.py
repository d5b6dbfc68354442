"""Cutting a result into pages that fit a model's limit, losing nothing.

Every page has the result's single values. Its lists are dealt out, in order, over the pages.
"""

import json
from typing import Any

from evidence.problem import Unavailable
from evidence.text import clip

_ROOM_FOR_CURSOR = 120
_LONGEST_TEXT, _SHORTEST_TEXT = 900, 270


def page(result: dict[str, Any], limit: int | None, cursor: str | None) -> dict[str, Any]:
    lists = {name: value for name, value in result.items() if isinstance(value, list | tuple)}
    items = [(name, item) for name, value in lists.items() for item in value]
    start = position(cursor, len(items))
    if start == 0 and (limit is None or _size(result) < limit):
        return result
    fixed: dict[str, Any] = {n: [] if n in lists else value for n, value in result.items()}
    if limit is not None:
        fixed = {name: _fitted(value, limit // 8) for name, value in fixed.items()}
    room = float("inf") if limit is None else limit - _size(fixed) - _ROOM_FOR_CURSOR
    for number, (name, item) in enumerate(items[start:], start=start):
        if number == start and limit is not None:
            item = _fitted(item, int(room) - 2)
        room -= _size(item) + 2
        if room < 0 and number > start:
            return fixed | {"cursor": str(number)}
        fixed[name].append(item)
    return fixed


def abridged(result: dict[str, Any], limit: int | None) -> dict[str, Any]:
    """For a call that cannot be read on: some of every list, and where to find the rest."""
    if limit is None or _size(result) < limit:
        return result
    lists = [name for name, value in result.items() if isinstance(value, list | tuple)]
    shown = {
        name: value if name in lists else _fitted(value, limit // 8)
        for name, value in result.items()
    }
    shown |= {
        "cursor": "0",
        "abridged": "Lists are cut short here; evident_inspect gives a run whole.",
    }
    # The largest list gives way first: by shorter texts, and then by fewer items.
    longest = dict.fromkeys(lists, _LONGEST_TEXT)
    while _size(shown) >= limit:
        name = max(lists, key=lambda name: _size(shown[name]))
        if longest[name] > _SHORTEST_TEXT:
            longest[name] = longest[name] * 2 // 3
            shown[name] = [_shortened(item, longest[name]) for item in shown[name]]
        else:
            shown[name] = shown[name][:-1]
    return shown


def position(cursor: str | None, length: int) -> int:
    if not cursor:
        return 0
    if not (cursor.isdecimal() and len(cursor) < 10 and int(cursor) <= length):
        raise Unavailable(
            "bad_cursor", "That cursor is not one this call gave; repeat the call without it."
        )
    return int(cursor)


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def _fitted(value: Any, room: int) -> Any:
    """One item that is too large for a page by itself has its texts and lists cut short."""
    longest = room
    while _size(fitted := _shortened(value, longest)) > room and longest > 8:
        longest //= 2
    return fitted


def _shortened(value: Any, longest: int) -> Any:
    if isinstance(value, dict):
        return {name: _shortened(inner, longest) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_shortened(inner, longest) for inner in value[: max(1, longest // 100)]]
    return clip(value, longest) if isinstance(value, str) else value
