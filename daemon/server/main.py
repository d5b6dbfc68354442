"""The daemon's life: one to a data folder, from taking its lock to leaving when idle."""

import fcntl
import logging
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import anyio
from anyio.abc import SocketListener, TaskGroup, TaskStatus

from evident.actors.system import SYSTEM_NETWORK, start_actors
from evident.daemon.ipc.client import ALREADY_RUNNING
from evident.daemon.runs.caller import Daemon
from evident.daemon.runs.client_models import ClientModels
from evident.daemon.runs.registry import Runs
from evident.daemon.server.connection import serve_connection
from evident.daemon.settings import paths as homes
from evident.evidence.errors import Unavailable
from evident.sandbox import temp_profiles

IDLE_SECONDS = 15 * 60
_WATCH_SECONDS = 0.25
_FAREWELL_SECONDS = 2


def run(home: Path, network: str = SYSTEM_NETWORK, idle_seconds: float = IDLE_SECONDS) -> None:
    """Serve until stopped. `network` is for tests: no setting or message reaches it."""
    os.umask(0o077)
    logging.basicConfig(format="%(asctime)s [%(process)d] %(message)s")
    homes.create(home)
    with _sole_daemon(home) as lock:
        temp_profiles.sweep()
        try:
            anyio.run(_serve, home, lock, network, idle_seconds)
        finally:
            temp_profiles.sweep()


async def _serve(home: Path, lock: int, network: str, idle_seconds: float) -> None:
    client_models = ClientModels()
    async with (
        start_actors(home, network, client_models) as actors,
        anyio.create_task_group() as tasks,
    ):
        runs = Runs(home, actors, tasks)
        daemon = Daemon(
            home, homes.build(), actors, runs, client_models, lambda: _holds(home, lock)
        )
        async with anyio.create_task_group() as doors:
            await doors.start(_stop_on_signal, daemon)
            doors.start_soon(_accept, daemon, tasks)
            while not daemon.should_leave(idle_seconds):
                await anyio.sleep(_WATCH_SECONDS)
            daemon.stopping = True
            doors.cancel_scope.cancel()
        await daemon.runs.cancel_all()
        with anyio.move_on_after(_FAREWELL_SECONDS):
            while daemon.calls:
                await anyio.sleep(0.01)
        tasks.cancel_scope.cancel()


async def _stop_on_signal(daemon: Daemon, *, task_status: TaskStatus[None]) -> None:
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        task_status.started()
        async for _ in signals:
            daemon.stopping = True


async def _accept(daemon: Daemon, tasks: TaskGroup) -> None:
    """Connections run in `tasks`, so that they can still be answered once we stop listening."""
    with _listening(daemon.home) as bound:
        async with await SocketListener.from_socket(bound) as listener:
            await listener.serve(lambda stream: serve_connection(daemon, stream), tasks)


@contextmanager
def _sole_daemon(home: Path) -> Iterator[int]:
    """The kernel drops the lock however we die, so there is no such thing as a stale one."""
    with open(homes.open_private(home / homes.DAEMON_LOCK)) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Unavailable(
                "daemon_running", f"A daemon already serves {home}; `evident daemon stop` ends it."
            ) from None
        yield lock.fileno()


def _holds(home: Path, lock: int) -> bool:
    """False once the data folder has been deleted or replaced."""
    try:
        return os.path.samestat(os.fstat(lock), (home / homes.DAEMON_LOCK).stat())
    except OSError:
        return False


@contextmanager
def _listening(home: Path) -> Iterator[socket.socket]:
    path = homes.socket_path(home)
    path.unlink(missing_ok=True)
    bound = socket.socket(socket.AF_UNIX)
    bound.bind(os.fspath(path))
    path.chmod(0o600)
    bound.listen(128)
    ours = path.stat()
    try:
        yield bound
    finally:
        with suppress(OSError):
            if os.path.samestat(ours, path.stat()):
                path.unlink()


if __name__ == "__main__":
    try:
        run(Path(sys.argv[1]))
    except Unavailable as refusal:
        sys.exit(ALREADY_RUNNING if refusal.code == "daemon_running" else refusal.detail)
