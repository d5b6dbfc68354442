"""The database. It indexes runs; their folders hold the evidence."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import apsw

from actors.store.messages import ListRuns
from evidence.pages import page_key, parse, site_of
from evidence.problem import State, Unavailable
from evidence.run import EXPIRING, Listing, Plan

_MIGRATIONS = re.split(
    r"(?m)^-- version \d+$", files(__package__).joinpath("schema.sql").read_text()
)[1:]
COLUMNS = ", ".join(Listing.__struct_fields__)
DEMO = "demo"  # stands for the site of runs that are no site's history


class Index:
    def __init__(self, path: Path) -> None:
        # SQLite gives its journal files the mode of the database.
        os.close(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600))
        self._turn = threading.RLock()
        self._db = apsw.Connection(str(path))
        self._db.set_busy_timeout(5000)
        self._migrate(path)
        self._db.pragma("journal_mode", "wal")
        self._db.pragma("synchronous", "normal")
        self._db.pragma("secure_delete", "on")

    def close(self) -> None:
        with self._turn:
            self._db.close()

    def add(self, plan: Plan) -> None:
        self.run(
            f"INSERT INTO runs ({COLUMNS}, page, site) VALUES (?, ?, ?, ?, 'running', ?, '', "
            f"?, ?, ?)",
            *(plan.run_id, plan.kind, plan.url, plan.objective, plan.created_at, plan.folder),
            *(page_key(plan.url), DEMO if plan.is_demo else site_of(parse(plan.url))),
        )

    def finish(self, run_id: str, state: State, summary: str) -> None:
        self.run("UPDATE runs SET state = ?, summary = ? WHERE run_id = ?", state, summary, run_id)

    def remove(self, run_id: str) -> None:
        with self.transaction():
            for table in ("runs", "results", "accounts"):
                self.run(f"DELETE FROM {table} WHERE run_id = ?", run_id)
        self.scrub()

    def scrub(self) -> None:
        """Deleted rows are zeroed in the database, and would linger in its log."""
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._turn, self._db:
            yield

    def count(self) -> int:
        """Of the runs that never expire."""
        return int(
            self.run("SELECT count(*) FROM runs WHERE kind NOT IN (?, ?, ?)", *EXPIRING)[0][0]
        )

    def starting_with(self, prefix: str) -> list[Listing]:
        query = f"SELECT {COLUMNS} FROM runs WHERE run_id BETWEEN ? AND ? LIMIT 2"
        return [Listing(*row) for row in self.run(query, prefix, prefix + "~")]

    def listings(self, wanted: ListRuns) -> tuple[Listing, ...]:
        filters = {
            "page = ?": wanted.page,
            "site = ?": wanted.site,
            "folder = ?": wanted.folder,
            "kind = ?": wanted.kind,
            "objective = ?": wanted.objective,
        }
        given = {clause: value for clause, value in filters.items() if value is not None}
        rows = self.run(
            f"SELECT {COLUMNS} FROM runs WHERE {' AND '.join(given) or 'true'} "
            "ORDER BY created_at DESC LIMIT ?",
            *given.values(),
            wanted.limit or -1,
        )
        return tuple(Listing(*row) for row in rows)

    def run(self, statement: str, *values: str | int | None) -> list[Any]:
        with self._turn:
            return list(self._db.execute(statement, values))

    def _migrate(self, path: Path) -> None:
        version = self._db.pragma("user_version")
        if version > len(_MIGRATIONS):
            raise Unavailable(
                "data_from_newer_version",
                f"{path} was written by a newer Evident; upgrade, or point EVIDENT_HOME elsewhere.",
            )
        for number, migration in enumerate(_MIGRATIONS[version:], start=version + 1):
            with self._db:
                self._db.execute(migration)
                self._db.pragma("user_version", number)
