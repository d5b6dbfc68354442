"""Turns errors of the disk and the database into problems that say what to do."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import apsw
import msgspec

from evident.actors.store.disk_space import disk_full_error, explain_no_space, try_writing
from evident.actors.store.paths import DATABASE
from evident.actors.store.sites.files import SiteFiles
from evident.evidence.errors import EVIDENT, OwnFault
from evident.evidence.text.normalize import clip, to_one_line

REBUILD = f"`{EVIDENT} doctor --rebuild-index`"
_REBUILD_LOSES_NOTHING = f"it is only an index, and {REBUILD} makes a new one with nothing lost."
DECODE_ERRORS = (msgspec.DecodeError, UnicodeDecodeError)
DAMAGE_ERRORS = (apsw.CorruptError, apsw.NotADBError, *DECODE_ERRORS)


@contextmanager
def explain_errors(home: Path, place: Path | str | None = None) -> Iterator[None]:
    """Raises storage errors as problems. `place` is the folder in use, if not the data folder."""
    try:
        yield
    except OSError as error:
        raise explain_os_error(error, place or home) from error
    except (apsw.Error, *DECODE_ERRORS) as error:
        raise _database_problem(error, home / DATABASE) from error


def explain_os_error(error: OSError, place: Path | str) -> OwnFault:
    return explain_no_space(error, place) or OwnFault(
        "storage_failed",
        f"{place} could not be used ({error.strerror}: {error.filename or place}).",
        "check its permissions, and the disk.",
    )


def damaged_error(path: Path, cause: object) -> OwnFault:
    advice = (
        _REBUILD_LOSES_NOTHING
        if SiteFiles(path.parent).is_complete
        else "it holds the only copy of the memory and tests that an earlier Evident stored, and "
        f"has not been changed. Restore it from a backup, or run {REBUILD}, which sets it aside "
        "and keeps what can be read."
    )
    return OwnFault(
        "database_damaged", f"{path} is damaged ({clip(to_one_line(str(cause)), 120)}).", advice
    )


def missing_error(path: Path) -> OwnFault:
    advice = (
        _REBUILD_LOSES_NOTHING
        if SiteFiles(path.parent).is_complete
        else f"restore it from a backup, or list the runs again from their folders with {REBUILD}."
    )
    return OwnFault("database_missing", f"{path} has been deleted or emptied.", advice)


def read_only_error(path: Path) -> OwnFault:
    return OwnFault(
        "database_read_only",
        f"{path} is read-only, so nothing can be stored or deleted.",
        "make it, and any -wal and -shm files beside it, writable by you.",
    )


def _database_problem(error: Exception, path: Path) -> OwnFault:
    if isinstance(error, DAMAGE_ERRORS):
        return damaged_error(path, error)
    if isinstance(error, apsw.ReadOnlyError):
        return read_only_error(path)
    if isinstance(error, apsw.FullError):
        return disk_full_error(path.parent, "the database cannot grow")
    # SQLite reports a full quota, or no room for its -wal and -shm files, as an I/O or open error.
    return explain_no_space(try_writing(path.parent), path.parent) or OwnFault(
        "database_failed",
        f"{path} could not be used ({error}).",
        f"check its permissions and the disk, then run `{EVIDENT} doctor`.",
    )
