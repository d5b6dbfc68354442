"""The status view of the self-test, which `evident doctor` shows too."""

from evident.daemon.cli.output.status_views.tables import make_table
from evident.daemon.results.doctor import Diagnosis, DiagnosisAfterRebuild, Rebuilt
from evident.evidence.report.table_sheet import Sheet
from evident.evidence.text.normalize import count


def build_sheet(result: Diagnosis) -> Sheet:
    rows = (("ok" if check.ok else "FAILED", check.name, check.detail) for check in result.checks)
    failed = sum(not check.ok for check in result.checks)
    headline = f"{count(failed, 'check')} failed" if failed else "Evident can run on this machine"
    notes = _describe_rebuild(result.rebuilt) if isinstance(result, DiagnosisAfterRebuild) else ()
    table = make_table("Checks", ("Result", "Check", "Detail"), rows)
    return Sheet("Doctor", headline, notes, (table,))


def _describe_rebuild(rebuilt: Rebuilt) -> tuple[str, ...]:
    return (
        f"The index was rebuilt from {count(rebuilt.runs, 'run')}: {rebuilt.added:,} added, "
        f"{rebuilt.dropped:,} dropped for having no folder.",
        *rebuilt.notes,
    )
