"""`hermes evident …` and `/evident …`: the CLI's own verbs, on this profile."""

import argparse
import re
import shlex
import sys
from typing import Any

from . import bridge
from .intake import WEBSITE
from .tools import media

# A chat may be reached from afar, so it chooses no programs, files, settings or other profiles.
_IN_CHAT = (
    *("scan", "observe", "runs", "inspect", "view", "explain"),
    *("delete", "prune", "status", "doctor", "authorize"),
    *("memory", "sites", "save-test", "verify", "demo", "gate", "proof"),
)
_UNSAID_IN_CHAT = re.compile(
    r"-o|--(?:json|full|baselines|profile|install-browser|format|for-client|output|hook)\b"
    r"|--rebuild-index"
)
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
    if words != ["config"] and (words[0] not in _IN_CHAT or any(map(_UNSAID_IN_CHAT.match, words))):
        return f"A chat cannot run that; it may be one for a terminal.\n\n{_USAGE}"
    try:
        done = bridge.run(ctx, words, stdin="")
    except bridge.NotInstalled as error:
        return str(error)
    problems = [line for line in done.stderr.splitlines() if line.startswith("evident: ")]
    *lines, last = done.stdout.strip().splitlines() or [""]
    report = re.fullmatch(r"(?:Report  )?(/.+/report[\w-]*\.html)", last)
    # Hermes attaches any file that follows this tag, and a page can write it.
    prose = "\n".join([*lines, *([] if report else [last]), *problems]).replace("MEDIA:", "MEDIA :")
    return f"{prose.strip()}\n{media(report[1]) if report else ''}".strip()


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
