"""Temporary folders for browser profiles.

Each is locked while it is in use, so that those left by a crash can be recognised and removed.
"""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# TMPDIR is not used, because the jail's user must reach the folder and socket paths must be short.
_PARENT = Path("/tmp")
_PREFIX = "evident-browser-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Creates a locked temporary folder, and removes it at the end."""
    remove_abandoned()
    folder, lock = _locked_folder()
    if os.geteuid() == 0:
        folder.chmod(0o711)  # the jail's user passes through to its own profile
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(lock)


def _locked_folder() -> tuple[Path, int]:
    """Creates and locks a folder. It retries if another process removes the folder first."""
    while True:
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=_PARENT))
        with suppress(FileNotFoundError):
            lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            fcntl.flock(lock, fcntl.LOCK_EX)
            if folder.exists():
                return folder, lock
            os.close(lock)


def remove_abandoned() -> None:
    """Removes this user's profile folders that are not locked."""
    for folder in _PARENT.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if os.fstat(lock).st_uid == os.geteuid():
                    shutil.rmtree(folder, ignore_errors=True)
            finally:
                os.close(lock)
