"""Creates, opens, upgrades and checks the database file."""

import os
import stat
from contextlib import closing
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import apsw
from msgspec import convert

from evident.actors.store import errors
from evident.actors.store.paths import list_run_ids
from evident.actors.store.sites import migration
from evident.actors.store.sites.files import SiteFiles
from evident.evidence.errors import Unavailable
from evident.evidence.history.run_listing import RunKind

VERSION = 4
_VERSION_OF_0_1_0 = 3
_SCHEMA = files(__package__).joinpath("schema.sql").read_text()


class FileIdentity(NamedTuple):
    """Identifies the database file. A connection is valid only while this stays the same."""

    inode: int
    is_writable: bool


def identify_file(path: Path) -> FileIdentity | None:
    """Returns the file's identity, or None if the file is missing or empty."""
    try:
        seen = path.lstat()
    except FileNotFoundError:
        return None
    # Root may write anything, and should still leave alone what has been made read-only.
    is_writable = bool(seen.st_mode & stat.S_IWUSR) and os.access(path, os.W_OK)
    return FileIdentity(seen.st_ino, is_writable) if seen.st_size else None


def wal_path(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def connect(path: Path) -> apsw.Connection:
    has_log = identify_file(wal_path(path)) is not None
    if not (found := identify_file(path)):
        if has_log or list_run_ids(path.parent):  # An empty index would hide the runs.
            raise errors.missing_error(path)
        create(path)
    elif not found.is_writable:
        # Unless told that it is immutable, SQLite would leave read-only files beside it.
        return _open(path, "mode=ro" if has_log else "immutable=1")
    try:
        return _open(path, "mode=rw")
    except apsw.IOError:
        # A full disk has no room for the -shm file, which an exclusive connection does not need.
        return _open(path, "mode=rw", locking="exclusive")


def create(path: Path) -> None:
    # SQLite gives its journal files the mode of the database.
    os.close(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600))
    with closing(apsw.Connection(str(path))) as db, db:
        db.execute(_SCHEMA)
        db.pragma("user_version", VERSION)


def _open(path: Path, how: str, locking: str = "normal") -> apsw.Connection:
    flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI | apsw.SQLITE_OPEN_NOFOLLOW
    db = apsw.Connection(f"{(path.parent.resolve() / path.name).as_uri()}?{how}", flags)
    try:
        db.set_busy_timeout(5000)
        db.pragma("locking_mode", locking)
        db.pragma("secure_delete", "on")
        version = db.pragma("user_version")
        if how == "mode=rw" and db.readonly("main"):
            raise errors.damaged_error(path, "its header forbids writing")
        _upgrade(db, path, version)
        if how == "mode=rw":
            db.pragma("journal_mode", "wal")
            SiteFiles(path.parent).mark_complete()
        db.pragma("synchronous", "normal")
    except BaseException as error:
        if identify_file(wal_path(path)):  # The file stays as it was found.
            db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
        db.close()
        if isinstance(error, apsw.SQLError):  # The header is wrong, or disagrees with the tables.
            raise errors.damaged_error(path, error) from error
        raise
    return db


def _upgrade(db: apsw.Connection, path: Path, version: int) -> None:
    if version == VERSION:
        return
    if version > VERSION:
        raise Unavailable(
            "data_from_newer_version",
            f"{path} was written by a newer Evident; upgrade, or point EVIDENT_HOME elsewhere.",
        )
    if version != _VERSION_OF_0_1_0:
        raise errors.damaged_error(path, f"no release wrote its version, {version}")
    if db.readonly("main"):
        raise errors.read_only_error(path)
    with db:  # If anything fails, the database keeps its version and all of its tables.
        _copy_to_files(db, path)
        for table in migration.TABLES:
            db.execute(f"DROP TABLE {table}")
        db.execute("ALTER TABLE runs ADD COLUMN series TEXT")
        db.pragma("user_version", VERSION)
    # The dropped rows must not linger in the file, where forgetting could not reach them.
    db.pragma("wal_checkpoint", "truncate")


def _copy_to_files(db: apsw.Connection, path: Path) -> None:
    if cause := _find_structural_damage(db):
        raise errors.damaged_error(path, cause)
    if (contents := migration.read_tables(db)).partial:
        raise errors.damaged_error(path, f"its table {contents.partial[0]} cannot be read in full")
    migration.write_files(path.parent, contents)
    SiteFiles(path.parent).mark_complete()


def find_damage(db: apsw.Connection) -> str | None:
    """Returns a description of the database's damage, or None if it has none."""
    db.release_memory()  # Otherwise the check would read the cache and not the disk.
    try:
        if cause := _find_structural_damage(db):
            return cause
        if _lacks_columns(db):
            return "a table or a column is missing"
        for row in db.execute("SELECT kind, * FROM runs"):  # SQLite does not check our text.
            convert(row[0], RunKind)
    except (*errors.DAMAGE_ERRORS, apsw.SQLError) as error:
        return str(error)
    return None


def _find_structural_damage(db: apsw.Connection) -> str | None:
    verdict = db.execute("PRAGMA integrity_check(1)").get
    return None if verdict == "ok" else str(verdict).splitlines()[-1]


def _lacks_columns(db: apsw.Connection) -> bool:
    query = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
    with closing(apsw.Connection(":memory:")) as model:
        model.execute(_SCHEMA)
        return not set(model.execute(query)) <= set(db.execute(query))
