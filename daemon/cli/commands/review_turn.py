"""The command by which the Hermes plugin has a turn reviewed."""

import sys
from typing import Any

import click
import msgspec

from evident.daemon.cli.call_daemon import call_tool
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.terminal import print_line, report_result
from evident.daemon.results.base import ToolResult
from evident.evidence.errors import Unavailable


class _TurnStatus(ToolResult, frozen=True, kw_only=True):
    """The fields of a `TurnReviewed` that are never shortened for Hermes."""

    standing: str


@click.command(hidden=True)
@terminal.common_options
def review_turn() -> int:
    """Have the verifiers review a turn, given as JSON on standard input."""
    try:
        turn = msgspec.json.decode(sys.stdin.buffer.read(), type=dict[str, Any])
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Unavailable("bad_arguments", f"The turn is not a JSON object ({error}).") from None
    reply = call_tool("review_turn", turn, _TurnStatus, live=True)
    return report_result(reply, lambda result: print_line(result.standing))
