"""Turns a run's gates into items of its report."""

from collections.abc import Iterator, Sequence

from evident.evidence.capture.urls import parse
from evident.evidence.gate.records import OUTCOMES, Gate
from evident.evidence.gate.site.verdict import list_doubts_and_notes
from evident.evidence.gate.verdict import describe_failures
from evident.evidence.report.gate.outcome import get_only_gate
from evident.evidence.report.view import ItemLocation, ItemType, ReportItem
from evident.evidence.run import Run

_TYPE_OF_GROUP: dict[str, ItemType] = {
    "problem": "problem",
    "removed": "problem",
    "violation": "violation",
}


def list_gate_items(run: Run) -> Iterator[ReportItem]:
    if run.plan.is_site_gate and run.gates and not get_only_gate(run):
        return _list_grouped_results(run)
    return (item for gate in run.gates for item in _list_gate_results(gate, run.plan.compared))


def _list_grouped_results(run: Run) -> Iterator[ReportItem]:
    for change, example in run.change_groups:
        item_type = _TYPE_OF_GROUP.get(change.kind, "region")
        yield ReportItem(
            item_type,
            "changed" if item_type == "region" else "failed",
            change.description,
            (ItemLocation(example.gate.url, change.selector),),
            pages=tuple(parse(run.plan.url).origin + page for page in change.pages),
        )
    notes = " ".join(list_doubts_and_notes(run.gates, run.site_coverage))
    yield ReportItem("gate", run.outcome or "inconclusive", "The gate", (), notes)


def _list_gate_results(gate: Gate, compared: Sequence[str]) -> Iterator[ReportItem]:
    """Lists the verdict last, so that each region keeps the number that its picture shows."""

    def locate(*selectors: str) -> tuple[ItemLocation, ...]:
        return tuple(ItemLocation(gate.url, each) for each in selectors or ("",) if gate.url)

    def name_criteria(criteria: Sequence[str]) -> str:
        return f"WCAG {', '.join(criteria)}" if criteria else ""

    for region in gate.difference.regions:
        where = f"At {region.x}, {region.y} ({region.width} × {region.height} px)."
        yield ReportItem("region", "changed", region.description, locate(*region.elements), where)
    for problem in gate.health.problems if gate.health else ():
        status = (
            "failed" if problem.is_blocking else "accepted" if problem.accepted else "inconclusive"
        )
        yield ReportItem(
            "problem", status, problem.message, locate(problem.selector), check="Health"
        )
    for violation in gate.audit.violations if gate.audit else ():
        yield ReportItem(
            "violation",
            "failed" if violation.is_blocking else "accepted" if violation.accepted else "advisory",
            violation.rule,
            locate(violation.selector),
            violation.message,
            priority=violation.impact,
            check=name_criteria(violation.criteria),
        )
    for unverified in gate.audit.unverified if gate.audit else ():
        yield ReportItem(
            "unverified",
            "inconclusive",
            unverified.rule,
            locate(unverified.selector),
            unverified.reason,
            check=name_criteria(unverified.criteria),
        )
    title = f"{' and '.join(compared)}, compared" if compared else f"Gate “{gate.spec.name}”"
    # The gate's first reasons repeat what is listed above.
    listed = describe_failures(gate.difference, gate.audit, gate.health)
    other_reasons = [reason for reason in gate.reasons if reason not in listed]
    yield ReportItem(
        "gate", OUTCOMES[gate.verdict], title, locate(gate.spec.selector), " ".join(other_reasons)
    )
