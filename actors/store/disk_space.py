"""Tests whether a folder has space, and reports a full disk. Front ends import this too."""

import errno
import os
from contextlib import suppress
from pathlib import Path

from evident.evidence.errors import EVIDENT, OwnFault

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_TRIAL_BYTES = 64 * 1024  # This is more than SQLite writes at once.


def disk_full_error(place: Path | str, cause: str | None) -> OwnFault:
    return OwnFault(
        "disk_full",
        f"There is no room to write in {place} ({cause}).",
        f"free some space, as `{EVIDENT} prune` does, and try again. What was already stored is "
        "unharmed.",
    )


def explain_no_space(error: OSError | None, place: Path | str) -> OwnFault | None:
    return disk_full_error(place, error.strerror) if error and error.errno in _NO_ROOM else None


def try_writing(folder: Path) -> OSError | None:
    """Tries a write and returns its error. Free space alone misses quotas, inodes and limits."""
    trial = folder / f"trial-{os.urandom(6).hex()}.part"
    try:
        with trial.open("xb") as file:
            trial.unlink()
            file.write(bytes(_TRIAL_BYTES))
    except OSError as error:
        with suppress(OSError):
            trial.unlink()
        return error
    return None
