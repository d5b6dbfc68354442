"""The commands `verify`, `check`, `export-checks` and `demo`."""

import os
from contextlib import chdir
from pathlib import Path

import click
import msgspec

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.call_daemon import call_tool
from evident.daemon.cli.commands.gate import build_gate_flags, required_option
from evident.daemon.cli.inputs import checks_file
from evident.daemon.cli.inputs.paths import resolve_path
from evident.daemon.cli.inputs.target import Target, parse_target
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.junit import build_junit_xml
from evident.daemon.cli.output.run_view import report_run
from evident.daemon.cli.output.terminal import print_line, report_result
from evident.daemon.cli.reply import Reply
from evident.daemon.results.base import ToolResult, fault_fields
from evident.daemon.results.run.base import RunHeader
from evident.daemon.results.run.verify import CheckResult
from evident.daemon.results.saved_tests import ExportedChecks
from evident.evidence.capture.urls import Url, site_of, web_url
from evident.evidence.errors import Problem, Unavailable
from evident.evidence.text.normalize import clip, count
from evident.evidence.verify.records import FileCheck
from evident.sandbox.urls import requested_url, unwrap_url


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


@chat_permissions.allows("file", "site", "junit_to", "required")
@click.command()
@click.argument("file")
@click.option("--site", metavar="URL", help="A preview or a folder, in place of the file's site.")
@click.option("--junit", "junit_to", metavar="FILE", help="Write JUnit XML here.")
@required_option
@terminal.common_options
def check(file: str, site: str | None, junit_to: str | None, required: bool | None) -> int:
    """Check that a site says what a checks file expects."""
    path, junit_path = resolve_path(file), resolve_path(junit_to) if junit_to else None
    if junit_path:
        if os.path.isdir(junit_path):
            raise click.UsageError("--junit takes a file, and that is a folder")
        if junit_path.exists() and junit_path.samefile(path):
            raise click.UsageError("--junit names the checks file itself")
        junit_path.parent.mkdir(parents=True, exist_ok=True)
    try:
        reply = _run_checks_file(path, site, required)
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
    toml = checks_file.to_toml(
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


def _run_checks_file(file: Path, site: str | None, required: bool | None) -> Reply[CheckResult]:
    try:
        parsed = checks_file.read_checks_file(file)
    except OSError as error:
        raise Unavailable.for_file(error) from None
    if not (site or parsed.site):
        raise checks_file.describe_mistake(
            file, 1, 'it names no site; add site = "https://…", or pass --site.'
        )
    if site:
        target = parse_target(site)
    else:
        with chdir(file.parent):  # A folder's path is relative to the checks file.
            target = parse_target(parsed.site)
    checks = [_move_to_site(file, entry, parsed.site, target) for entry in parsed.entries]
    arguments = {"url": target.url, "checks": msgspec.to_builtins(checks), "name": file.name}
    arguments["file"] = file.resolve().as_uri() if file.is_file() else ""  # A pipe has no path.
    baselines_dir = str(resolve_path(parsed.baselines, file.parent)) if parsed.baselines else None
    flags = build_gate_flags(baselines_dir, required)
    return call_tool(
        "check",
        arguments | {"mobile": parsed.mobile, **parsed.preferences},
        CheckResult,
        flags=flags,
        folder=target.folder,
        live=True,
        with_view=True,
    )


def _move_to_site(
    file: Path, entry: checks_file.ChecksFileEntry, file_site: str, target: Target
) -> FileCheck:
    """Returns the check with its page and its links on the site that is being checked."""
    site, check = requested_url(target.url), entry.check
    sites = _list_same_sites(site, file_site)

    def move_link(address: str) -> str:
        url = web_url(address, site.href)
        is_absolute = address.startswith("/") or "://" in address
        return _rebase_path(url, site) if url and is_absolute and site_of(url) in sites else address

    return msgspec.structs.replace(
        check,
        page=_resolve_page(file, entry, site, sites),
        links=tuple((label, move_link(address)) for label, address in check.links),
        never_links_to=tuple(map(move_link, check.never_links_to)),
    )


def _list_same_sites(site: Url, file_site: str) -> set[str]:
    """Returns the checked site and the one that the file names. A URL of either is accepted."""
    own = web_url(file_site if "://" in file_site else f"https://{file_site}")
    return {site_of(site), *([site_of(own)] if own else [])}


def _rebase_path(url: Url, site: Url) -> str:
    """Returns the URL's path within the site, which for a preview may be under /repo/."""
    path, root = url.href.removeprefix(url.origin), site.href.removeprefix(site.origin)
    return root + path[1:] if root.endswith("/") and not f"{path}/".startswith(root) else path


def _resolve_page(
    file: Path, entry: checks_file.ChecksFileEntry, site: Url, sites: set[str]
) -> str:
    page = unwrap_url(entry.check.page)
    names_host = page.lower().removeprefix("www.").partition("/")[0] in sites
    url = web_url(f"https://{page}" if names_host else page, site.href)
    if not url or site_of(url) not in sites:
        raise checks_file.describe_mistake(
            file,
            entry.page_line,
            f"“{clip(page, 80)}” is not a page of the site; write it as /pricing.",
        )
    try:
        return requested_url(site.origin + _rebase_path(url, site)).href
    except Unavailable as error:
        raise checks_file.describe_mistake(file, entry.page_line, error.detail) from None
