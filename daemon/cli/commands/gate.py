"""The gate, and its baselines."""

import os
import re

import click

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.call_daemon import ask
from evident.daemon.cli.inputs.paths import existing_path, host_path
from evident.daemon.cli.inputs.target import target_of
from evident.daemon.cli.output import terminal
from evident.evidence.text.normalize import clip, one_line

_COLOURS = {"PASS": "green", "FAIL": "red", "INCONCLUSIVE": "yellow"}
_ASPECTS = {"visual": "visual", "pixels": "visual", "a11y": "a11y", "accessibility": "a11y"}
_RUN_ID = re.compile(r"[0-9a-f]{4,8}(?:-[0-9a-f-]*)?", re.IGNORECASE)
shelf_option = click.option(
    "--baselines",
    "shelf",
    metavar="DIR",
    help="Keep baselines in this folder, such as a repository's.",
)
required_option = click.option(
    "--require-baseline/--no-require-baseline",
    "required",
    default=None,
    help="Make a missing baseline INCONCLUSIVE, as it is when CI is set.",
)


def gate_flags(shelf: str | None, required: bool | None = None) -> dict[str, object]:
    folder = shelf and os.path.abspath(host_path(shelf))
    if folder and os.path.isfile(folder):
        raise click.UsageError(f"{folder} is a file, and baselines are kept in a folder")
    return {
        "baselines_dir": folder,
        "require_baseline": required,
    }


@chat_permissions.allows(
    "target",
    "baseline",
    "checks",
    "selector",
    "ignore",
    "viewport",
    "allow_error_status",
    "required",
    "shelf",
)
@click.command()
@click.argument("target")
@click.option("--baseline", metavar="NAME", help="Its baseline; by default one for this page.")
@click.option("--checks", metavar="visual,a11y", default="", help="One or both; both by default.")
@click.option("--selector", metavar="CSS", help="Gate only this element.")
@click.option(
    "--ignore", metavar="CSS", multiple=True, help="Do not compare this; may be repeated."
)
@click.option("--viewport", metavar="WxH", help="1280x800 by default.")
@click.option("--allow-error-status", is_flag=True, help="Judge the page even if it is a 404.")
@required_option
@shelf_option
@terminal.common_options
def gate(
    target: str, checks: str, shelf: str | None, required: bool | None, **arguments: object
) -> int:
    """Compare a page with its baseline and audit its accessibility: PASS or FAIL."""
    url, folder = target_of(target)
    typed = re.findall(r"[^\s,;+]+", checks.lower())
    if unknown := [word for word in typed if word not in _ASPECTS]:
        raise click.UsageError(f"--checks takes visual, a11y or both, and not “{unknown[0]}”")
    arguments |= {"url": url, "checks": [_ASPECTS[word] for word in typed]}
    result = ask(
        "evident_gate", arguments, flags=gate_flags(shelf, required), folder=folder, live=True
    )
    return terminal.finish(result, show_gate, needs="run_id")


@chat_permissions.allows()
@click.group(invoke_without_command=True)
@click.pass_context
@terminal.common_options
def baselines(context: click.Context) -> int | None:
    """List, approve or delete the gate's baselines, or compare two captures."""
    return None if context.invoked_subcommand else context.invoke(list_)


@chat_permissions.allows("shelf")
@baselines.command("list")
@shelf_option
@terminal.common_options
def list_(shelf: str | None) -> int:
    """List the baselines."""

    def show(result: terminal.Json) -> None:
        rows = [
            [
                b["name"],
                ",".join(b["platforms"]),
                (b["saved_at"] or "")[:10],
                str(b["accepted_violations"]),
                clip(b["url"] or "", 60),
                b["project"]["site"] if b["project"] else "",
            ]
            for b in result["baselines"]
        ]
        if not rows:
            return terminal.line("No baselines yet. The first `evident gate TARGET` stores one.")
        terminal.table([["NAME", "PLATFORMS", "SAVED", "ACCEPTED", "PAGE", "SITE"], *rows])

    return terminal.finish(_ask({"action": "list"}, shelf), show)


@baselines.command()
@click.argument("words", nargs=-1, required=True, metavar="NAME|RUN [RUN]")
@click.option(
    "--only", type=click.Choice(["visual", "a11y"]), help="Just the picture, or the violations."
)
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
@shelf_option
@terminal.common_options
def approve(words: tuple[str, ...], only: str | None, shelf: str | None) -> int:
    """Make a gate's picture the baseline, and accept its violations as known.

    With only a NAME, it is this project's latest gate of that name.
    """
    if len(words) > 2:
        raise click.UsageError("give a baseline's name, a run, or both")
    asked = {"action": "approve", "only": only, "confirm": True}
    result = _ask(asked | dict(zip(("name", "run_id"), words, strict=False)), shelf)
    if len(words) == 1 and result.get("code") == "unknown_run" and _RUN_ID.fullmatch(words[0]):
        result = _ask(asked | {"run_id": words[0]}, shelf)

    def show(done: terminal.Json) -> None:
        terminal.line(one_line(done["summary"]))
        for each in done["newly_accepted"]:
            terminal.line(
                one_line(f"Accepted {each['rule']} at {each['selector']}: {each['message']}")
            )
        terminal.line(f"Stored in {done['path']}")

    return terminal.finish(result, show)


@baselines.command()
@click.argument("name")
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
@shelf_option
@terminal.common_options
def delete(name: str, shelf: str | None) -> int:
    """Delete a baseline, and its accepted violations."""
    result = _ask({"action": "delete", "name": name, "confirm": True}, shelf)
    return terminal.finish(result, lambda done: terminal.line(done["summary"]))


@chat_permissions.allows("before", "after", "shelf")
@baselines.command()
@click.argument("before")
@click.argument("after")
@shelf_option
@terminal.common_options
def diff(before: str, after: str, shelf: str | None) -> int:
    """Compare two image files, two runs, or a baseline and a run."""
    found = filter(None, map(existing_path, (before, after)))
    if os.path.splitext(after)[1] or "/" in before + after or any(map(os.path.isfile, found)):
        files = {"before": str(host_path(before)), "after": str(host_path(after))}
        result = ask("diff_images", files)
    elif _RUN_ID.fullmatch(before):
        result = _ask({"action": "diff", "run_id": before, "other_run_id": after}, shelf)
    else:
        result = _ask({"action": "diff", "name": before, "run_id": after}, shelf)
    return terminal.finish(result, show_gate, needs="run_id")


def show_gate(result: terminal.Json) -> None:
    if verdict := result.get("verdict"):
        terminal.line(verdict, fg=_COLOURS[verdict], bold=True)
    for reason in result["reasons"]:
        terminal.line(f"  {one_line(reason)}")
    terminal.show_ending(result)


def _ask(arguments: terminal.Json, shelf: str | None) -> terminal.Json:
    return ask("evident_baselines", arguments, flags=gate_flags(shelf))
