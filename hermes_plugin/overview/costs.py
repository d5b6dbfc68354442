"""The view of what the profile's sessions cost."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from .session_usage import SessionUsage, UsageTotal, read_session_usage
from .view import (
    MOST_ROWS,
    PERIOD,
    PERIOD_DAYS,
    ChartBar,
    Figure,
    ProfileView,
    ViewCell,
    ViewSection,
    build_sections,
    describe_count,
    describe_limit,
    get_period_start,
    read_once,
)

_USAGE_COLUMNS = ("Spend", "Calls", "Input tokens", "From cache", "Output tokens")
_NO_SESSIONS = f"No session has called a model in {PERIOD}."


def build_costs_view() -> ProfileView:
    get_sessions = read_once(read_session_usage)
    sections = build_sections(
        {
            "By day": lambda title: _build_days(title, get_sessions()),
            "By session": lambda title: _build_sessions(title, get_sessions()),
        }
    )
    note = (
        f"This covers the sessions that began in {PERIOD}. The amounts are Hermes's own, in US "
        "dollars, and most are estimates from list prices."
    )
    return ProfileView(note, sections)


def _build_days(title: str, sessions: Sequence[SessionUsage]) -> ViewSection:
    if not sessions:
        return ViewSection(title, empty=_NO_SESSIONS)
    totals: dict[str, UsageTotal] = defaultdict(UsageTotal)
    for session in sessions:
        totals[session.day].add(session.total)
    rows = [
        [ViewCell(day), *_make_usage_cells(totals[day])] for day in sorted(totals, reverse=True)
    ]
    first_day = datetime.fromtimestamp(get_period_start(), UTC).date()
    days = [(first_day + timedelta(days=number)).isoformat() for number in range(PERIOD_DAYS)]
    chart = [
        ChartBar(day, None if total.is_spend_unknown else total.spend, total.describe_spend())
        for day in days
        for total in [totals[day]]
    ]
    return ViewSection(
        title,
        ("Day", *_USAGE_COLUMNS),
        rows,
        note="Hermes keeps a total for each session, so it counts on the day that it began (UTC).",
        figures=_make_figures(sessions, today=totals[days[-1]]),
        chart=chart if any(bar.value for bar in chart) else (),
    )


def _make_figures(sessions: Sequence[SessionUsage], today: UsageTotal) -> list[Figure]:
    total = UsageTotal()
    for session in sessions:
        total.add(session.total)
    counted = describe_count(len(sessions), "session")
    if unpriced := sum("unknown" in session.total.statuses for session in sessions):
        counted += f", {unpriced:,} with calls of unknown cost"
    cached = f"{total.cached_tokens:,} of {total.input_tokens:,} input tokens"
    figures = [
        Figure("Today", today.describe_spend(), describe_count(today.calls, "model call")),
        Figure(f"Last {PERIOD_DAYS} days", total.describe_spend(), counted),
        Figure("Cache share", total.describe_cache_share(), cached),
    ]
    costliest = max(sessions, key=lambda session: session.total.spend)
    if costliest.total.spend:
        figures.append(
            Figure("Most expensive session", costliest.total.describe_spend(), costliest.name)
        )
    return figures


def _build_sessions(title: str, sessions: Sequence[SessionUsage]) -> ViewSection:
    ranked = sorted(sessions, key=lambda s: (s.total.spend, s.total.input_tokens), reverse=True)
    rows = [
        [
            ViewCell(session.name, " · ".join(filter(None, (session.source, session.model)))),
            ViewCell(time=session.started_at),
            *_make_usage_cells(session.total),
        ]
        for session in ranked[:MOST_ROWS]
    ]
    note = f"The most expensive come first. {describe_limit(len(ranked))}".strip() if rows else ""
    return ViewSection(title, ("Session", "Started", *_USAGE_COLUMNS), rows, _NO_SESSIONS, note)


def _make_usage_cells(total: UsageTotal) -> list[ViewCell]:
    spend = ViewCell(total.describe_spend())
    if not (total.calls or total.input_tokens):  # The provider reported no usage.
        return [spend, *(ViewCell("unknown") for _ in _USAGE_COLUMNS[1:])]
    return [
        spend,
        ViewCell(f"{total.calls:,}"),
        ViewCell(f"{total.input_tokens:,}"),
        ViewCell(total.describe_cache_share()),
        ViewCell(f"{total.output_tokens:,}"),
    ]
