"""Putting a new database in the place of a damaged or missing one, which is never deleted."""

import os
import shutil
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import apsw

from actors.store import failures
from actors.store import messages as m
from actors.store.database import connect, log_of
from actors.store.index import EVERY_SITE, Index
from actors.store.salvage import Reading, damage_in, salvage
from evidence.problem import Problem
from evidence.run import now

_SCRATCH = "rebuilding"
_RENEWABLE = ("database_damaged", "database_missing")


def examine(index: Index) -> None:
    with failures.explained(index.path.parent), index.connection() as db:
        if cause := damage_in(db):
            raise failures.damaged(index.path, cause)
        index.require_writable()


def renew_if_damaged(index: Index) -> m.Renewal | None:
    with index.held() as still_open:
        try:
            examine(index)
        except Problem as problem:
            if problem.code not in _RENEWABLE:
                raise
        else:
            return None
        scratch = index.path.with_name(_SCRATCH)
        shutil.rmtree(scratch, ignore_errors=True)  # left by a crash
        scratch.mkdir(mode=0o700)
        try:
            return _renew(index, still_open(), scratch)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _renew(index: Index, still_open: apsw.Connection | None, scratch: Path) -> m.Renewal:
    """The old one is not touched until the new one is on the disk."""
    new = scratch / index.path.name
    with closing(connect(new)) as db:
        readings = salvage(index.path, still_open, new.read_bytes(), scratch)
        with db:
            kept = {table: _fill(db, table, reading) for table, reading in readings.items()}
            partial = tuple(
                table
                for table, reading in readings.items()
                if not reading.is_whole or kept[table] < len(reading.rows)
            )
            if "horizons" in partial:  # any site may have been forgotten
                db.execute("REPLACE INTO horizons VALUES (?, ?)", (EVERY_SITE, now()))
        db.pragma("wal_checkpoint", "truncate")  # closing would not say if this failed
    index.abandon()
    aside = _set_aside(index.path)
    new.rename(index.path)
    return m.Renewal(str(aside) if aside else None, kept, partial)


def _fill(db: apsw.Connection, table: str, reading: Reading) -> int:
    for row in reading.rows:
        with suppress(apsw.ConstraintError, apsw.SQLError):  # not of this table's shape
            db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    return int(db.execute(f"SELECT count(*) FROM {table}").get)


def _set_aside(path: Path) -> Path | None:
    path.with_name(f"{path.name}-shm").unlink(missing_ok=True)  # holds no data
    parts = (path, log_of(path), path.with_name(f"{path.name}-journal"))
    if not (present := [part for part in parts if os.path.lexists(part)]):
        return None
    aside = Path(tempfile.mkdtemp(prefix=f"damaged-{now()[:10]}-", dir=path.parent))
    for part in present:
        part.rename(aside / part.name)
    return aside
