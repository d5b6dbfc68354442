"""Reads the period's tool calls from the messages that Hermes has stored."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from .session_database import query_sessions
from .view import get_period_start

MOST_MESSAGES = 20_000
# The inner query reads only an index. Results are large, so only one tool's are loaded.
_MESSAGES = """
    SELECT m.session_id, s.title, m.timestamp, m.tool_calls, m.tool_call_id,
        CASE WHEN m.tool_name = ? THEN m.content END AS result
    FROM messages m JOIN sessions s ON s.id = m.session_id
    WHERE m.id IN (SELECT id FROM messages WHERE timestamp >= ? ORDER BY timestamp DESC LIMIT ?)
    ORDER BY m.id"""


@dataclass
class StoredToolCall:
    tool: str
    arguments: dict[str, Any]  # These are as the model wrote them, and may hold secrets.
    session: str  # This is its title, or else its id.
    time: float
    result: str | None = None


@dataclass
class ToolHistory:
    calls: list[StoredToolCall]  # The oldest is first.
    note: str  # It says so if the period has more messages than were read.


def read_tool_history(with_results_of: str | None = None) -> ToolHistory:
    rows = query_sessions(_MESSAGES, with_results_of, get_period_start(), MOST_MESSAGES)
    calls: dict[tuple[str, str, str], StoredToolCall] = {}
    awaiting_result: dict[tuple[str, str], StoredToolCall] = {}
    for row in rows:
        session_id = row["session_id"]
        if row["result"] and (call := awaiting_result.pop((session_id, row["tool_call_id"]), None)):
            call.result = row["result"]
        for call_id, tool, arguments in _parse_calls(row["tool_calls"]):
            # Compressing a session stores its latest messages a second time.
            if (key := (session_id, call_id, arguments)) not in calls:
                name = row["title"] or session_id
                calls[key] = StoredToolCall(tool, parse_object(arguments), name, row["timestamp"])
                awaiting_result[session_id, call_id] = calls[key]
    note = f"Only the latest {MOST_MESSAGES:,} messages were read."
    return ToolHistory(list(calls.values()), note if len(rows) == MOST_MESSAGES else "")


def parse_object(text: str | None) -> dict[str, Any]:
    """Returns the JSON object with which the text starts, or an empty dict."""
    try:
        value, _ = json.JSONDecoder().raw_decode((text or "").lstrip())
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def find_arguments(value: object, names: Collection[str], name: str = "") -> Iterator[str]:
    """Yields each text that is under one of these names, at any depth."""
    if isinstance(value, dict):
        for inner_name, inner in value.items():
            yield from find_arguments(inner, names, inner_name)
    elif isinstance(value, list):
        for inner in value:
            yield from find_arguments(inner, names, name)
    elif isinstance(value, str) and name in names:
        yield value


def _parse_calls(stored: str | None) -> list[tuple[str, str, str]]:
    """Returns the id, the tool and the arguments of each call in a message."""
    try:
        return [
            (str(call.get("id")), str(function["name"]), str(function["arguments"]))
            for call in json.loads(stored or "[]")
            for function in [call.get("function", call)]
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        return []
