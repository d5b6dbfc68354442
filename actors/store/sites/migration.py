"""Copies to files the data that Evident 0.1.0 kept only in its database.

The database is only read here. Copying again adds nothing, so an interruption does no harm.
"""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import apsw
from msgspec import convert, json
from msgspec.structs import replace

from evident.actors.store import daily_charges
from evident.actors.store.errors import DAMAGE_ERRORS
from evident.actors.store.sites import changes
from evident.actors.store.sites.files import SiteFile, SiteFiles, StoredTest
from evident.evidence.history.site_memory import MemoryItem
from evident.evidence.run import now
from evident.evidence.usage.prices import Charge
from evident.evidence.verify.records import SavedTest, SavedTestResult

# The columns of each table, and how a row of them is decoded into a key and a value.
_TABLES: dict[str, tuple[str, Callable[..., tuple[str, Any]]]] = {
    "memory": ("site, item", lambda site, item: (site, json.decode(item, type=MemoryItem))),
    "horizons": ("site, since", lambda site, since: (site, _require_time(since))),
    "tests": ("site, test, forgotten", lambda site, *row: (site, _decode_test(*row))),
    "results": (
        "test_id, run_id, outcome, at",
        lambda test_id, *row: (test_id, _decode_result(*row)),
    ),
    "charges": ("day, run_id, number, charge", lambda day, *row: (day, _decode_charge(*row))),
}
TABLES = tuple(_TABLES)
_BAD_ROW = (*DAMAGE_ERRORS, ValueError, TypeError)


class OldTables(NamedTuple):
    tables: dict[str, defaultdict[str, list[Any]]]
    partial: tuple[str, ...]  # the tables that could not be read in full


def read_tables(db: apsw.Connection) -> OldTables:
    """Reads each table up to its first damaged page."""
    tables, partial = {}, set()
    for table, (columns, decode) in _TABLES.items():
        tables[table] = rows = defaultdict[str, list[Any]](list)
        try:
            for row in db.execute(f"SELECT {columns} FROM {table} ORDER BY rowid"):
                try:
                    key, value = decode(*row)
                    rows[convert(key, str)].append(value)
                except _BAD_ROW:
                    partial.add(table)
            # A page can lose rows and still be read. The table's indexes then disagree with it.
            if db.execute(f"PRAGMA integrity_check({table})").get != "ok":
                partial.add(table)
        except (*DAMAGE_ERRORS, apsw.SQLError):
            partial.add(table)
    return OldTables(tables, tuple(table for table in TABLES if table in partial))


def write_files(home: Path, contents: OldTables) -> None:
    files = SiteFiles(home)
    memory, horizons, tests, results, days = (contents.tables[table] for table in TABLES)
    for site in sorted({*memory, *horizons, *tests}):
        stored = (replace(t, results=tuple(results[t.test.test_id])) for t in tests[site])
        in_database = SiteFile(
            site=site,
            items=tuple(memory[site]),
            tests=tuple(stored),
            forgotten_at=max(horizons[site], default=""),
        )
        on_disk = files.read(site)
        files.write(
            changes.merge(
                _without_forgotten(on_disk, in_database), _without_forgotten(in_database, on_disk)
            )
        )
    day = now()[:10]
    daily_charges.add_missing(home, day, days[day])


def _without_forgotten(copy: SiteFile, other: SiteFile) -> SiteFile:
    """Leaves out what was forgotten in the other copy, as after an old backup was restored."""
    if other.forgotten_at <= copy.forgotten_at:
        return copy
    still_held = {(item.key, item.recorded_at) for item in other.items}
    items = (
        item
        for item in copy.items
        if item.recorded_at > other.forgotten_at or (item.key, item.recorded_at) in still_held
    )
    return replace(copy, items=tuple(items))


def _require_time(text: str) -> str:
    datetime.fromisoformat(text)
    return text


def _decode_test(test: str, is_forgotten: int) -> StoredTest:
    stored = StoredTest(json.decode(test, type=SavedTest))
    return changes.mark_forgotten(stored) if is_forgotten else stored


def _decode_result(run_id: str, outcome: str, at: str) -> SavedTestResult:
    return convert({"run_id": run_id, "outcome": outcome, "at": at}, SavedTestResult)


def _decode_charge(run_id: str, number: int, charge: str) -> daily_charges.ChargeLine:
    return daily_charges.ChargeLine(run_id, number, json.decode(charge, type=Charge))
