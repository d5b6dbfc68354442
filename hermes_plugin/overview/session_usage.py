"""Reads what each session used and cost, from the totals that Hermes keeps.

Hermes stores 0 for a call that it could not price, so only a row's status tells a free call from
one of unknown cost.
"""

import sqlite3
from dataclasses import dataclass, field
from datetime import UTC, datetime

from .session_database import query_sessions
from .view import get_period_start

_USAGE_COLUMNS = """u.model, u.api_call_count, u.input_tokens, u.output_tokens, u.cache_read_tokens,
    u.cache_write_tokens, u.estimated_cost_usd, u.actual_cost_usd, u.cost_status"""
_SESSIONS = f"""SELECT u.id, u.title, u.source, u.started_at, {_USAGE_COLUMNS}
    FROM sessions u WHERE u.started_at >= ?"""
_MODEL_USAGE = f"""SELECT u.session_id, u.task, {_USAGE_COLUMNS}
    FROM sessions s JOIN session_model_usage u ON u.session_id = s.id WHERE s.started_at >= ?"""
# Hermes counts no call if the provider reports no usage, but it still stores the reply.
_UNMETERED_SESSIONS = """SELECT id FROM sessions s WHERE started_at >= ? AND NOT api_call_count
    AND EXISTS (SELECT 1 FROM messages WHERE session_id = s.id AND role = 'assistant')"""
_PRICED_STATUSES = ("actual", "estimated", "included")
_SMALLEST_SPEND = 0.0001


@dataclass
class UsageTotal:
    calls: int = 0
    input_tokens: int = 0  # This includes the tokens that were read from or written to the cache.
    cached_tokens: int = 0
    output_tokens: int = 0
    spend: float = 0  # In US dollars. Calls of unknown cost are left out.
    statuses: set[str] = field(default_factory=set)

    def add(self, other: "UsageTotal") -> None:
        self.calls += other.calls
        self.input_tokens += other.input_tokens
        self.cached_tokens += other.cached_tokens
        self.output_tokens += other.output_tokens
        self.spend += other.spend
        self.statuses |= other.statuses

    @property
    def is_spend_unknown(self) -> bool:
        return "unknown" in self.statuses and self.spend < _SMALLEST_SPEND

    def describe_spend(self) -> str:
        if self.is_spend_unknown:
            return "unknown"
        if self.statuses == {"included"}:
            return "in subscription"
        if 0 < self.spend < _SMALLEST_SPEND:
            return f"under ${_SMALLEST_SPEND}"
        amount = f"${self.spend:.4f}" if 0 < self.spend < 0.01 else f"${self.spend:,.2f}"
        return f"at least {amount}" if "unknown" in self.statuses else amount

    def describe_cache_share(self) -> str:
        return f"{self.cached_tokens / self.input_tokens:.0%}" if self.input_tokens else "unknown"


@dataclass
class SessionUsage:
    name: str
    source: str
    model: str
    started_at: float
    total: UsageTotal

    @property
    def day(self) -> str:
        return datetime.fromtimestamp(self.started_at, UTC).date().isoformat()


def read_session_usage() -> list[SessionUsage]:
    """Returns the sessions that began in the period and called a model."""
    start = get_period_start()
    sessions = {
        row["id"]: SessionUsage(
            row["title"] or row["id"],
            row["source"],
            row["model"] or "",
            row["started_at"],
            _read_total(row),
        )
        for row in query_sessions(_SESSIONS, start)
    }
    for row in query_sessions(_MODEL_USAGE, start):
        if session := sessions.get(row["session_id"]):
            if row["task"]:  # A side call, such as a title, is not in the session's own row.
                session.total.add(_read_total(row))
            else:  # The session's own row has only the status of its last call.
                session.total.statuses |= _read_total(row).statuses
    for row in query_sessions(_UNMETERED_SESSIONS, start):
        if (session := sessions.get(row["id"])) and not session.total.statuses:
            session.total.statuses.add("unknown")
    return [session for session in sessions.values() if session.total.statuses]


def _read_total(row: sqlite3.Row) -> UsageTotal:
    cached = row["cache_read_tokens"] or 0
    total = UsageTotal(
        calls=row["api_call_count"] or 0,
        input_tokens=(row["input_tokens"] or 0) + cached + (row["cache_write_tokens"] or 0),
        cached_tokens=cached,
        output_tokens=row["output_tokens"] or 0,
        spend=row["actual_cost_usd"] or row["estimated_cost_usd"] or 0,
    )
    status = row["cost_status"] or ("estimated" if total.spend else "unknown")
    if total.calls or total.input_tokens or total.output_tokens or total.spend:
        total.statuses.add(status if status in _PRICED_STATUSES else "unknown")
    return total
