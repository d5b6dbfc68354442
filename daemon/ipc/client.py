"""Calls the daemon, and starts one if there is none. It is synchronous, and imports little."""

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

from evident.actors.store.disk_space import explain_no_space, try_writing
from evident.daemon.ipc.protocol import (
    Call,
    Cancel,
    FileAnswer,
    FileQuestion,
    Greeting,
    Leave,
    ModelAnswer,
    ModelQuestion,
    Outdated,
    Progress,
    Result,
)
from evident.daemon.settings import paths
from evident.evidence.errors import OwnFault, Unavailable

ALREADY_RUNNING = 75  # A daemon exits with this if another has locked the data folder.
_START_SECONDS = 60
_LARGEST_LOG = 1024 * 1024
_KEPT_VARIABLES = (
    *("PATH", "HOME", "USER", "LANG", "LC_ALL", "LC_CTYPE", "TZ"),
    *("XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"),
)
_DaemonMessage = Progress | ModelQuestion | FileQuestion | Result | Outdated
_REPLY_DECODER: json.Decoder[_DaemonMessage] = json.Decoder(_DaemonMessage)


class Client:
    """Makes one call at a time. Other threads may `send`, `cancel` or `hang_up` during it."""

    def __init__(
        self,
        home: Path,
        on_progress: Callable[[Progress], None] = lambda _: None,
        on_question: Callable[[ModelQuestion | FileQuestion], None] = lambda _: None,
    ) -> None:
        self._home = home
        self._on_progress = on_progress
        self._on_question = on_question
        self._socket: socket.socket | None = None
        self._send_lock = threading.RLock()
        self._has_hung_up = False

    def call(self, greeting: Greeting, call: Call) -> dict[str, Any]:
        return self.call_for_reply(greeting, call).result

    def call_for_reply(self, greeting: Greeting, call: Call) -> Result:
        """Returns the daemon's whole reply, which includes the view if the call asks for it."""
        deadline, is_waiting = time.monotonic() + _START_SECONDS, False
        while not isinstance(reply := self._try_call(greeting, call), Result):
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
            if greeting.build:  # Our own code may be what has just changed.
                greeting = replace(greeting, build=paths.compute_build_id())
        return reply

    def send(self, message: Cancel | Leave | ModelAnswer | FileAnswer) -> bool:
        """Sends a message during a call. It returns False if no call is in progress."""
        if (connection := self._socket) is None:
            return False
        with self._send_lock, suppress(OSError):
            connection.sendall(json.encode(message) + b"\n")
        return True

    def cancel(self) -> bool:
        """Cancels the call, which returns the finished steps. It is safe in a signal handler."""
        return self.send(Cancel())

    def hang_up(self) -> None:
        """Disconnects. The call raises an error, and its run continues in the daemon."""
        self._has_hung_up = True
        if connection := self._socket:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def is_running(self) -> bool:
        if connection := self._connect():
            connection.close()
        return connection is not None

    def wait_until_stopped(self) -> None:
        with open(paths.open_private(self._home / paths.DAEMON_LOCK)) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)

    def _try_call(self, greeting: Greeting, call: Call) -> Result | Outdated | None:
        """Sends the call once. It returns None if the daemon was exiting and did not accept it."""
        try:
            lines = json.Encoder().encode_lines([greeting, call])
        except UnicodeEncodeError:
            raise Unavailable(
                "bad_arguments", "An argument is not valid UTF-8; type it again."
            ) from None
        was_accepted = False
        with self._connect() or self._start() as connection, suppress(ConnectionError):
            try:
                with suppress(BrokenPipeError):  # A refusal may be waiting to be read.
                    connection.sendall(b"" if self._has_hung_up else lines)
                self._socket = connection
                for line in () if self._has_hung_up else connection.makefile("rb"):
                    if not line.endswith(b"\n"):
                        break
                    if isinstance(reply := _REPLY_DECODER.decode(line), Result | Outdated):
                        return reply
                    was_accepted = True
                    if isinstance(reply, ModelQuestion | FileQuestion):
                        self._on_question(reply)
                    elif reply.message:
                        self._on_progress(reply)
            finally:
                self._socket = None
        if not (was_accepted or self._has_hung_up):
            return None
        raise OwnFault(
            "daemon_died",
            "The daemon stopped in the middle of this call; finished steps are kept (see `evident "
            "runs`), and the next command starts a new one.",
        )

    def _connect(self) -> socket.socket | None:
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(os.fspath(paths.socket_path(self._home)))
        except OSError:
            connection.close()
            return None
        return connection

    def _start(self) -> socket.socket:
        """Starts a daemon and connects. A lock ensures that racing front ends start only one."""
        paths.create_data_folder(self._home)
        deadline = time.monotonic() + _START_SECONDS
        with open(paths.open_private(self._home / paths.START_LOCK)) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            poll: Callable[[], int | None] = lambda: ALREADY_RUNNING  # noqa: E731
            while not (connection := self._connect()):
                if time.monotonic() > deadline or poll() not in (None, ALREADY_RUNNING):
                    # If the disk is full, the daemon could not write that to its log.
                    raise explain_no_space(try_writing(self._home), self._home) or Unavailable(
                        "daemon_failed",
                        f"The daemon did not start; {self._home / paths.LOG} says why.",
                    )
                # None has been spawned yet, or the last one found an old daemon still exiting.
                if poll() == ALREADY_RUNNING:
                    poll = self._spawn()
                time.sleep(0.01)
        return connection

    def _spawn(self) -> Callable[[], int | None]:
        """Spawns a daemon, and returns a function that gives its exit status once it has one."""
        import subprocess  # It is slow to import, and seldom needed.

        log = self._home / paths.LOG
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
        if "PYTHONPATH" in os.environ:  # Only the entry that holds this code is passed on.
            environment["PYTHONPATH"] = os.fspath(paths.IMPORT_ROOT)
        with open(paths.open_private(log, os.O_APPEND)) as output:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "evident.daemon.server", self._home],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd="/",
                env=environment,
                start_new_session=True,
            ).poll
