"""Lists each run's usage, which is cached in the index until the run changes."""

from collections.abc import Callable
from contextlib import suppress

import apsw
from msgspec import DecodeError, json

from evident.actors.store import daily_charges
from evident.actors.store import messages as m
from evident.actors.store.run_index import RunIndex
from evident.evidence.errors import Problem
from evident.evidence.run import Run
from evident.evidence.usage.run_usage import RunUsage, summarize_usage


def list_usage(index: RunIndex, load: Callable[[str], Run]) -> m.UsageListing:
    """Returns every run's usage, and today's charges."""
    rows = index.execute(
        "SELECT run_id, state, account FROM runs LEFT JOIN accounts USING (run_id) "
        "ORDER BY created_at DESC"
    )
    listed, unreadable = [], []
    for run_id, state, cached in rows:
        try:
            listed.append(_decode(cached) or _compute(index, load, run_id, state != "running"))
        except (Problem, OSError):
            unreadable.append(run_id)
    return m.UsageListing(
        tuple(listed), tuple(unreadable), daily_charges.read_today(index.path.parent)
    )


def _decode(cached: str | None) -> RunUsage | None:
    with suppress(DecodeError):
        return json.decode(cached, type=RunUsage) if cached else None
    return None


def _compute(index: RunIndex, load: Callable[[str], Run], run_id: str, has_ended: bool) -> RunUsage:
    # The lock stops a write between loading and caching. `load` must not take any other lock.
    with index.held():
        usage = summarize_usage(load(run_id))
        if has_ended:
            with suppress(apsw.FullError, apsw.IOError, apsw.ReadOnlyError):  # It is only a cache.
                _cache(index, usage)
    return usage


def _cache(index: RunIndex, usage: RunUsage) -> None:
    index.execute("REPLACE INTO accounts VALUES (?, ?)", usage.run_id, json.encode(usage).decode())


def cache_if_ended(index: RunIndex, run: Run) -> None:
    if run.receipt:
        _cache(index, summarize_usage(run))


def invalidate_cache(index: RunIndex, run_id: str) -> None:
    index.execute("DELETE FROM accounts WHERE run_id = ?", run_id)
