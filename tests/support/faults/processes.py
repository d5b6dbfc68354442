"""Finds and kills the processes of one daemon."""

import time
from collections.abc import Callable
from contextlib import suppress
from random import Random

import psutil

_WAIT_SECONDS = 30
# Each kind of process is recognised by this text in its command line.
_PROCESSES = {
    "worker": "faulty_daemon:browser",
    "renderer": "faulty_daemon:renderer",
    "models": "local_models",
    "parser": "parse_documents",
    "chromium": "--remote-debugging-pipe",
    "tab": "--type=renderer",
}


def wait_until(condition: Callable[[], object]) -> bool:
    """Waits for the condition, and returns False if it does not come true in time."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def find_processes(daemon: psutil.Process, kind: str) -> list[psutil.Process]:
    """Returns the daemon's processes of one kind.

    Chromium's helpers and the shell script that starts it do not count as Chromium.
    """
    if kind == "daemon":
        return [daemon]
    return [
        process
        for process, command in list_commands(daemon).items()
        if _PROCESSES[kind] in command
        and (kind == "tab" or "--type=" not in command)
        and not command.startswith("/bin/")
    ]


def choose_victims(daemon: psutil.Process, kind: str, random: Random) -> list[psutil.Process]:
    """Waits for a process of this kind. All tabs are chosen, since nothing says which has a page."""
    found: list[psutil.Process] = []

    def find() -> bool:
        found.extend(find_processes(daemon, kind))
        return bool(found)

    return [random.choice(found)] if wait_until(find) and kind != "tab" else found


def kill(processes: list[psutil.Process]) -> bool:
    """Kills the processes, and returns whether any of them was still alive."""
    alive = [process for process in processes if not _is_dead(process)]
    for process in alive:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    return wait_until(lambda: all(map(_is_dead, alive))) and bool(alive)


def kill_one_of(daemon: psutil.Process, kind: str, random: Random) -> bool:
    """Chooses again if the victim has exited by itself, as a tab may."""
    return wait_until(lambda: kill(choose_victims(daemon, kind, random)))


def list_commands(daemon: psutil.Process) -> dict[psutil.Process, str]:
    commands = {}
    for process in (daemon, *daemon.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            commands[process] = " ".join(process.cmdline())
    return commands


def _is_dead(process: psutil.Process) -> bool:
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
