"""Queries Hermes's session database, without being able to change it.

Hermes's `SessionDB` has no query that is limited to a period, so this module opens the file in the
way that its read-only mode does.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from hermes_constants import get_hermes_home

_LOCK_WAIT_SECONDS = 2


def query_sessions(sql: str, *parameters: object) -> list[sqlite3.Row]:
    """Returns the rows. A profile that has never had a chat has no database, and gives none."""
    path = Path(get_hermes_home(), "state.db").absolute()
    if not path.exists():
        return []
    address = f"{path.as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True, timeout=_LOCK_WAIT_SECONDS)) as database:
        database.row_factory = sqlite3.Row
        return database.execute(sql, parameters).fetchall()
