"""The verdict and reasons of a gate's run, whether it has one page or many."""

from evident.evidence.gate.records import OUTCOMES, Gate, GateVerdict
from evident.evidence.gate.site.verdict import list_site_reasons
from evident.evidence.run import Run


def get_only_gate(run: Run) -> Gate | None:
    """Returns the gate of a run that has one page in one view."""
    coverage = run.site_coverage
    is_whole_run = not run.plan.is_site_gate or (
        coverage and coverage.found == 1 and not (coverage.doubts or coverage.has_found_only_entry)
    )
    return (
        run.gates[0] if run.plan.kind == "gate" and len(run.gates) == 1 and is_whole_run else None
    )


def get_gate_verdict(run: Run) -> GateVerdict | None:
    """A gate that passed in a run that did not complete is inconclusive."""
    verdicts = {outcome: verdict for verdict, outcome in OUTCOMES.items()}
    return verdicts[run.outcome] if run.plan.kind == "gate" and run.outcome else None


def list_gate_reasons(run: Run) -> tuple[str, ...]:
    if not get_gate_verdict(run):
        return ()
    if gate := get_only_gate(run):
        return gate.reasons
    return list_site_reasons(run.gates, run.change_groups, run.site_coverage)


def list_pictured_gates(run: Run) -> list[Gate]:
    """A page is pictured unless each of its changes is pictured on another page."""
    if not run.plan.is_site_gate or get_only_gate(run):
        return list(run.gates)
    examples = {id(group.example.gate): group.example.gate for group in run.change_groups}
    return list(examples.values())
