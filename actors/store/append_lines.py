"""Appends lines to a file, so that either all of them are written or none is."""

import fcntl
import os
from pathlib import Path

_FLAGS = os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW


def append_lines(
    path: Path | str, lines: bytes, *, folder: int | None = None, durably: bool = False
) -> None:
    descriptor = os.open(path, _FLAGS, 0o600, dir_fd=folder)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)  # Undoing a failed write must not cut off another's.
        end = os.fstat(descriptor).st_size
        if end and os.pread(descriptor, 1, end - 1) != b"\n":  # A crash cut the last line short.
            lines = b"\n" + lines
        try:
            while lines:
                lines = lines[os.write(descriptor, lines) :]
            if durably:
                os.fsync(descriptor)
        except OSError:
            os.ftruncate(descriptor, end)
            raise
    finally:
        os.close(descriptor)
