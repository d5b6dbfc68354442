"""What the terminal is shown. Results go to stdout, and all else to stderr."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from evident.daemon.cli.chat_permissions import typed_words
from evident.daemon.cli.reply import Reply, Typed, make_reply
from evident.daemon.results.base import ToolResult, fault_fields
from evident.daemon.settings.paths import PROFILE_VARIABLE
from evident.evidence.errors import Fault
from evident.evidence.report.tables import Sheet
from evident.evidence.text.normalize import one_line, printable

Json = dict[str, Any]  # a result, as it came over the socket
Command = TypeVar("Command", bound=Callable[..., Any])
INTERRUPTED = Fault("cancelled", "cancelled", "Interrupted.")
_EXIT_CODES = {"complete": 0, "passed": 0, "failed": 1, "unavailable": 2}


def _use_profile(_: click.Context, __: click.Parameter, name: str | None) -> None:
    if name is not None:
        from evident.daemon.settings.hermes_profile import profile_home  # YAML is slow to import

        os.environ[PROFILE_VARIABLE] = str(profile_home(name))


def common_options(command: Command) -> Command:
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
    """From the words typed, so that a mistake in them is answered in JSON too."""
    typed = typed_words()
    words = typed[2:] if typed[:1] == ["--profile"] else typed
    return "--json" in words or words[:1] == ["call"]


def line(text: str = "", *, err: bool = False, **style: Any) -> None:
    stream = sys.stderr if err else sys.stdout
    shown = printable(text).encode(stream.encoding, "replace").decode(stream.encoding)
    click.secho(shown, err=err, **style)


def finish(reply: Reply[Typed], show: Callable[[Typed], None] | None = None) -> int:
    """Prints a result, as JSON or with `show`, and returns the command's exit code."""
    ending = reply.ending
    if wants_json():
        click.echo(json.dumps(reply.json, indent=2 if sys.stdout.isatty() else None))
    else:
        if show:
            show(reply.result)
        if ending.state != "complete":
            line(f"evident: {ending.detail}", err=True, fg="red")
    return _EXIT_CODES.get(ending.outcome or ending.state, 3)


def fail(fault: Fault) -> int:
    return finish(make_reply(ToolResult(**fault_fields(fault))))


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """One live line on a terminal, and a line for each event in a log."""
    if not sys.stderr.isatty():
        yield lambda message: line(one_line(message), err=True)
        return
    from rich.console import Console  # slow to import, and only a terminal needs it
    from rich.text import Text

    with Console(stderr=True).status("Starting") as status:
        yield lambda message: status.update(Text(one_line(message)))


def table(rows: list[list[str]]) -> None:
    """The first row is the heading. The last column runs on."""
    rows = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        line("  ".join(cells).rstrip(), bold=number == 0)


def sheet(shown: Sheet) -> None:
    line(one_line(shown.headline), bold=True)
    for note in shown.notes:
        line(one_line(note))
    for each in shown.tables:
        if each.rows:
            line(f"\n{each.title}")
            table([[name.upper() for name in each.heading], *map(list, each.rows)])
        else:
            line(f"\n{each.title}: {each.otherwise[:1].lower()}{each.otherwise[1:]}")


def show_run(result: Json) -> None:
    urls = [step["url"] for step in result["steps"]]
    if "objections" in result:
        line(result["summary"], bold=True)
        _show_objections(result, indent="  ")
        show_ending(result)
    if not urls:
        return
    partial = (
        "" if result["state"] == "complete" else f" The run is not complete ({result['state']})."
    )
    line(result["summary"].partition(" Best match")[0] + partial, bold=True)
    if "headline" in result:
        line(f"\n{result['headline']}", bold=True)
    if "review_summary" in result:
        line(f"\n{result['review_summary']}")
    if result["journeys"]:
        line("\nThe buyer's tasks", bold=True)
    for journey in result["journeys"]:
        line(f"  [{journey['outcome'].replace('_', ' ')}] {one_line(journey['task'])}")
    show_progress(result)
    if result["matches"]:
        line("\nBest matching passages", bold=True)
    for match in result["matches"][:3]:
        line(f"  “{one_line(match['quote'])}”")
        line(f"    {' · '.join(filter(None, [match['context'], urls[match['step']]]))}", dim=True)
    if result["findings"]:
        line("\nFindings", bold=True)
    for finding in sorted(result["findings"], key=lambda finding: finding["number"]):
        doubt = "" if finding["kind"] == "observed" else f" ({finding['kind']})"
        title = f"{one_line(finding['title'])}{doubt} ({finding['id']})"
        line(f"  {finding['number']}. [{finding['priority']}] {title}")
        _show_objections(finding, indent="     ")
    if "second_opinion" in result:
        line(f"  {result['second_opinion']['summary']}", dim=True)
    if "summary" in (context := result.get("context", {})):
        line("\nWhat AI says", bold=True)
        line(f"  {context['summary']}")
        if "competitors" in context:
            line(f"  Competitors: {context['competitors']}")
        line(f"  {context['caveat']}", dim=True)
    if context.get("state") == "incomplete":
        line(f"\nThe AI answers are incomplete. {context['detail']}")
    show_ending(result)


def _show_objections(subject: Json, indent: str) -> None:
    for objection in subject.get("objections", ()):
        who = f"{objection['severity'].capitalize()} from {objection['verifier']}"
        line(f"{indent}{who}: {objection['reason']}", fg="yellow")


def show_progress(result: Json) -> None:
    if changes := [entry for entry in result["progress"] if entry["status"] != "still_open"]:
        line("\nSince the last review", bold=True)
    for entry in changes:
        is_changed = entry["status"] == "changed"
        status = "changed, needs review" if is_changed else entry["status"].replace("_", " ")
        line(f"  [{status}] {one_line(entry['title'])}")
        if entry["detail"]:
            line(f"    {one_line(entry['detail'])}", dim=True)


def show_ending(result: Json) -> None:
    for suggestion in result["suggestions"]:
        line(f"\n{suggestion}")
    line(f"\nRun     {result['run_id']}")
    if result["report_path"]:
        line(f"Report  {result['report_path']}")
