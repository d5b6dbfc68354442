"""Telling whether a database is whole, and reading what can still be read of one that is not."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import apsw
from msgspec import convert, json

from actors.store.database import lacks_columns, log_of
from actors.store.failures import DAMAGE
from evidence.accounts.prices import Charge
from evidence.memory import Item
from evidence.retest.records import Outcome, SavedTest
from evidence.run import Kind

Row = tuple[Any, ...]
# The tables worth keeping, and a test of a row. SQLite checks its own structure, not our text.
TABLES: dict[str, Callable[[Row], object]] = {
    "runs": lambda row: convert(row[1], Kind),
    "memory": lambda row: json.decode(row[3], type=Item),
    "horizons": lambda row: datetime.fromisoformat(row[1]),
    "tests": lambda row: json.decode(row[3], type=SavedTest),
    "results": lambda row: convert(row[2], Outcome),
    "charges": lambda row: json.decode(row[3], type=Charge),
}
_BAD_ROW = (*DAMAGE, ValueError, TypeError, IndexError)
_UNREADABLE = (*DAMAGE, apsw.SQLError, apsw.TooBigError, OverflowError)
_LONGEST_GAP = 2000  # in row ids; a page holds a hundred rows at most
_HEADER, _PAGE = 100, 4096
_PAGE_COUNT = slice(28, 32)  # at zero, SQLite goes by the size of the file


class Reading(NamedTuple):
    rows: list[Row]
    is_whole: bool


def damage_in(db: apsw.Connection) -> str | None:
    db.release_memory()  # or its cache would answer for the disk
    try:
        if (verdict := db.execute("PRAGMA integrity_check(1)").get) != "ok":
            return str(verdict).splitlines()[-1]
        if lacks_columns(db):
            return "a table or a column is missing"
        for table in TABLES:
            if not all(_is_sound(table, row) for row in db.execute(f"SELECT * FROM {table}")):
                return f"a row of {table} cannot be read"
    except _UNREADABLE as error:
        return str(error)
    return None


def salvage(
    path: Path, still_open: apsw.Connection | None, model: bytes, scratch: Path
) -> dict[str, Reading]:
    """The best reading of each table. `model` is an empty database; `path` is left as it is."""
    best = dict.fromkeys(TABLES, Reading([], False))
    for db, is_its_own_schema in _sources(path, still_open, model, scratch):
        for table in TABLES:
            if not best[table].is_whole:
                rows, is_whole = _read(db, table)
                if (is_whole := is_whole and is_its_own_schema) or len(rows) > len(best[table][0]):
                    best[table] = Reading(rows, is_whole)
    return best


def _sources(
    path: Path, still_open: apsw.Connection | None, model: bytes, scratch: Path
) -> Iterator[tuple[apsw.Connection, bool]]:
    if still_open:  # it can read a file that has been deleted
        yield still_open, True
    # Copies with a new header, then a new first page. That names the tables' pages, and is
    # right for them unless the database has been through an upgrade.
    for length in (_HEADER, _PAGE):
        copy, start = scratch / f"copy-{length}.db", bytearray(model[:length])
        start[_PAGE_COUNT] = bytes(4)
        copy.touch(0o600)
        for original, copied in ((path, copy), (log_of(path), log_of(copy))):
            with suppress(FileNotFoundError):
                shutil.copyfile(original, copied)
        with copy.open("r+b") as file:
            file.write(start)
        with closing(apsw.Connection(str(copy))) as db:
            db.config(apsw.SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1)  # or one lost table bars them all
            yield db, length == _HEADER
        copy.unlink()


def _read(db: apsw.Connection, table: str) -> Reading:
    """Every sound row, stepping over bad pages."""
    rows, is_whole, start, misses = [], True, 0, 0
    query = f"SELECT rowid, * FROM {table} WHERE rowid >= ? ORDER BY rowid"
    try:
        db.execute(f"{query} LIMIT 0", (start,))
    except _UNREADABLE:  # there is no such table to step through
        return Reading([], False)
    while misses < _LONGEST_GAP:
        try:
            for rowid, *row in db.execute(query, (start,)):
                if rowid >= start:
                    start, misses = rowid + 1, 0
                rows.append(tuple(row))
            break
        except _UNREADABLE:
            is_whole, start, misses = False, start + 1, misses + 1
    sound = [row for row in dict.fromkeys(rows) if _is_sound(table, row)]
    return Reading(sound, is_whole and len(sound) == len(rows) and _is_consistent(db, table))


def _is_consistent(db: apsw.Connection, table: str) -> bool:
    """A page can lose or change rows and still be read; the table's indexes then disagree."""
    try:
        return bool(db.execute(f"PRAGMA integrity_check({table})").get == "ok")
    except _UNREADABLE:
        return False


def _is_sound(table: str, row: Row) -> bool:
    try:
        TABLES[table](row)
    except _BAD_ROW:
        return False
    return True
