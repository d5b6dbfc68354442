"""`evident proof`, and the way in for the Hermes plugin's proof hooks."""

import json
import os
import re
import sys

import click

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.call_daemon import ask
from evident.daemon.cli.hermes_bridge import host
from evident.daemon.cli.inputs.paths import STANDARD_STREAM, existing_path, read_input
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.status_tables import SHEETS
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import as_saved, one_line

_EXIT_CODES = {"PASS": 0, "BLOCK": 1, "DOWNGRADE": 3}
_HOOKS = ("record_calls", "check_draft", "check_reply", "retest_turn")


@chat_permissions.allows("text")
@click.command()
@click.argument("text", nargs=-1)
@click.option("--hook", type=click.Choice(_HOOKS), hidden=True)
@terminal.common_options
def proof(text: tuple[str, ...], hook: str | None) -> int:
    """Show recent verdicts, or check the claims in TEXT against Evident's runs.

    TEXT may be a file, or - for standard input. Exits 0 for PASS, 1 for BLOCK, 3 for DOWNGRADE.
    """
    if hook and not host():
        raise Unavailable("bad_usage", "--hook is for the Hermes plugin; give a text to check.")
    if hook:
        return terminal.finish(ask(hook, json.load(sys.stdin.buffer)), lambda _: None)
    if not text:
        overview = ask("evident_status", {"view": "proof"})
        return terminal.finish(overview, lambda _: terminal.sheet(SHEETS["proof"](overview)))
    if not (said := _text_of(" ".join(text))).strip():
        raise Unavailable("bad_usage", "There is no text to check; give some, or pipe it to `-`.")
    result = ask("evident_proof", {"text": said})
    return terminal.finish(result, _show_proof) or _EXIT_CODES[result["verdict"]]


def _text_of(typed: str) -> str:
    # A file's name must not pass as a text because it was mistyped, or may not be read.
    is_a_name = typed == STANDARD_STREAM or re.fullmatch(r"\S+\.(?:txt|md)|(?:~|\.*)/\S+", typed)
    if is_a_name or os.path.isfile(existing_path(typed) or ""):
        return as_saved(read_input(typed))
    return typed


def _show_proof(result: terminal.Json) -> None:
    is_empty = result["verdict"] == "PASS" and not result["claims"]
    terminal.line(result["verdict"] + ": it claims no finished work." * is_empty, bold=True)
    _show_claims(result["claims"])
    terminal.line(f"\n{result['scope']}", dim=True)


def _show_claims(claims: list[terminal.Json]) -> None:
    for claim in claims:
        terminal.line(f"  [{claim['status']}] {claim['family']}: “{one_line(claim['words'])}”")
        terminal.line(f"    {one_line(claim['reason'])}", dim=True)
