"""Whether a folder has room, and what to say when it has none. Front ends import this too."""

import errno
import os
from contextlib import suppress
from pathlib import Path

from evident.evidence.errors import EVIDENT, OwnFault

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_TRIAL_BYTES = 64 * 1024  # more than SQLite asks for at once


def disk_full(place: Path | str, cause: str | None) -> OwnFault:
    return OwnFault(
        "disk_full",
        f"There is no room to write in {place} ({cause}).",
        f"free some space, as `{EVIDENT} prune` does, and try again. What was already stored is "
        "unharmed.",
    )


def lack_of_room(error: OSError | None, place: Path | str) -> OwnFault | None:
    return disk_full(place, error.strerror) if error and error.errno in _NO_ROOM else None


def trial_write(folder: Path) -> OSError | None:
    """What stops a write there. Free space alone says nothing of quotas, inodes or limits."""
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
