"""Commands that check a site again."""

import os
from contextlib import chdir
from pathlib import Path

import click
import msgspec

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.call_daemon import ask
from evident.daemon.cli.commands.gate import gate_flags, required_option
from evident.daemon.cli.inputs import checks_file
from evident.daemon.cli.inputs.paths import host_path
from evident.daemon.cli.inputs.target import Target, target_of
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.junit import junit
from evident.evidence.capture.urls import Url, site_of, web_url
from evident.evidence.errors import Problem, Unavailable
from evident.evidence.text.normalize import clip, count, one_line
from evident.evidence.verify.records import FileCheck
from evident.sandbox.urls import requested_url, unwrap

_MARKS = {
    "passed": ("PASS", "green"),
    "failed": ("FAIL", "red"),
    "inconclusive": ("????", "yellow"),
}


@chat_permissions.allows("id", "saved", "change")
@click.command()
@click.argument("id")
@click.option("--saved", is_flag=True, help="ID is a saved test's, not a run's.")
@click.option("--change", metavar="TEXT", required=True, help="What was changed.")
@terminal.common_options
def verify(id: str, saved: bool, change: str) -> int:
    """Replay a run, or check a saved test, against the site as it is now."""
    result = ask(
        "evident_verify",
        {"test_id" if saved else "run_id": id, "change_context": change},
        live=True,
    )
    if result.get("code") == "unknown_run":
        result["detail"] += " For a saved test, add --saved."
    return terminal.finish(result, show_verification, needs="run_id")


@chat_permissions.allows("file", "site", "junit_to", "required")
@click.command()
@click.argument("file")
@click.option("--site", metavar="URL", help="A preview or a folder, in place of the file's site.")
@click.option("--junit", "junit_to", metavar="FILE", help="Write JUnit XML here.")
@required_option
@terminal.common_options
def check(file: str, site: str | None, junit_to: str | None, required: bool | None) -> int:
    """Check that a site says what a checks file expects."""
    path, junit_path = host_path(file), host_path(junit_to) if junit_to else None
    if junit_path:  # an earlier run's results must not pass for this one's
        if os.path.isdir(junit_path):
            raise click.UsageError("--junit takes a file, and that is a folder")
        if junit_path.exists() and junit_path.samefile(path):
            raise click.UsageError("--junit names the checks file itself")
        junit_path.parent.mkdir(parents=True, exist_ok=True)
    try:
        result = _checked(path, site, required)
    except Problem as problem:
        result = msgspec.structs.asdict(problem.fault)
    if junit_path:
        junit_path.write_bytes(junit(path.name, result))
    return terminal.finish(result, show_verification, needs="run_id")


@chat_permissions.allows("url", "to")
@click.command("export-checks")
@click.argument("url")
@click.option("--output", "-o", "to", metavar="PATH", help="A new file to write.")
@terminal.common_options
def export_checks(url: str, to: str | None) -> int:
    """Print a site's saved tests as a checks file."""
    address, folder = target = target_of(url, must_exist=False)
    path = host_path(to) if to else None
    result = ask("export_checks", {"url": address}, folder=folder)
    if result["state"] == "complete":
        site = (
            os.path.join(".", os.path.relpath(target.path, path.parent if path else "."))
            if target.path
            else result["site"]
        )
        result["toml"] = checks_file.written(site, result["checks"], mobile=result["mobile"])
        if path:
            with path.open("x", encoding="utf-8") as file:
                file.write(result["toml"])

    def show(result: terminal.Json) -> None:
        terminal.line(
            f"Wrote {count(len(result['checks']), 'check')} to {to}."
            if path
            else result["toml"].rstrip()
        )
        for reason in result["left_out"]:
            terminal.line(reason, err=True)
        unplaced = (check for check in result["checks"] if not check.get("within"))
        for says in (text for check in unplaced for text in check.get("says", ())):
            terminal.line(
                f"“{clip(says, 60)}” has no `within`, so it may be anywhere on its page.", err=True
            )

    return terminal.finish(result, show)


@chat_permissions.allows("no_model")
@click.command()
@click.option("--no-model", is_flag=True, help="Review by rules alone.")
@terminal.common_options
def demo(no_model: bool) -> int:
    """Review a fictional site, correct a copy of it, and check the corrections."""
    result = ask("evident_demo", {"no_model": no_model or None}, live=True)
    return terminal.finish(result, show_verification, needs="run_id")


def show_verification(result: terminal.Json) -> None:
    for checked in result.get("checks", ()):
        mark, colour = _MARKS[checked["outcome"]]
        terminal.line(f"{mark}  {one_line(checked['name'])}", fg=colour)
        if checked["outcome"] != "passed" or checked.get("baseline_state") == "created":
            terminal.line(f"      {one_line(checked['detail'])}")
    for each in result.get("assertions", ()):
        if each["result"] != "unchanged" or (
            each["after"] is False and result["outcome"] == "failed"
        ):
            unmet = ", and not met" if each["result"] == "unchanged" else ""
            said = f"step {each['step']}, {each['kind']} {each['expected']}. {each['detail']}"
            terminal.line(
                f"{each['result'].replace('_', ' ').capitalize()}{unmet}: {one_line(said)}"
            )
    terminal.show_progress(result)
    terminal.line(f"\n{result['summary']}", bold=True)
    terminal.show_ending(result)


def _checked(file: Path, site: str | None, required: bool | None) -> terminal.Json:
    try:
        written = checks_file.read(file)
    except OSError as error:
        raise Unavailable.for_file(error) from None
    if not (site or written.site):
        raise checks_file.mistake(
            file, 1, 'it names no site; add site = "https://…", or pass --site.'
        )
    if site:
        target = target_of(site)
    else:
        with chdir(file.parent):  # a folder is named from where the file is
            target = target_of(written.site)
    checks = [_on_site(file, entry, written.site, target) for entry in written.entries]
    arguments = {"url": target.url, "checks": msgspec.to_builtins(checks), "name": file.name}
    arguments["file"] = file.resolve().as_uri() if file.is_file() else ""  # A pipe has no path.
    shelf = str(host_path(written.baselines, file.parent)) if written.baselines else None
    flags = gate_flags(shelf, required)
    return ask(
        "check",
        arguments | {"mobile": written.mobile},
        flags=flags,
        folder=target.folder,
        live=True,
    )


def _on_site(
    file: Path, entry: checks_file.ChecksFileEntry, own_site: str, target: Target
) -> FileCheck:
    """The check with its page and its links' addresses on the site that is being checked."""
    site, check = requested_url(target.url), entry.check
    sites = _sites(site, own_site)

    def linked(address: str) -> str:
        url = web_url(address, site.href)
        is_from_the_top = address.startswith("/") or "://" in address
        return _path(url, site) if url and is_from_the_top and site_of(url) in sites else address

    return msgspec.structs.replace(
        check,
        page=_address(file, entry, site, sites),
        links=tuple((label, linked(address)) for label, address in check.links),
        never_links_to=tuple(map(linked, check.never_links_to)),
    )


def _sites(site: Url, own_site: str) -> set[str]:
    """A page that is written with the file's own site is that page of a preview too."""
    own = web_url(own_site if "://" in own_site else f"https://{own_site}")
    return {site_of(site), *([site_of(own)] if own else [])}


def _path(url: Url, site: Url) -> str:
    """A preview under /repo/ is the whole site, and what lies outside it is another one."""
    path, root = url.href.removeprefix(url.origin), site.href.removeprefix(site.origin)
    return root + path[1:] if root.endswith("/") and not f"{path}/".startswith(root) else path


def _address(file: Path, entry: checks_file.ChecksFileEntry, site: Url, sites: set[str]) -> str:
    page = unwrap(entry.check.page)
    names_host = page.lower().removeprefix("www.").partition("/")[0] in sites
    url = web_url(f"https://{page}" if names_host else page, site.href)
    if not url or site_of(url) not in sites:
        raise checks_file.mistake(
            file,
            entry.page_line,
            f"“{clip(page, 80)}” is not a page of the site; write it as /pricing.",
        )
    try:
        return requested_url(site.origin + _path(url, site)).href
    except Unavailable as error:
        raise checks_file.mistake(file, entry.page_line, error.detail) from None
