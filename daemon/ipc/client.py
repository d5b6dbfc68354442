"""Calling the daemon, and starting one if there is none. It blocks, and imports little."""

import fcntl
import os
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import json
from msgspec.structs import replace

from evident.actors.store.disk_space import lack_of_room, trial_write
from evident.daemon.ipc.protocol import (
    Call,
    Cancel,
    Greeting,
    Leave,
    ModelAnswer,
    ModelQuestion,
    Outdated,
    Progress,
    Result,
)
from evident.daemon.settings import paths as homes
from evident.evidence.errors import OwnFault, Unavailable

ALREADY_RUNNING = 75  # the daemon's exit status when another holds the data folder
_START_SECONDS = 60
_LARGEST_LOG = 1024 * 1024
_KEPT_VARIABLES = (
    *("PATH", "HOME", "USER", "LANG", "LC_ALL", "LC_CTYPE", "TZ"),
    *("XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"),
)
_replies: json.Decoder[Progress | ModelQuestion | Result | Outdated] = json.Decoder(
    Progress | ModelQuestion | Result | Outdated
)


class Client:
    """One call at a time. Other threads may `send`, `cancel` or `hang_up` meanwhile."""

    def __init__(
        self,
        home: Path,
        on_progress: Callable[[Progress], None] = lambda _: None,
        on_question: Callable[[ModelQuestion], None] = lambda _: None,
    ) -> None:
        self._home = home
        self._on_progress = on_progress
        self._on_question = on_question
        self._socket: socket.socket | None = None
        self._sending = threading.RLock()
        self._has_left = False

    def call(self, greeting: Greeting, call: Call) -> dict[str, Any]:
        return self.call_for_reply(greeting, call).result

    def call_for_reply(self, greeting: Greeting, call: Call) -> Result:
        """Returns the daemon's whole reply, which includes the view if the call asks for it."""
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
                    "daemon stop --force`, or give each its own EVIDENT_HOME.",
                )
            time.sleep(0.3)
            if greeting.build:  # it may be our own code that has just changed
                greeting = replace(greeting, build=homes.build())
        return reply

    def send(self, message: Cancel | Leave | ModelAnswer) -> bool:
        """False if no call is under way."""
        if (connection := self._socket) is None:
            return False
        with self._sending, suppress(OSError):
            connection.sendall(json.encode(message) + b"\n")
        return True

    def cancel(self) -> bool:
        """Safe in a signal handler. The call then returns with what the run had finished."""
        return self.send(Cancel())

    def hang_up(self) -> None:
        """The call raises, and its run carries on without it."""
        self._has_left = True
        if connection := self._socket:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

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
                    connection.sendall(b"" if self._has_left else lines)
                self._socket = connection
                for line in () if self._has_left else connection.makefile("rb"):
                    if not line.endswith(b"\n"):
                        break
                    if isinstance(reply := _replies.decode(line), Result | Outdated):
                        return reply
                    taken = True
                    if isinstance(reply, ModelQuestion):
                        self._on_question(reply)
                    elif reply.message:
                        self._on_progress(reply)
            finally:
                self._socket = None
        if not (taken or self._has_left):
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
                    # With no room, the log could not say so.
                    raise lack_of_room(trial_write(self._home), self._home) or Unavailable(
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
        # Otherwise glibc keeps, for each thread, the megabytes that a picture once needed.
        environment |= {
            "MALLOC_ARENA_MAX": "1",
            "MALLOC_TRIM_THRESHOLD_": "4000000",
            "MALLOC_MMAP_THRESHOLD_": "1000000",
        }
        if "PYTHONPATH" in os.environ:  # of that, only what found this very code
            environment["PYTHONPATH"] = os.fspath(homes.IMPORT_ROOT)
        with open(homes.open_private(log, os.O_APPEND)) as output:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "evident.daemon.server", self._home],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd="/",
                env=environment,
                start_new_session=True,
            ).poll
