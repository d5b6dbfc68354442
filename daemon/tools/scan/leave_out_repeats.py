"""Gives a model a scan's lists only once: not while it runs, and not again after a report."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import UNSET
from msgspec.structs import replace

from evident.daemon.results.agent_review import FindingBrief, ReportSaved
from evident.daemon.results.run.base import StepBrief
from evident.daemon.results.run.findings import ReportedFinding
from evident.daemon.results.run.scan import ScanResult

_LISTS_COME_LATER = "Its passages, findings, steps and notes come with the result that ends it."


def leave_out_unfinished(result: ScanResult) -> ScanResult:
    """Returns a running scan's progress. The rest may change, and the last result has it all."""
    return replace(
        _leave_out_lists(result),
        detail=f"{result.detail} {_LISTS_COME_LATER}",
        findings=(),
        steps=(),
        suggestions=(),
    )


def leave_out_scan(result: ScanResult) -> ReportSaved:
    """Keeps the agent's citations, the state of the run, and each warning about its evidence."""
    own = [finding for finding in result.findings if finding.author == "host"]
    cited = {citation.step for finding in own for citation in finding.citations} or {0}
    return ReportSaved(
        run=replace(_leave_out_lists(result), steps=tuple(_select_steps(result.steps, cited))),
        findings=tuple(map(_summarize, result.findings)),
    )


def _leave_out_lists(result: ScanResult) -> ScanResult:
    return replace(
        result,
        progress=(),
        changes=UNSET,
        journeys=(),
        buyer_questions=UNSET,
        facts=UNSET,
        comparison=UNSET,
        matches=(),
        digest=(),
        unvisited=(),
        review_summary=UNSET,
        how_to_audit=UNSET,
        questions=(),
        how_to_ask=UNSET,
    )


def _select_steps(steps: Sequence[StepBrief], cited: Collection[int]) -> Iterator[StepBrief]:
    """Yields the cited steps, and the first step with each warning that those do not have."""
    shown = {warning for step in steps if step.step in cited for warning in _list_warnings(step)}
    for step in steps:
        if step.step in cited or _list_warnings(step) - shown:
            shown |= _list_warnings(step)
            yield step


def _list_warnings(step: StepBrief) -> set[object]:
    fault = step.fault.detail if step.fault else ""
    return set(filter(None, [fault, *step.degraded, step.text_truncated, step.stopped_by]))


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
