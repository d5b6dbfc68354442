"""The status view of the recorded verdicts on replies."""

from evident.daemon.cli.output.status_views.tables import format_time, make_table
from evident.daemon.results.proof import ProofOverview
from evident.evidence.proof.records import VerdictEntry
from evident.evidence.report.table_sheet import Sheet


def build_sheet(result: ProofOverview) -> Sheet:
    verdicts = ", ".join(f"{n} {verdict}" for verdict, n in result.verdicts.items())
    claims = ", ".join(f"{n} {status}" for status, n in result.claims.items())
    rows = ((format_time(e.at), e.verdict, e.mode, _describe_doubts(e)) for e in result.recent)
    recent = make_table("Recent verdicts", ("At (UTC)", "Verdict", "Mode", "In doubt"), rows)
    notes = (f"proof_mode is {result.mode}.", f"Claims: {claims or 'none'}.")
    return Sheet("Proof", f"Verdicts: {verdicts}", notes, (recent,))


def _describe_doubts(entry: VerdictEntry) -> str:
    doubted = [claim for claim in entry.claims if claim.status != "proven"]
    return entry.error or " ".join(f"[{c.status}] “{c.words}”: {c.reason}" for c in doubted[:3])
