"""The SQLite index of runs. It can be rebuilt from the runs' folders."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import apsw

from evident.actors.store import errors
from evident.actors.store.database import FileIdentity, connect, identify_file
from evident.actors.store.messages import ListRuns
from evident.evidence.capture.urls import page_key, parse, site_of
from evident.evidence.errors import RunState
from evident.evidence.history.run_listing import RunListing
from evident.evidence.run import EXPIRING, MONITOR
from evident.evidence.run_plan import Plan

COLUMNS = ", ".join(RunListing.__struct_fields__)
DEMO = "demo"  # The demo's runs are listed under this site, so they are in no site's history.


class RunIndex:
    """Connects at first use, and again if the file was replaced or its permissions changed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._db: apsw.Connection | None = None
        self._identity: FileIdentity | None = None

    @contextmanager
    def connection(self) -> Iterator[apsw.Connection]:
        with self._lock:
            if self._db and not self._db.in_transaction:
                if not (found := identify_file(self.path)):
                    raise errors.missing_error(self.path)
                if found != self._identity:
                    self.close()
            if not self._db:
                self._db = connect(self.path)
                self._identity = identify_file(self.path)
            yield self._db

    @contextmanager
    def held(self) -> Iterator[None]:
        """Locks the index without connecting, so this works even if the database is damaged."""
        with self._lock:
            yield

    def require_writable(self) -> None:
        with self.connection() as db:
            if db.readonly("main"):
                raise errors.read_only_error(self.path)

    def close(self) -> None:
        with self._lock:
            if self._db and identify_file(self.path) not in (None, self._identity):
                # Without a checkpoint, the old log would be applied to the new file.
                with suppress(apsw.Error):
                    self._db.pragma("wal_checkpoint", "truncate")
            self._close_connection()

    def abandon(self) -> None:
        """Closes the database without writing anything more to it."""
        with self._lock:
            if self._db:
                self._db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
            self._close_connection()

    def add(self, plan: Plan) -> None:
        """Lists a run as running. A run that is already listed keeps its place in the order."""
        self.execute(
            f"REPLACE INTO runs (rowid, {COLUMNS}, page, site, series) VALUES ((SELECT rowid FROM "
            "runs WHERE run_id = ?1), ?1, ?, ?, ?, 'running', ?, '', ?, ?, ?, ?)",
            *(plan.run_id, plan.kind, plan.url, plan.subject, plan.created_at, plan.folder),
            *(page_key(plan.url), DEMO if plan.is_demo else site_of(parse(plan.url))),
            plan.series,
        )

    def finish(self, run_id: str, state: RunState, summary: str) -> None:
        self.execute(
            "UPDATE runs SET state = ?, summary = ? WHERE run_id = ?", state, summary, run_id
        )

    def remove(self, run_id: str) -> None:
        with self.transaction():
            for table in ("runs", "accounts"):
                self.execute(f"DELETE FROM {table} WHERE run_id = ?", run_id)
        self.scrub()

    def scrub(self) -> None:
        """Empties the write-ahead log, where the content of deleted rows would otherwise remain."""
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.connection() as db, db:
            yield

    def count(self) -> int:
        """Counts the runs that never expire."""
        kinds = ", ".join("?" * len(EXPIRING))
        query = f"SELECT count(*) FROM runs WHERE kind NOT IN ({kinds}) AND series IS NOT ?"
        return int(self.execute(query, *EXPIRING, MONITOR)[0][0])

    def folder_of(self, run_id: str) -> str | None:
        rows = self.execute("SELECT folder FROM runs WHERE run_id = ?", run_id)
        return rows[0][0] if rows else None

    def site_of_run(self, run_id: str) -> str | None:
        """Returns the run's folder or host, or None if there is no such run."""
        rows = self.execute("SELECT coalesce(folder, site) FROM runs WHERE run_id = ?", run_id)
        return rows[0][0] if rows else None

    def find_scan_before(self, run_id: str) -> str | None:
        """Returns the latest earlier scan from the same page, if this run is a scan."""
        rows = self.execute(
            "SELECT earlier.run_id FROM runs AS this JOIN runs AS earlier USING (page, kind) "
            "WHERE this.run_id = ? AND kind = 'scan' AND earlier.folder IS this.folder "
            "AND earlier.rowid < this.rowid ORDER BY earlier.created_at DESC LIMIT 1",
            run_id,
        )
        return rows[0][0] if rows else None

    def list_scanned_sites(self, *, without_run: str = "") -> list[str]:
        """Returns the folder or host of every scan, and of every run that may still be crawling."""
        query = (
            "SELECT DISTINCT coalesce(folder, site) FROM runs "
            "WHERE (kind = 'scan' OR state = 'running') AND run_id != ?"
        )
        return [site for (site,) in self.execute(query, without_run)]

    def starting_with(self, prefix: str) -> list[RunListing]:
        query = f"SELECT {COLUMNS} FROM runs WHERE run_id BETWEEN ? AND ? LIMIT 2"
        return [RunListing(*row) for row in self.execute(query, prefix, prefix + "~")]

    def listings(self, wanted: ListRuns) -> tuple[RunListing, ...]:
        filters = {
            "page = ?": wanted.page,
            "site = ?": wanted.site,
            "folder = ?": wanted.folder,
            "kind = ?": wanted.kind,
            "objective = ?": wanted.objective,
            "series = ?": wanted.series,
        }
        given = {clause: value for clause, value in filters.items() if value is not None}
        rows = self.execute(
            f"SELECT {COLUMNS} FROM runs WHERE {' AND '.join(given) or 'true'} "
            "ORDER BY created_at DESC LIMIT ?",
            *given.values(),
            wanted.limit or -1,
        )
        return tuple(RunListing(*row) for row in rows)

    def execute(self, statement: str, *values: str | int | None) -> list[Any]:
        """Executes an SQL statement, and returns its rows."""
        with self.connection() as db:
            return list(db.execute(statement, values))

    def _close_connection(self) -> None:
        db, self._db = self._db, None
        if db:
            db.close()
