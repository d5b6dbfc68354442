"""The commands `gate` and `baselines`."""

import os
import re
from collections.abc import Mapping
from typing import TypeVar

import click

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.call_daemon import call_tool
from evident.daemon.cli.inputs.paths import find_existing_path, prepare_output_file, resolve_path
from evident.daemon.cli.inputs.preferences import locale_option
from evident.daemon.cli.inputs.target import parse_target
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.gate_files import build_markdown, list_junit_cases
from evident.daemon.cli.output.junit import build_junit_xml
from evident.daemon.cli.output.run_view import report_run
from evident.daemon.cli.output.terminal import print_line, print_table, report_result
from evident.daemon.cli.reply import Reply
from evident.daemon.results.base import ToolResult, fault_fields
from evident.daemon.results.baselines import BaselineApproved, BaselineDeleted, BaselineList
from evident.daemon.results.run.base import RunHeader
from evident.daemon.results.run.gate import GateResult
from evident.evidence.capture.preferences import parse_color_scheme
from evident.evidence.errors import Problem
from evident.evidence.gate.records import ASPECTS
from evident.evidence.text.normalize import clip, to_one_line

_ASPECTS = {aspect: aspect for aspect in ASPECTS} | {"pixels": "visual", "accessibility": "a11y"}
_Result = TypeVar("_Result", bound=ToolResult)
_RUN_ID = re.compile(r"[0-9a-f]{4,8}(?:-[0-9a-f-]*)?", re.IGNORECASE)
baselines_option = click.option(
    "--baselines",
    "baselines_dir",
    metavar="DIR",
    help="Keep baselines in this folder, such as a repository's.",
)
against_option = click.option(
    "--against", metavar="BASE", help="Compare with this address or folder, and use no baselines."
)
junit_option = click.option("--junit", "junit_to", metavar="FILE", help="Write JUnit XML here.")
required_option = click.option(
    "--require-baseline/--no-require-baseline",
    "required",
    default=None,
    help="Make a missing baseline INCONCLUSIVE, as it is when CI is set.",
)


def build_gate_flags(baselines_dir: str | None, required: bool | None = None) -> dict[str, object]:
    """Returns the settings that the gate's options override."""
    folder = baselines_dir and os.path.abspath(resolve_path(baselines_dir))
    if folder and os.path.isfile(folder):
        raise click.UsageError(f"{folder} is a file, and baselines are kept in a folder")
    return {"baselines_dir": folder, "require_baseline": required}


@chat_permissions.allows(
    "target",
    "all_pages",
    "against",
    "junit_to",
    "markdown_to",
    "baseline",
    "checks",
    "selector",
    "ignore",
    "viewport",
    "color_scheme",
    "locale",
    "allow_error_status",
    "required",
    "baselines_dir",
)
@click.command()
@click.argument("target")
@click.option("--all-pages", is_flag=True, help="Gate every page of the site.")
@against_option
@click.option("--baseline", metavar="NAME", help="The baseline's name; by default, the page's.")
@click.option("--checks", metavar="visual,a11y,health", default="", help="All three by default.")
@click.option("--selector", metavar="CSS", help="Gate only this element.")
@click.option(
    "--ignore", metavar="CSS", multiple=True, help="An element not to compare; may be repeated."
)
@click.option(
    "--viewport", metavar="WxH", multiple=True, help="1280x800 by default; may be repeated."
)
@click.option(
    "--color-scheme",
    type=parse_color_scheme,
    metavar="light|dark",
    multiple=True,
    help="light by default; may be repeated.",
)
@locale_option
@click.option("--allow-error-status", is_flag=True, help="Judge the page even if it is a 404.")
@required_option
@baselines_option
@click.option(
    "--markdown", "markdown_to", metavar="FILE", help="Write a summary for a pull request here."
)
@junit_option
@terminal.common_options
def gate(
    target: str,
    against: str | None,
    checks: str,
    baselines_dir: str | None,
    required: bool | None,
    markdown_to: str | None,
    junit_to: str | None,
    **arguments: object,
) -> int:
    """Compare pages with their baselines or a base, and check accessibility and health."""
    typed = re.findall(r"[^\s,;+]+", checks.lower())
    if unknown := [word for word in typed if word not in _ASPECTS]:
        raise click.UsageError(f"--checks takes visual, a11y and health, and not “{unknown[0]}”")
    arguments["checks"] = [_ASPECTS[word] for word in typed]
    flags = build_gate_flags(baselines_dir, required)
    markdown, junit = (
        prepare_output_file("--markdown", markdown_to),
        prepare_output_file("--junit", junit_to),
    )

    def write_files(result: ToolResult) -> None:
        if markdown:
            markdown.write_text(build_markdown(result), encoding="utf-8")
        if junit:
            junit.write_bytes(build_junit_xml("evident gate", result, [*list_junit_cases(result)]))

    try:
        site, base = parse_target(target), None if against is None else parse_target(against)
        reply = call_tool(
            "evident_gate",
            arguments | {"url": site.url, "against": base and base.url},
            GateResult if markdown or junit else RunHeader,
            flags=flags,
            folder=site.folder,
            base_folder=base and base.folder,
            live=True,
            with_view=True,
        )
    except Problem as problem:
        write_files(ToolResult(**fault_fields(problem.fault)))
        raise
    write_files(reply.result)
    return report_run(reply)


@chat_permissions.allows()
@click.group(invoke_without_command=True)
@click.pass_context
@terminal.common_options
def baselines(context: click.Context) -> int | None:
    """List, approve or delete the gate's baselines, or compare two captures."""
    return None if context.invoked_subcommand else context.invoke(list_)


@chat_permissions.allows("baselines_dir")
@baselines.command("list")
@baselines_option
@terminal.common_options
def list_(baselines_dir: str | None) -> int:
    """List the baselines."""
    return report_result(
        _call_baselines({"action": "list"}, BaselineList, baselines_dir), _show_baselines
    )


@baselines.command()
@click.argument("words", nargs=-1, required=True, metavar="NAME|RUN [RUN]")
@click.option(
    "--only",
    type=click.Choice(ASPECTS),
    help="Approve only the screenshot, the violations or the health.",
)
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
@baselines_option
@terminal.common_options
def approve(words: tuple[str, ...], only: str | None, baselines_dir: str | None) -> int:
    """Make a gate's screenshot the baseline, and accept its violations and problems as known.

    If you give only a NAME, this project's latest gate of that name is approved. If you give only a
    RUN, each of its pages is.
    """
    if len(words) > 2:
        raise click.UsageError("give a baseline's name, a run, or both")
    action = {"action": "approve", "only": only, "confirm": True}
    identifiers = dict(zip(("name", "run_id"), words, strict=False))
    try:
        reply = _call_baselines(action | identifiers, BaselineApproved, baselines_dir)
    except Problem as problem:
        if not (len(words) == 1 and problem.code == "unknown_run" and _RUN_ID.fullmatch(words[0])):
            raise
        reply = _call_baselines(action | {"run_id": words[0]}, BaselineApproved, baselines_dir)
    return report_result(reply, _show_approval)


@baselines.command()
@click.argument("name")
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
@baselines_option
@terminal.common_options
def delete(name: str, baselines_dir: str | None) -> int:
    """Delete a baseline, and its accepted violations."""
    arguments = {"action": "delete", "name": name, "confirm": True}
    reply = _call_baselines(arguments, BaselineDeleted, baselines_dir)
    return report_result(reply, lambda result: print_line(result.summary))


@chat_permissions.allows("before", "after", "baselines_dir")
@baselines.command()
@click.argument("before")
@click.argument("after")
@baselines_option
@terminal.common_options
def diff(before: str, after: str, baselines_dir: str | None) -> int:
    """Compare two image files, two runs, or a baseline and a run."""
    found = filter(None, map(find_existing_path, (before, after)))
    if os.path.splitext(after)[1] or "/" in before + after or any(map(os.path.isfile, found)):
        files = {"before": str(resolve_path(before)), "after": str(resolve_path(after))}
        return report_run(call_tool("diff_images", files, RunHeader, with_view=True))
    if _RUN_ID.fullmatch(before):
        arguments = {"action": "diff", "run_id": before, "other_run_id": after}
    else:
        arguments = {"action": "diff", "name": before, "run_id": after}
    flags = build_gate_flags(baselines_dir)
    reply = call_tool("evident_baselines", arguments, RunHeader, flags=flags, with_view=True)
    return report_run(reply)


def _show_baselines(result: BaselineList) -> None:
    rows = [
        [
            baseline.name,
            ",".join(baseline.platforms),
            (baseline.saved_at or "")[:10],
            str(baseline.accepted_violations),
            clip(baseline.url or "", 60),
            baseline.project.site if baseline.project else "",
        ]
        for baseline in result.baselines
    ]
    if not rows:
        return print_line("No baselines yet. The first `evident gate TARGET` stores one.")
    print_table([["NAME", "PLATFORMS", "SAVED", "ACCEPTED", "PAGE", "SITE"], *rows])


def _show_approval(result: BaselineApproved) -> None:
    print_line(to_one_line(result.summary))
    for violation in result.newly_accepted:
        print_line(
            to_one_line(f"Accepted {violation.rule} at {violation.selector}: {violation.message}")
        )
    for message in dict.fromkeys(problem.message for problem in result.accepted_problems):
        print_line(to_one_line(f"Accepted: {message}"))
    print_line(f"Stored in {result.path}")


def _call_baselines(
    arguments: Mapping[str, object], kind: type[_Result], baselines_dir: str | None
) -> Reply[_Result]:
    return call_tool("evident_baselines", arguments, kind, flags=build_gate_flags(baselines_dir))
