"""Leaves out of `evident_report`'s result what a model has already read in the scan's result."""

from msgspec import UNSET
from msgspec.structs import replace

from evident.daemon.results.agent_review import FindingBrief, ReportSaved
from evident.daemon.results.run.base import StepBrief
from evident.daemon.results.run.findings import ReportedFinding
from evident.daemon.results.run.scan import ScanResult


def leave_out_scan(result: ScanResult) -> ReportSaved:
    """Keeps the agent's citations, the state of the run, and every warning about its evidence."""
    own = [finding for finding in result.findings if finding.author == "host"]
    cited = {citation.step for finding in own for citation in finding.citations} or {0}
    return ReportSaved(
        run=replace(
            result,
            progress=(),
            changes=UNSET,
            journeys=(),
            buyer_questions=UNSET,
            facts=UNSET,
            comparison=UNSET,
            matches=(),
            steps=tuple(step for step in result.steps if step.step in cited or _has_warning(step)),
            digest=(),
            unvisited=(),
            how_to_audit=UNSET,
            how_to_ask=UNSET,
        ),
        findings=tuple(map(_summarize, result.findings)),
    )


def _has_warning(step: StepBrief) -> bool:
    return bool(step.fault or step.degraded or step.text_truncated or step.stopped_by)


def _summarize(finding: ReportedFinding) -> FindingBrief:
    return FindingBrief(
        finding.id,
        finding.number,
        finding.title,
        finding.kind,
        finding.author,
        finding.citations if finding.author == "host" else UNSET,
        finding.second_opinion,
        finding.objections,
    )
