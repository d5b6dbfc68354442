"""Calls the faulty daemon, kills its processes, and finds what it leaves behind."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from evident.daemon.ipc.client import Client
from evident.daemon.ipc.protocol import Call, Greeting, Progress
from evident.daemon.settings.paths import CODE, LOG
from evident.evidence.errors import Problem
from tests.support.faults import faulty_daemon

Json = dict[str, Any]
WAIT_SECONDS = 30
# Each kind of process is recognised by this text in its command line.
PROCESSES = {
    "daemon": f"-m {faulty_daemon.__name__}",
    "worker": f"{faulty_daemon.__name__}:browser",
    "renderer": f"{faulty_daemon.__name__}:renderer",
    "driver": "run-driver",
    "chromium": "--remote-debugging-pipe",
    "tab": "--type=renderer",
}


def wait_until(condition: Callable[[], object]) -> bool:
    """Waits for the condition, and returns False if it does not come true in time."""
    deadline = time.monotonic() + WAIT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


class _Client(Client):
    def _spawn(self) -> Callable[[], int | None]:
        with (self._home / LOG).open("a") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", faulty_daemon.__name__],
                cwd=self._home.parent,
                env={**os.environ, "PYTHONPATH": str(CODE)},
                stdout=log,
                stderr=log,
                start_new_session=True,
            ).poll


class DaemonControl:
    def __init__(self, folder: Path, settings: Json) -> None:
        self.folder = folder
        self.home = folder / faulty_daemon.HOME
        self.triggers = folder / faulty_daemon.TRIGGERS
        self._greeting = Greeting(settings=settings, operator=True, result_limit=None)

    def call(
        self,
        tool: str,
        on_progress: Callable[[Progress], None] = lambda _: None,
        **arguments: object,
    ) -> Json:
        """Calls a tool. Like any front end, it starts a daemon if none is running."""
        try:
            call = Call(tool=tool, arguments=arguments)
            return _Client(self.home, on_progress).call(self._greeting, call)
        except Problem as problem:
            return {"state": problem.state, "code": problem.code, "detail": problem.detail}

    def daemon(self) -> psutil.Process:
        return psutil.Process(self.call("evident_status")["pid"])

    def stop(self) -> None:
        if (client := Client(self.home)).is_running():
            self.call("stop")
            client.wait_until_stopped()

    def find_leftovers(self, daemon: psutil.Process | None = None) -> list[str]:
        """Lists the processes, folders and sockets that the living daemon is not using."""
        in_use = _list_commands(daemon) if daemon else {}
        strays = [
            f"process {process.pid}: {command[:100]}"
            for process in psutil.process_iter()
            if process not in in_use and (command := self._command_if_ours(process))
        ]
        folders = []
        for pattern, user in (("evident-*", "worker"), ("evident-*/profile-*", "chromium")):
            found = list(self.folder.glob(pattern))
            folders += (
                found if len(found) > (len(find_processes(daemon, user)) if daemon else 0) else []
            )
        sockets = [] if daemon else list(self.home.glob("*.sock"))
        return [*strays, *map(str, (*folders, *sockets))]

    def _command_if_ours(self, process: psutil.Process) -> str:
        """Recognises an orphaned process by its working folder or its browser profile."""
        with suppress(psutil.Error):
            command = " ".join(process.cmdline())
            if f"{self.folder}/" in command or process.cwd() == str(self.folder):
                return command
        return ""


def find_processes(daemon: psutil.Process, kind: str) -> list[psutil.Process]:
    """Returns the daemon's processes of one kind.

    Chromium's helpers and the shell script that starts it do not count as Chromium.
    """
    return [
        process
        for process, command in _list_commands(daemon).items()
        if PROCESSES[kind] in command
        and (kind == "tab" or "--type=" not in command)
        and not command.startswith("/bin/")
    ]


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_until(lambda: all(map(_is_dead, processes)))


def _is_dead(process: psutil.Process) -> bool:
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _list_commands(daemon: psutil.Process) -> dict[psutil.Process, str]:
    commands = {}
    for process in (daemon, *daemon.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            commands[process] = " ".join(process.cmdline())
    return commands


@contextmanager
def open_daemon(**settings: object) -> Iterator[DaemonControl]:
    # The folder replaces /tmp, so it needs the same mode, and a short path for Chromium's sockets.
    with TemporaryDirectory(prefix="ev-", dir="/tmp") as name:
        control = DaemonControl(Path(name).resolve(), {"offline": True, **settings})
        control.folder.chmod(0o1777)
        control.triggers.mkdir(mode=0o700)
        try:
            yield control
        finally:
            control.stop()
