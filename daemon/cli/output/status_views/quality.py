"""The status view of saved tests, the user's feedback on findings, and models' mistakes."""

from evident.daemon.cli.output.status_views.tables import format_time, make_table, note_runs_counted
from evident.daemon.results.usage import Quality
from evident.evidence.report.table_sheet import Sheet
from evident.evidence.usage.records import Reliability

_COUNT_COLUMNS = ("Replies", "Format failures", "Malformed pieces", "Findings", "Unbound quotes")


def build_sheet(result: Quality) -> Sheet:
    tests = ((t.last_outcome, format_time(t.at), t.test_id, t.site, t.title) for t in result.tests)
    days = ((day.day, day.accepted, day.rejected) for day in result.findings_by_day)
    by_model = ((reliability.model, *_list_counts(reliability)) for reliability in result.by_model)
    by_day = (
        (reliability.day, reliability.model, *_list_counts(reliability))
        for reliability in result.by_day
    )
    tables = (
        make_table("Saved tests", ("Last outcome", "At", "Test id", "Site", "Title"), tests),
        make_table("Findings", ("Day", "Accepted", "Rejected"), days),
        make_table("By model", ("Model", *_COUNT_COLUMNS), by_model),
        make_table("By day", ("Day", "Model", *_COUNT_COLUMNS), by_day),
    )
    outcomes = ", ".join(
        f"{n} {outcome.replace('_', ' ')}" for outcome, n in result.tests_by_outcome.items() if n
    )
    feedback = (
        f"Your feedback on findings: {result.findings_accepted} accepted and "
        f"{result.findings_rejected} rejected."
    )
    sheet = Sheet("Quality", f"Saved tests: {outcomes or 'none'}", (feedback,), tables)
    return note_runs_counted(sheet, result.stored_runs, len(result.unreadable_runs))


def _list_counts(reliability: Reliability) -> tuple[int, ...]:
    mistakes = reliability.format_failures, reliability.malformed_pieces
    return reliability.replies, *mistakes, reliability.findings, reliability.unbound_quotes
