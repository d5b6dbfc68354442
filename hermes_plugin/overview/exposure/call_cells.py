"""The columns that describe the tool calls which named one host or file."""

from collections.abc import Sequence

from ..tool_calls import StoredToolCall
from ..view import Cell, describe_count

CALL_COLUMNS = ("Last named", "Tools", "Last session")


def make_call_cells(calls: Sequence[StoredToolCall]) -> list[Cell]:
    """Describes the calls, which are given with the oldest first."""
    tools = ", ".join(sorted({call.tool for call in calls}))
    others = len({call.session for call in calls}) - 1
    return [
        Cell(time=calls[-1].time),
        Cell(tools, describe_count(len(calls), "call")),
        Cell(calls[-1].session, f"and {describe_count(others, 'other')}" if others else ""),
    ]
