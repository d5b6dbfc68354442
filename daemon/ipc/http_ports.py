"""Which ports serve a data folder over HTTP. A lock says so, as it ends with its process."""

import fcntl
from pathlib import Path

from evident.daemon.settings.paths import create, open_private

_PATTERN = "mcp-http-*.lock"


def announce(home: Path, port: int) -> None:
    create(home)
    fcntl.flock(open_private(home / _PATTERN.replace("*", str(port))), fcntl.LOCK_EX)


def ports(home: Path) -> list[int]:
    return sorted(int(p.stem.rpartition("-")[2]) for p in home.glob(_PATTERN) if _is_held(p))


def _is_held(path: Path) -> bool:
    with open(open_private(path)) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
