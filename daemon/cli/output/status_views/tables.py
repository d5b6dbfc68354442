"""Builds the tables and cells of the status views."""

from collections.abc import Iterable

from evident.evidence.report.table_sheet import Sheet, Table
from evident.evidence.text.normalize import count


def make_table(
    title: str, heading: tuple[str, ...], rows: Iterable[Iterable[object]], otherwise: str = "None."
) -> Table:
    return Table(title, heading, tuple(tuple(map(_format_cell, row)) for row in rows), otherwise)


def format_time(time: str | None) -> str | None:
    """Shortens an ISO time to its day, hour and minute."""
    return time and time[:16].replace("T", " ")


def note_runs_counted(sheet: Sheet, stored_runs: int, unreadable_runs: int) -> Sheet:
    """Adds a note that says how many runs the sheet covers."""
    note = f"This covers {count(stored_runs, 'stored run')}."
    if unreadable_runs:
        note += f" {unreadable_runs} more could not be read; see `evident doctor`."
    return Sheet(sheet.title, sheet.headline, (*sheet.notes, note), sheet.tables)


def _format_cell(value: object) -> str:
    if isinstance(value, tuple):
        return "; ".join(value)
    return f"{value:,}" if isinstance(value, int) else str(value or "-")
