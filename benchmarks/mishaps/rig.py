"""A rigged daemon seen from outside: calling it, striking it, and finding what it leaves."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.bench import ROOT, Json
from benchmarks.mishaps import rigged
from evident.daemon.ipc.client import Client
from evident.daemon.ipc.protocol import Call, Greeting, Progress
from evident.daemon.settings.paths import LOG
from evident.evidence.errors import Problem

PATIENCE_SECONDS = 30
# What each has on its command line.
PROCESSES = {
    "daemon": "-m benchmarks.mishaps.rigged",
    "worker": ":actors_browser_worker",
    "renderer": ":actors_renderer_renderer",
    "driver": "run-driver",
    "chromium": "--remote-debugging-pipe",
    "tab": "--type=renderer",
}


def comes_true(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


class _Client(Client):
    def _spawn(self) -> Callable[[], int | None]:
        with (self._home / LOG).open("a") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", rigged.__name__],
                cwd=self._home.parent,
                env={**os.environ, "PYTHONPATH": str(ROOT)},
                stdout=log,
                stderr=log,
                start_new_session=True,
            ).poll


class Rig:
    def __init__(self, folder: Path, settings: Json) -> None:
        self.folder = folder
        self.home = folder / rigged.HOME
        self.fuses = folder / rigged.FUSES
        self._greeting = Greeting(settings=settings, operator=True, result_limit=None)

    def call(
        self,
        tool: str,
        on_progress: Callable[[Progress], None] = lambda _: None,
        **arguments: object,
    ) -> Json:
        """As any front end does, it starts a daemon if there is none."""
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

    def leftovers(self, daemon: psutil.Process | None = None) -> list[str]:
        """All that is here, but for what this daemon's living processes are using."""
        family = _family(daemon) if daemon else {}
        strays = [
            f"process {process.pid}: {command[:100]}"
            for process in psutil.process_iter()
            if process not in family and (command := self._command_if_ours(process))
        ]
        folders = []
        for pattern, user in (("evident-*", "worker"), ("evident-*/profile-*", "chromium")):
            found = list(self.folder.glob(pattern))
            folders += found if len(found) > (len(members(daemon, user)) if daemon else 0) else []
        sockets = [] if daemon else list(self.home.glob("*.sock"))
        return [*strays, *map(str, (*folders, *sockets))]

    def _command_if_ours(self, process: psutil.Process) -> str:
        """An orphan is known by its working folder, or by its profile."""
        with suppress(psutil.Error):
            command = " ".join(process.cmdline())
            if f"{self.folder}/" in command or process.cwd() == str(self.folder):
                return command
        return ""


def members(daemon: psutil.Process, kind: str) -> list[psutil.Process]:
    """Neither Chromium's helpers nor the shell script that starts it count as Chromium."""
    return [
        process
        for process, command in _family(daemon).items()
        if PROCESSES[kind] in command
        and (kind == "tab" or "--type=" not in command)
        and not command.startswith("/bin/")
    ]


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    comes_true(lambda: all(map(_is_dead, processes)))


def _is_dead(process: psutil.Process) -> bool:
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _family(daemon: psutil.Process) -> dict[psutil.Process, str]:
    commands = {}
    for process in (daemon, *daemon.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            commands[process] = " ".join(process.cmdline())
    return commands


@contextmanager
def open_rig(**settings: object) -> Iterator[Rig]:
    # It stands in for /tmp, so it is as open, and short enough for Chromium's socket paths.
    with TemporaryDirectory(prefix="ev-", dir="/tmp") as name:
        rig = Rig(Path(name).resolve(), {"offline": True, **settings})
        rig.folder.chmod(0o1777)
        rig.fuses.mkdir(mode=0o700)
        try:
            yield rig
        finally:
            rig.stop()
