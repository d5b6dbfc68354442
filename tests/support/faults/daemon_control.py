"""Calls the faulty daemon, kills its processes, and finds what it leaves behind."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from msgspec import json

from evident.daemon.ipc.client import Client
from evident.daemon.ipc.protocol import Call, Greeting, Progress
from evident.daemon.settings.paths import CODE, LOG
from evident.evidence.errors import Problem
from tests.support.faults import aims, faulty_daemon
from tests.support.faults.processes import find_processes, list_commands, wait_until

Json = dict[str, Any]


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
        self.triggers = folder / aims.TRIGGERS
        self._settings = settings

    def call(
        self,
        tool: str,
        on_progress: Callable[[Progress], None] = lambda _: None,
        *,
        local_models: bool = False,
        **arguments: object,
    ) -> Json:
        """Calls a tool. Like any front end, it starts a daemon if none is running."""
        settings = {**self._settings, "local_models": local_models}
        greeting = Greeting(settings=settings, operator=True, result_limit=None)
        try:
            call = Call(tool=tool, arguments=arguments)
            return _Client(self.home, on_progress).call(greeting, call)
        except Problem as problem:
            return {"state": problem.state, "code": problem.code, "detail": problem.detail}

    def set_aim(self, aim: aims.Aim) -> None:
        (self.folder / aims.LANDING).unlink(missing_ok=True)
        (draft := self.folder / "aim").write_bytes(json.encode(aim))
        draft.rename(self.triggers / aim.actor)

    @property
    def is_aiming(self) -> bool:
        return any(self.triggers.iterdir())

    def collect_landing(self) -> str:
        """Returns where the aimed fault landed, or withdraws it and returns an empty string."""
        if unused := list(self.triggers.iterdir()):
            unused[0].unlink()
            return ""
        landing = self.folder / aims.LANDING
        return landing.read_text() if wait_until(landing.exists) else ""

    def daemon(self) -> psutil.Process:
        return psutil.Process(self.call("evident_status")["pid"])

    def stop(self) -> None:
        if (client := Client(self.home)).is_running():
            self.call("stop")
            client.wait_until_stopped()

    def find_leftovers(self, daemon: psutil.Process | None = None) -> list[str]:
        """Lists the processes, folders and sockets that the living daemon is not using."""
        in_use = list_commands(daemon) if daemon else {}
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
