"""`hermes evident …` and `/evident …`: the CLI's own verbs, on this profile."""

import argparse
import shlex
import sys
from typing import Any

from . import bridge
from .attachments import report_in, without_attachments
from .intake import WEBSITE
from .tools import media

_USAGE = """Evident reviews a website as a buyer would, and sends one report.

/evident example.com
/evident example.com What does phone support cost?
/evident demo, sites, memory SITE, verify ID --change TEXT, proof
/evident runs, inspect RUN, view RUN, explain RUN --consent, status, doctor, authorize ORIGIN"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.prefix_chars = "\0"  # every word is Evident's, --help too
    parser.add_argument("words", nargs=argparse.REMAINDER)


def in_terminal(ctx: Any, arguments: argparse.Namespace) -> None:
    try:
        sys.exit(bridge.run(ctx, arguments.words, stdin=None).returncode)
    except bridge.NotInstalled as error:
        print(error, file=sys.stderr)
        sys.exit(2)


def in_chat(ctx: Any, typed: str) -> str:
    words = _words(typed.strip())
    if words[:1] in ([], ["help"]):
        return _USAGE
    try:
        # The command decides what a chat may do.
        done = bridge.run(ctx, ["--chat", *words], stdin="")
    except bridge.NotInstalled as error:
        return str(error)
    problems = [line for line in done.stderr.splitlines() if line.startswith("evident: ")]
    *lines, last = done.stdout.strip().splitlines() or [""]
    report = report_in(last)
    prose = without_attachments("\n".join([*lines, *([] if report else [last]), *problems]))
    return f"{prose.strip()}\n{media(report) if report else ''}".strip()


def _words(typed: str) -> list[str]:
    """A website first means a scan, and plain words after it are the objective."""
    typed = typed.replace("“", '"').replace("”", '"').replace(" —", " --")
    first, _, rest = typed.partition(" ")
    if WEBSITE.search(first) and not rest.lstrip().startswith("-"):
        return ["scan", first, *(["--objective", rest.strip().strip('"')] if rest.strip() else [])]
    try:
        words = shlex.split(typed)
    except ValueError:  # an apostrophe
        words = typed.split()
    return ["scan", *words] if WEBSITE.search(first) else words
