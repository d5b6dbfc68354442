"""Tracks the ports on which MCP is served. Each server locks a file until its process ends."""

import fcntl
from pathlib import Path

from evident.daemon.settings.paths import create_data_folder, open_private

_PATTERN = "mcp-http-*.lock"


def register_port(home: Path, port: int) -> None:
    """Records that this process serves the data folder on the port."""
    create_data_folder(home)
    fcntl.flock(open_private(home / _PATTERN.replace("*", str(port))), fcntl.LOCK_EX)


def list_ports(home: Path) -> list[int]:
    return sorted(int(p.stem.rpartition("-")[2]) for p in home.glob(_PATTERN) if _is_locked(p))


def _is_locked(path: Path) -> bool:
    with open(open_private(path)) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
