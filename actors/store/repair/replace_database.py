"""Replaces a damaged or missing database with an empty index. The old file is never deleted."""

import os
import shutil
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import apsw
from msgspec.structs import replace

from evident.actors.store import errors
from evident.actors.store import messages as m
from evident.actors.store.database import create, find_damage, wal_path
from evident.actors.store.run_index import RunIndex
from evident.actors.store.sites import migration
from evident.actors.store.sites.files import EVERY_SITE, SiteFiles
from evident.evidence.errors import Problem
from evident.evidence.run import now

_SCRATCH = "rebuilding"
_REPLACEABLE_CODES = ("database_damaged", "database_missing")


def check_database(index: RunIndex) -> None:
    """Raises if the database is damaged, missing or read-only."""
    with errors.explain_errors(index.path.parent), index.connection() as db:
        if cause := find_damage(db):
            raise errors.damaged_error(index.path, cause)
        index.require_writable()


def replace_if_damaged(index: RunIndex) -> m.ReplacedDatabase | None:
    with index.held():
        try:
            check_database(index)
        except Problem as problem:
            if problem.code not in _REPLACEABLE_CODES:
                raise
        else:
            return None
        scratch = index.path.with_name(_SCRATCH)
        shutil.rmtree(scratch, ignore_errors=True)  # A crash may have left one.
        scratch.mkdir(mode=0o700)
        try:
            return _replace_database(index, scratch)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _replace_database(index: RunIndex, scratch: Path) -> m.ReplacedDatabase:
    """Replaces the database. The old one is not touched until the new one is on the disk."""
    create(new := scratch / index.path.name)
    index.abandon()
    is_migrated = SiteFiles(index.path.parent).is_complete
    partial = () if is_migrated else _migrate_what_is_readable(index.path, scratch)
    aside = _set_aside(index.path)
    new.rename(index.path)
    return m.ReplacedDatabase(str(aside) if aside else None, partial)


def _migrate_what_is_readable(path: Path, scratch: Path) -> tuple[str, ...]:
    """Migrates from a copy of a 0.1.0 database, and returns the tables that are not whole."""
    copy, files = scratch / "copy.db", SiteFiles(path.parent)
    contents = migration.OldTables(defaultdict(lambda: defaultdict(list)), migration.TABLES)
    if path.is_file():
        shutil.copyfile(path, copy)
        if wal_path(path).is_file():
            shutil.copyfile(wal_path(path), wal_path(copy))
        with closing(apsw.Connection(str(copy))) as db:
            contents = migration.read_tables(db)
    migration.write_files(path.parent, contents)
    if "horizons" in contents.partial:  # Any site may have had something forgotten.
        files.write(replace(files.read(EVERY_SITE), forgotten_at=now()))
    files.mark_complete()
    return contents.partial


def _set_aside(path: Path) -> Path | None:
    path.with_name(f"{path.name}-shm").unlink(missing_ok=True)  # It contains no data.
    parts = (path, wal_path(path), path.with_name(f"{path.name}-journal"))
    if not (present := [part for part in parts if os.path.lexists(part)]):
        return None
    aside = Path(tempfile.mkdtemp(prefix=f"damaged-{now()[:10]}-", dir=path.parent))
    for part in present:
        part.rename(aside / part.name)
    return aside
