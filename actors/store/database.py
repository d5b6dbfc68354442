"""The database as a file: opening it in whatever state it is found, and its schema."""

import os
import re
import stat
from contextlib import closing
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import apsw

from actors.store import failures
from actors.store.layout import run_ids
from evidence.problem import Unavailable

_MIGRATIONS = re.split(
    r"(?m)^-- version \d+$", files(__package__).joinpath("schema.sql").read_text()
)[1:]


class Found(NamedTuple):
    """A connection serves only while this stays the same."""

    inode: int
    is_writable: bool


def found_at(path: Path) -> Found | None:
    """None if there is nothing in it."""
    try:
        seen = path.lstat()
    except FileNotFoundError:
        return None
    # Root may write anything, and should still leave alone what has been made read-only.
    is_writable = bool(seen.st_mode & stat.S_IWUSR) and os.access(path, os.W_OK)
    return Found(seen.st_ino, is_writable) if seen.st_size else None


def log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def connect(path: Path) -> apsw.Connection:
    has_log = found_at(log_of(path)) is not None
    if not (found := found_at(path)):
        # A new one would hide the stored runs, and recall what had been forgotten.
        if has_log or run_ids(path.parent):
            raise failures.missing(path)
        # SQLite gives its journal files the mode of the database.
        os.close(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600))
    elif not found.is_writable:
        # Unless told that it is immutable, SQLite would leave read-only files beside it.
        return _opened(path, "mode=ro" if has_log else "immutable=1")
    try:
        return _opened(path, "mode=rw")
    except apsw.IOError:
        # On a full disk there is no room for the -shm file, which a sole user can do without.
        return _opened(path, "mode=rw", locking="exclusive")


def _opened(path: Path, how: str, locking: str = "normal") -> apsw.Connection:
    flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI | apsw.SQLITE_OPEN_NOFOLLOW
    db = apsw.Connection(f"{(path.parent.resolve() / path.name).as_uri()}?{how}", flags)
    try:
        db.set_busy_timeout(5000)
        db.pragma("locking_mode", locking)
        _migrate(db, path)
        if how == "mode=rw":
            if db.readonly("main"):
                raise failures.damaged(path, "its header forbids writing")
            db.pragma("journal_mode", "wal")
        db.pragma("synchronous", "normal")
        db.pragma("secure_delete", "on")
    except BaseException as error:
        db.close()
        if isinstance(error, apsw.SQLError):  # its header is wrong, or disagrees with its tables
            raise failures.damaged(path, error) from error
        raise
    return db


def _migrate(db: apsw.Connection, path: Path) -> None:
    version = db.pragma("user_version")
    if version > len(_MIGRATIONS):
        raise Unavailable(
            "data_from_newer_version",
            f"{path} was written by a newer Evident; upgrade, or point EVIDENT_HOME elsewhere.",
        )
    for number, migration in enumerate(_MIGRATIONS[version:], start=version + 1):
        with db:
            db.execute(migration)
            db.pragma("user_version", number)


def lacks_columns(db: apsw.Connection) -> bool:
    query = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
    with closing(apsw.Connection(":memory:")) as model:
        model.execute("".join(_MIGRATIONS))
        return not set(model.execute(query)) <= set(db.execute(query))
