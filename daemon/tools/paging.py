"""Fitting a result into a model's limit: in pages where it can be read on, and abridged if not."""

import json
from typing import Any

from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import clip, opening

_ROOM_FOR_CURSOR = 120
_LONGEST_TEXT, _SHORTEST_TEXT = 900, 180
# How much of an abridged result each list deserves, beside 1 for any other.
_SHARES = {
    "rejected": 9,
    "questions": 20,
    "checks": 6,
    "reasons": 6,
    "violations": 6,
    "regions": 4,
    "assertions": 3,
    "digest": 4,
    "findings": 4.5,
    "matches": 2,
    "unvisited": 0.6,
}
_DISPENSABLE = (
    "why",
    "acceptance",
    "rule",
    "source",
    "score",
    "link",
    "priority_reason",
    "exhibit",
    "restates",
    "pages",
    "targets",
    "shown_before",
    "shown_after",
    "key",
    "fingerprint",
    "box",
)
_QUOTED = ("quote", "nearest", "excerpt")  # cut with no ellipsis, so that they still bind
_READ_ON = "Lists and texts are cut short here; evident_inspect with this run_id gives them whole."


def page(result: dict[str, Any], limit: int | None, cursor: str | None) -> dict[str, Any]:
    """Every page has the result's single values. Its lists are dealt out, in order."""
    items = [(name, item) for name in _lists(result) for item in result[name]]
    start = position(cursor, len(items))
    if start == 0 and (limit is None or _size(result) < limit):
        return result
    shown: dict[str, Any] = _single_values(result, limit) | {name: [] for name in _lists(result)}
    room = float("inf") if limit is None else limit - _size(shown) - _ROOM_FOR_CURSOR
    for number, (name, item) in enumerate(items[start:], start=start):
        if number == start and limit is not None:
            item = _fitted(item, int(room) - 2)
        room -= _size(item) + 2
        if room < 0 and number > start:
            return shown | {"cursor": str(number)}
        shown[name].append(item)
    return shown


def abridged(result: dict[str, Any], limit: int | None) -> dict[str, Any]:
    """Some of every list. The one furthest over its share gives way: its texts, then its items."""
    if limit is None or _size(result) < limit:
        return result
    note = (
        {"cursor": "0", "abridged": _READ_ON} if "steps" in result else {"abridged": "Cut short."}
    )
    shown = result | _single_values(result, limit) | note
    longest = dict.fromkeys(_lists(result), _LONGEST_TEXT)
    while _size(shown) >= limit:
        name = max(longest, key=lambda name: _size(shown[name]) / _SHARES.get(name, 1))
        if longest[name] > _SHORTEST_TEXT:
            longest[name] = longest[name] * 2 // 3
            shown[name] = [_shortened(_lean(item), longest[name]) for item in shown[name]]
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


def _lists(result: dict[str, Any]) -> list[str]:
    return [name for name, value in result.items() if isinstance(value, list | tuple)]


def _single_values(result: dict[str, Any], limit: int | None) -> dict[str, Any]:
    single = {name: value for name, value in result.items() if name not in _lists(result)}
    return single if limit is None else {n: _fitted(v, limit // 8) for n, v in single.items()}


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def _fitted(value: Any, room: int) -> Any:
    """One value that is too large by itself has its texts and lists cut short."""
    fitted, longest = value, room
    while _size(fitted) > room and longest > 8:
        fitted, longest = _shortened(value, longest), longest // 2
    return fitted


def _lean(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            n: _lean(v) for n, v in value.items() if n not in _DISPENSABLE and v not in ("", ())
        }
    return [_lean(inner) for inner in value] if isinstance(value, list | tuple) else value


def _shortened(value: Any, longest: int, name: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _shortened(inner, longest, name) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        kept = value if name == "assertions" else value[: max(1, longest // 200)]
        return [_shortened(inner, longest) for inner in kept]
    cut = opening if name in _QUOTED else clip
    return cut(value, longest) if isinstance(value, str) else value
