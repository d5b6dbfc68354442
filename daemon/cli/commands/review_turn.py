"""The command by which the Hermes plugin has a turn reviewed."""

import sys
from typing import Any

import click
import msgspec

from evident.daemon.cli.call_daemon import ask
from evident.daemon.cli.output import terminal
from evident.daemon.results.base import ToolResult
from evident.evidence.errors import Unavailable


class _TurnStatus(ToolResult, frozen=True, kw_only=True):
    """The part of a TurnReviewed that is still whole when it has been abridged for Hermes."""

    standing: str


@click.command(hidden=True)
@terminal.common_options
def review_turn() -> int:
    """Have the verifiers read a turn, given as JSON on standard input."""
    try:
        turn = msgspec.json.decode(sys.stdin.buffer.read(), type=dict[str, Any])
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Unavailable("bad_arguments", f"The turn is not a JSON object ({error}).") from None
    reply = ask("review_turn", turn, _TurnStatus, live=True)
    return terminal.finish(reply, lambda result: terminal.line(result.standing))
