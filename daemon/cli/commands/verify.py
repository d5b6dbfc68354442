"""The commands `verify`, `check`, `export-checks` and `demo`."""

import os
from contextlib import chdir
from pathlib import Path

import click
import msgspec

from evident.daemon.checks_file.document import describe_mistake
from evident.daemon.checks_file.move_to_site import move_checks_to_site
from evident.daemon.checks_file.read import read_checks_file
from evident.daemon.checks_file.write import to_toml
from evident.daemon.cli import chat_permissions
from evident.daemon.cli.call_daemon import call_tool
from evident.daemon.cli.commands.gate import (
    against_option,
    build_gate_flags,
    junit_option,
    required_option,
)
from evident.daemon.cli.inputs.paths import prepare_output_file, resolve_path
from evident.daemon.cli.inputs.target import parse_target
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.junit import build_junit_xml
from evident.daemon.cli.output.run_view import report_run
from evident.daemon.cli.output.terminal import print_line, report_result
from evident.daemon.cli.reply import Reply
from evident.daemon.results.base import ToolResult, fault_fields
from evident.daemon.results.run.base import RunHeader
from evident.daemon.results.run.verify import CheckResult
from evident.daemon.results.saved_tests import ExportedChecks
from evident.daemon.settings.load import decode_toml
from evident.evidence.errors import Problem, Unavailable
from evident.evidence.text.normalize import clip, count
from evident.sandbox.urls import requested_url


@chat_permissions.allows("id", "saved", "change")
@click.command()
@click.argument("id")
@click.option("--saved", is_flag=True, help="ID is the id of a saved test, not of a run.")
@click.option("--change", metavar="TEXT", required=True, help="What was changed.")
@terminal.common_options
def verify(id: str, saved: bool, change: str) -> int:
    """Replay a run, or check a saved test, against the site as it is now."""
    arguments = {"test_id" if saved else "run_id": id, "change_context": change}
    try:
        reply = call_tool("evident_verify", arguments, RunHeader, live=True, with_view=True)
    except Unavailable as refusal:
        if refusal.code != "unknown_run":
            raise
        hint = "For a saved test, add --saved."
        raise Unavailable(refusal.code, f"{refusal.detail} {hint}") from None
    return report_run(reply)


@chat_permissions.allows("file", "site", "against", "junit_to", "required")
@click.command()
@click.argument("file")
@click.option("--site", metavar="URL", help="A preview or a folder, in place of the file's site.")
@against_option
@junit_option
@required_option
@terminal.common_options
def check(
    file: str, site: str | None, against: str | None, junit_to: str | None, required: bool | None
) -> int:
    """Check that a site says what a checks file expects."""
    path, junit_path = resolve_path(file), prepare_output_file("--junit", junit_to)
    if junit_path and junit_path.exists() and junit_path.samefile(path):
        raise click.UsageError("--junit names the checks file itself")
    try:
        reply = _run_checks_file(path, site, against, required)
    except Problem as problem:
        if junit_path:
            junit_path.write_bytes(
                build_junit_xml(path.name, ToolResult(**fault_fields(problem.fault)), ())
            )
        raise
    if junit_path:
        junit_path.write_bytes(build_junit_xml(path.name, reply.result, reply.result.checks))
    return report_run(reply)


@chat_permissions.allows("url", "to")
@click.command("export-checks")
@click.argument("url")
@click.option("--output", "-o", "to", metavar="PATH", help="A new file to write.")
@terminal.common_options
def export_checks(url: str, to: str | None) -> int:
    """Print a site's saved tests as a checks file."""
    address, folder = target = parse_target(url, must_exist=False)
    path = resolve_path(to) if to else None
    reply = call_tool("export_checks", {"url": address}, ExportedChecks, folder=folder)
    site = reply.result.site
    if target.path:
        site = os.path.join(".", os.path.relpath(target.path, path.parent if path else "."))
    toml = to_toml(
        site, reply.result.checks, mobile=reply.result.mobile, locale=reply.result.locale
    )
    if path:
        with path.open("x", encoding="utf-8") as file:
            file.write(toml)

    def show(result: ExportedChecks) -> None:
        summary = f"Wrote {count(len(result.checks), 'check')} to {to}."
        print_line(summary if path else toml.rstrip())
        for reason in result.left_out:
            print_line(reason, err=True)
        for says in (text for check in result.checks if not check.within for text in check.says):
            print_line(
                f"“{clip(says, 60)}” has no `within`, so it may be anywhere on its page.", err=True
            )

    return report_result(reply.with_fields(toml=toml), show)


@chat_permissions.allows("no_model")
@click.command()
@click.option("--no-model", is_flag=True, help="Review by rules alone.")
@terminal.common_options
def demo(no_model: bool) -> int:
    """Review a fictional site, correct a copy of it, and check the corrections."""
    reply = call_tool(
        "evident_demo", {"no_model": no_model or None}, RunHeader, live=True, with_view=True
    )
    return report_run(reply)


def _run_checks_file(
    file: Path, site: str | None, against: str | None, required: bool | None
) -> Reply[CheckResult]:
    try:
        parsed = read_checks_file(str(file), decode_toml(file.read_bytes()))
    except OSError as error:
        raise Unavailable.for_file(error) from None
    if not (site or parsed.site):
        raise describe_mistake(
            parsed.name, 1, 'it names no site; add site = "https://…", or pass --site.'
        )
    if site:
        target = parse_target(site)
    else:
        with chdir(file.parent):  # A folder's path is relative to the checks file.
            target = parse_target(parsed.site)
    base = None if against is None else parse_target(against)
    arguments = {
        "url": target.url,
        "checks": move_checks_to_site(parsed, requested_url(target.url)),
        "against": base and base.url,
        "mobile": parsed.mobile,
        "viewport": parsed.viewport,
        "color_scheme": parsed.color_scheme,
        "locale": parsed.locale,
        "name": file.name,
        "file": file.resolve().as_uri() if file.is_file() else "",  # A pipe has no path.
    }
    baselines_dir = str(resolve_path(parsed.baselines, file.parent)) if parsed.baselines else None
    return call_tool(
        "check",
        msgspec.to_builtins(arguments),
        CheckResult,
        flags=build_gate_flags(baselines_dir, required),
        folder=target.folder,
        base_folder=base and base.folder,
        live=True,
        with_view=True,
    )
