"""Runs Evident's commands on this profile, for `hermes evident …` and `/evident …`."""

import argparse
import asyncio
import shlex
import sys
from collections.abc import Awaitable
from typing import Any

from .attachments import escape_attachments, is_stored_report, make_media_tag
from .background import run_in_background
from .chat_messages import WEBSITE
from .run_evident import NotInstalled, run_evident

# The command starts each error and warning with this. The rest of its stderr is mostly progress.
_ERROR_PREFIX = "evident: "
_USAGE = """Evident reviews a website as a buyer would, and sends one report.

/evident example.com
/evident example.com What does phone support cost?
/evident demo, sites, memory SITE, verify ID --change TEXT, proof
/evident runs, inspect RUN, view RUN, explain RUN --consent, status, doctor, authorize ORIGIN"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.prefix_chars = "\0"  # This passes every argument on to Evident, even --help.
    parser.add_argument("words", nargs=argparse.REMAINDER)


def run_in_terminal(ctx: Any, arguments: argparse.Namespace) -> None:
    try:
        sys.exit(run_evident(ctx, arguments.words, stdin=None).returncode)
    except NotInstalled as error:
        print(error, file=sys.stderr)
        sys.exit(2)


def run_in_chat(ctx: Any, typed: str) -> str | Awaitable[str]:
    """Handles `/evident`. The gateway calls it on its event loop, and awaits a coroutine."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:  # A terminal calls it in a thread, which it can interrupt.
        return _run_slash_command(ctx, typed)

    async def wait_for_reply() -> str:
        return await asyncio.wrap_future(run_in_background(lambda: _run_slash_command(ctx, typed)))

    return wait_for_reply()


def _run_slash_command(ctx: Any, typed: str) -> str:
    """Runs a slash command, and returns its output as a reply with any report attached."""
    arguments = _parse_arguments(typed.strip())
    if arguments[:1] in ([], ["help"]):
        return _USAGE
    try:
        # With `--chat`, the command refuses what a chat may not do, and it prints the path of a
        # report alone on its last line.
        process = run_evident(ctx, ["--chat", *arguments], stdin="")
    except NotInstalled as error:
        return str(error)
    lines = process.stdout.strip().splitlines()
    media_tag = make_media_tag(lines.pop()) if lines and is_stored_report(lines[-1]) else ""
    errors = [line for line in process.stderr.splitlines() if line.startswith(_ERROR_PREFIX)]
    text = escape_attachments("\n".join([*lines, *errors]))
    return f"{text.strip()}\n{media_tag}".strip()


def _parse_arguments(typed: str) -> list[str]:
    """Splits a slash command. If it starts with a website, it is a scan with an objective."""
    # Chat apps replace quotes and double hyphens as the user types.
    typed = typed.replace("“", '"').replace("”", '"').replace(" —", " --")
    first, _, rest = typed.partition(" ")
    if WEBSITE.search(first) and not rest.lstrip().startswith("-"):
        return ["scan", first, *(["--objective", rest.strip().strip('"')] if rest.strip() else [])]
    try:
        arguments = shlex.split(typed)
    except ValueError:  # An apostrophe looks like a quote that was never closed.
        arguments = typed.split()
    return ["scan", *arguments] if WEBSITE.search(first) else arguments
