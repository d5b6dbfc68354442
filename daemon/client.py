"""Calling the daemon, and starting one if there is none. It blocks, and imports little."""

import fcntl
import os
import socket
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import json
from msgspec.structs import replace

from daemon import home as homes
from daemon.protocol import Call, Cancel, Greeting, Outdated, Progress, Result
from evidence.problem import OwnFault, Unavailable

ALREADY_RUNNING = 75  # the daemon's exit status when another holds the data folder
_START_SECONDS = 60
_LARGEST_LOG = 1024 * 1024
_KEPT_VARIABLES = (
    *("PATH", "HOME", "USER", "LANG", "LC_ALL", "LC_CTYPE", "TZ"),
    *("XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"),
)
_replies: json.Decoder[Progress | Result | Outdated] = json.Decoder(Progress | Result | Outdated)


def named_variables(settings: Mapping[str, Any], environment: Mapping[str, str]) -> dict[str, str]:
    names = (
        name for headers in settings.get("origin_headers", {}).values() for name in headers.values()
    )
    return {name: environment[name] for name in names if name in environment}


class Client:
    def __init__(
        self, home: Path, on_progress: Callable[[Progress], None] = lambda _: None
    ) -> None:
        self._home = home
        self._on_progress = on_progress
        self._socket: socket.socket | None = None

    def call(self, greeting: Greeting, call: Call) -> dict[str, Any]:
        deadline, is_waiting = time.monotonic() + _START_SECONDS, False
        while not isinstance(reply := self._exchange(greeting, call), Result):
            if reply and reply.runs:
                if not is_waiting:
                    self._on_progress(Progress(message="Waiting for an older daemon's runs to end"))
                deadline, is_waiting = time.monotonic() + _START_SECONDS, True
            if time.monotonic() > deadline:
                raise Unavailable(
                    "daemon_failed",
                    "Another installation of Evident keeps serving this data folder; run `evident "
                    "daemon stop`, or give each its own EVIDENT_HOME.",
                )
            time.sleep(0.3)
            if greeting.build:  # it may be our own code that has just changed
                greeting = replace(greeting, build=homes.build())
        return reply.result

    def cancel(self) -> bool:
        """Safe in a signal handler. The call then returns with what the run had finished."""
        if self._socket is None:
            return False
        with suppress(OSError):
            self._socket.sendall(json.encode(Cancel()) + b"\n")
        return True

    def is_running(self) -> bool:
        if connection := self._connect():
            connection.close()
        return connection is not None

    def wait_until_stopped(self) -> None:
        with open(homes.open_private(self._home / homes.DAEMON_LOCK)) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)

    def _exchange(self, greeting: Greeting, call: Call) -> Result | Outdated | None:
        """None if the daemon was leaving, and never took the call."""
        try:
            lines = json.Encoder().encode_lines([greeting, call])
        except UnicodeEncodeError:
            raise Unavailable(
                "bad_arguments", "An argument is not valid UTF-8; type it again."
            ) from None
        taken = False
        with self._connect() or self._start() as connection, suppress(ConnectionError):
            try:
                with suppress(BrokenPipeError):  # a refusal may already be waiting
                    connection.sendall(lines)
                self._socket = connection
                for line in connection.makefile("rb"):
                    if not line.endswith(b"\n"):
                        break
                    if not isinstance(reply := _replies.decode(line), Progress):
                        return reply
                    taken = True
                    if reply.message:
                        self._on_progress(reply)
            finally:
                self._socket = None
        if not taken:
            return None
        raise OwnFault(
            "daemon_died",
            "The daemon stopped in the middle of this call; finished steps are kept (see `evident "
            "runs`), and the next command starts a new one.",
        )

    def _connect(self) -> socket.socket | None:
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(os.fspath(homes.socket_path(self._home)))
        except OSError:
            connection.close()
            return None
        return connection

    def _start(self) -> socket.socket:
        """Front ends that race take turns, and all but the first find a daemon there."""
        homes.create(self._home)
        deadline = time.monotonic() + _START_SECONDS
        with open(homes.open_private(self._home / homes.START_LOCK)) as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            status: Callable[[], int | None] = lambda: ALREADY_RUNNING  # noqa: E731
            while not (connection := self._connect()):
                if time.monotonic() > deadline or status() not in (None, ALREADY_RUNNING):
                    raise Unavailable(
                        "daemon_failed",
                        f"The daemon did not start; {self._home / homes.LOG} says why.",
                    )
                if status() == ALREADY_RUNNING:  # none yet, or the last one was still leaving
                    status = self._spawn()
                time.sleep(0.01)
        return connection

    def _spawn(self) -> Callable[[], int | None]:
        import subprocess  # slow to import, and seldom needed

        log = self._home / homes.LOG
        with suppress(OSError):
            if log.stat().st_size > _LARGEST_LOG:
                log.replace(log.with_suffix(".log.1"))
        environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        if "PYTHONPATH" in os.environ:  # of that, only what found this very code
            environment["PYTHONPATH"] = os.fspath(homes.CODE)
        with open(homes.open_private(log, os.O_APPEND)) as output:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "daemon.server", self._home],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd="/",
                env=environment,
                start_new_session=True,
            ).poll
