"""The command by which the Hermes plugin has a turn reviewed."""

import sys
from typing import Any

import click
import msgspec

from evident.daemon.cli.call_daemon import ask
from evident.daemon.cli.output import terminal
from evident.evidence.errors import Unavailable


@click.command(hidden=True)
@terminal.common_options
def review_turn() -> int:
    """Have the verifiers read a turn, given as JSON on standard input."""
    try:
        turn = msgspec.json.decode(sys.stdin.buffer.read(), type=dict[str, Any])
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Unavailable("bad_arguments", f"The turn is not a JSON object ({error}).") from None
    result = ask("review_turn", turn, live=True)
    return terminal.finish(result, lambda _: terminal.line(result["standing"]))
