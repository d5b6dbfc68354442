"""The status view of risky settings, and of the models and hosts that data was sent to."""

from evident.daemon.cli.output.status_views.tables import format_time, make_table, note_runs_counted
from evident.daemon.results.usage import Exposure
from evident.evidence.report.table_sheet import Sheet
from evident.evidence.text.normalize import count

_MODEL_COLUMNS = ("Model", "Route", "Server", "Site", "Calls", "Characters", "Pictures", "Purposes")


def build_sheet(result: Exposure) -> Sheet:
    risks = ((risk.level, risk.topic, risk.detail) for risk in result.posture)
    sent = (
        (m.model, m.route, m.server, m.site, m.calls, m.characters, m.pictures, m.purposes)
        for m in result.models
    )
    hosts = ((h.origin, h.requests, h.runs, format_time(h.last_at), h.why) for h in result.hosts)
    tables = (
        make_table("Posture", ("Level", "Topic", "Detail"), risks),
        make_table("Sent to models", _MODEL_COLUMNS, sent),
        make_table("Hosts contacted", ("Origin", "Requests", "Runs", "Last at", "Why"), hosts),
    )
    headline = f"{count(len(result.hosts), 'host')} contacted"
    sheet = Sheet("Exposure", headline, (result.posture[0].detail,), tables)
    return note_runs_counted(sheet, result.stored_runs, len(result.unreadable_runs))
