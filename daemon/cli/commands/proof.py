"""`evident proof`, which the Hermes plugin's proof hooks also call."""

import json
import os
import re
import sys

import click

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.call_daemon import call_tool
from evident.daemon.cli.hermes_connection import get_hermes_connection
from evident.daemon.cli.inputs.paths import STANDARD_STREAM, find_existing_path, read_input
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.status_views import fetch_view
from evident.daemon.cli.output.terminal import print_line, print_sheet, report_result
from evident.daemon.results.base import ToolResult
from evident.daemon.results.proof import ProofResult
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import decode_user_file, to_one_line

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
    if hook and not get_hermes_connection():
        raise Unavailable("bad_usage", "--hook is for the Hermes plugin; give a text to check.")
    if hook:
        return report_result(call_tool(hook, json.load(sys.stdin.buffer), ToolResult))
    if not text:
        overview, sheet = fetch_view("proof")
        return report_result(overview, lambda _: print_sheet(sheet))
    if not (draft := _read_text(" ".join(text))).strip():
        raise Unavailable("bad_usage", "There is no text to check; give some, or pipe it to `-`.")
    reply = call_tool("evident_proof", {"text": draft}, ProofResult)
    return report_result(reply, _show_proof) or _EXIT_CODES[reply.result.verdict]


def _read_text(typed: str) -> str:
    # A file name that is mistyped or not permitted must not be checked as if it were the text.
    is_file_name = typed == STANDARD_STREAM or re.fullmatch(r"\S+\.(?:txt|md)|(?:~|\.*)/\S+", typed)
    if is_file_name or os.path.isfile(find_existing_path(typed) or ""):
        return decode_user_file(read_input(typed))
    return typed


def _show_proof(result: ProofResult) -> None:
    is_empty = result.verdict == "PASS" and not result.claims
    print_line(result.verdict + ": the text claims no finished work." * is_empty, bold=True)
    for claim in result.claims:
        print_line(f"  [{claim.status}] {claim.family}: “{to_one_line(claim.words)}”")
        print_line(f"    {to_one_line(claim.reason)}", dim=True)
    print_line(f"\n{result.scope}", dim=True)
