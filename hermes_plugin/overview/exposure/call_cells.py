"""The columns that describe the tool calls which named one host or file."""

from collections.abc import Sequence

from ..tool_calls import StoredToolCall
from ..view import ViewCell, describe_count

CALL_COLUMNS = ("Last named", "Tools", "Last session")


def make_call_cells(calls: Sequence[StoredToolCall]) -> list[ViewCell]:
    """Describes the calls, which are given with the oldest first."""
    tools = ", ".join(sorted({call.tool for call in calls}))
    others = len({call.session for call in calls}) - 1
    return [
        ViewCell(time=calls[-1].time),
        ViewCell(tools, describe_count(len(calls), "call")),
        ViewCell(calls[-1].session, f"and {describe_count(others, 'other')}" if others else ""),
    ]
