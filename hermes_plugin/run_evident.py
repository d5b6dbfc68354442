"""Runs the `evident` command for the current Hermes profile.

Evident is installed in a Python environment of its own, so the plugin cannot import it. The command
finds or starts the daemon, and gets Hermes's configuration and model through a socket pair.
"""

import json
import math
import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hermes_constants import get_hermes_home

from .background import run_in_background
from .daemon_questions import FileReader, answer_questions
from .profile_secrets import build_environment
from .settings import read_shared_config

_POLL_SECONDS = 0.2


class NotInstalled(Exception):
    def __str__(self) -> str:
        return (
            "The `evident` command was not found; in a clone of the repository that this plugin "
            "came from, run `bin/evident install hermes`."
        )


def run_evident(
    ctx: Any,
    arguments: Sequence[str],
    *,
    stdin: str | None,
    wait: float | None = None,
    timeout: float = math.inf,
    read_file: FileReader | None = None,
) -> subprocess.CompletedProcess[str]:
    """Runs the command and captures its output. If `stdin` is None, it uses the terminal instead.

    `wait` is given for a tool call, and is the number of seconds after which a run is reported as
    still running. The command is killed after `timeout` seconds. `read_file` serves the
    verifiers' file tools.
    """
    command = [*_find_command(), *arguments]
    pipe = None if stdin is None else subprocess.PIPE
    our_end, child_end = socket.socketpair()
    variables = {
        "EVIDENT_PROFILE": str(get_hermes_home()),
        "EVIDENT_HOST_FD": str(child_end.fileno()),
    }
    with our_end:
        with child_end:
            process = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=build_environment() | variables,
                pass_fds=[child_end.fileno()],
                encoding="utf-8",
                errors="replace",
            )
        context = {"config": read_shared_config(), "wait": wait}
        run_in_background(lambda: answer_questions(ctx, our_end, context, read_file))
        if stdin is not None:
            _send_input(process, stdin)
        stdout, stderr = _wait_for_output(process, time.monotonic() + timeout)
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def _find_command() -> list[str]:
    """Returns the command that `evident install` recorded, or else the one on the PATH."""
    with suppress(OSError, ValueError, KeyError):
        installed = json.loads(Path(__file__).with_name("installed.json").read_text())
        recorded: list[str] = installed["command"]
        if os.access(recorded[0], os.X_OK):
            return recorded
    if found := shutil.which("evident") or shutil.which("evident", path=Path.home() / ".local/bin"):
        return [found]
    raise NotInstalled


def _send_input(process: subprocess.Popen[str], text: str) -> None:
    """Writes from another thread, since `communicate` sends no more once it has timed out."""
    pipe, process.stdin = process.stdin, None
    assert pipe

    def write() -> None:
        with suppress(OSError), pipe:
            pipe.write(text)

    run_in_background(write)


def _wait_for_output(process: subprocess.Popen[str], deadline: float) -> tuple[str, str]:
    """Waits for the command to exit, and returns its stdout and stderr.

    An interrupt is forwarded once. The command then returns the steps that its run had finished.
    """
    from tools.interrupt import is_interrupted

    was_signalled = False
    while True:
        try:
            return process.communicate(timeout=_POLL_SECONDS)
        except subprocess.TimeoutExpired:
            if time.monotonic() > deadline:
                process.kill()
            elif is_interrupted() and not was_signalled:
                process.send_signal(signal.SIGINT)
                was_signalled = True
        except KeyboardInterrupt:  # The terminal has sent SIGINT to the command too.
            was_signalled = True
