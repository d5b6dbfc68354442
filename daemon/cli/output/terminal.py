"""Prints lines, tables and progress. Results go to stdout, and everything else to stderr."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from evident.daemon.cli.chat_permissions import get_arguments
from evident.daemon.cli.reply import Reply, Typed, make_reply
from evident.daemon.results.base import ToolResult, fault_fields
from evident.daemon.settings.paths import PROFILE_VARIABLE
from evident.evidence.errors import Fault
from evident.evidence.report.table_sheet import Sheet
from evident.evidence.text.normalize import strip_unprintable, to_one_line

_Command = TypeVar("_Command", bound=Callable[..., Any])
INTERRUPTED = Fault("cancelled", "cancelled", "Interrupted.")
_EXIT_CODES = {"complete": 0, "passed": 0, "failed": 1, "unavailable": 2}


def _use_profile(_: click.Context, __: click.Parameter, name: str | None) -> None:
    if name is not None:
        # This is imported here because YAML is slow to import.
        from evident.daemon.settings.hermes_profile import find_profile_folder

        os.environ[PROFILE_VARIABLE] = str(find_profile_folder(name))


def common_options(command: _Command) -> _Command:
    """Adds `--json` and `--profile` to a command."""
    for option in (
        click.option("--json", is_flag=True, expose_value=False, help="Print one JSON object."),
        click.option(
            "--profile",
            metavar="NAME",
            callback=_use_profile,
            expose_value=False,
            help="Use a Hermes profile's settings and data.",
        ),
    ):
        command = option(command)
    return command


def wants_json() -> bool:
    """Looks for `--json` in the raw arguments, so that a usage error is reported in JSON too."""
    arguments = get_arguments()
    words = arguments[2:] if arguments[:1] == ["--profile"] else arguments
    return "--json" in words or words[:1] == ["call"]


def print_line(text: str = "", *, err: bool = False, **style: Any) -> None:
    """Prints text without control characters, so that a page cannot control the terminal."""
    stream = sys.stderr if err else sys.stdout
    safe_text = strip_unprintable(text).encode(stream.encoding, "replace").decode(stream.encoding)
    click.secho(safe_text, err=err, **style)


def print_notice(message: str, **style: Any) -> None:
    print_line(f"evident: {message}", err=True, **style)


def report_result(reply: Reply[Typed], show: Callable[[Typed], None] | None = None) -> int:
    """Prints a result, as JSON or with `show`, and returns the command's exit code."""
    ending = reply.exit_fields
    if wants_json():
        click.echo(json.dumps(reply.json, indent=2 if sys.stdout.isatty() else None))
    else:
        if show:
            show(reply.result)
        if ending.state != "complete":
            print_notice(f"{ending.detail}", fg="red")
    return _EXIT_CODES.get(ending.outcome or ending.state, 3)


def report_fault(fault: Fault) -> int:
    """Prints a fault, and returns the command's exit code."""
    return report_result(make_reply(ToolResult(**fault_fields(fault))))


@contextmanager
def show_progress() -> Iterator[Callable[[str], None]]:
    """Yields a function that shows progress: in place on a terminal, and line by line in a log."""
    if not sys.stderr.isatty():
        yield lambda message: print_line(to_one_line(message), err=True)
        return
    from rich.console import Console  # It is slow to import, and only a terminal needs it.
    from rich.text import Text

    with Console(stderr=True).status("Starting") as status:
        yield lambda message: status.update(Text(to_one_line(message)))


def print_table(rows: list[list[str]]) -> None:
    """Prints rows in aligned columns. The first row is the heading."""
    rows = [[to_one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print_line("  ".join(cells).rstrip(), bold=number == 0)


def print_sheet(sheet: Sheet) -> None:
    print_line(to_one_line(sheet.headline), bold=True)
    for note in sheet.notes:
        print_line(to_one_line(note))
    for table in sheet.tables:
        if table.rows:
            print_line(f"\n{table.title}")
            print_table([[name.upper() for name in table.heading], *map(list, table.rows)])
        else:
            print_line(f"\n{table.title}: {table.otherwise[:1].lower()}{table.otherwise[1:]}")
