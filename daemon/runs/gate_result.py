"""Fills in the result of a gate, or of a comparison of two pictures."""

from msgspec import UNSET
from msgspec.structs import replace

from evident.daemon.results.run.gate import DiffResult, GateResult, PageResult
from evident.evidence.gate.records import Gate
from evident.evidence.gate.site.group_changes import get_view, sort_gates
from evident.evidence.gate.site.verdict import list_pages_that_were
from evident.evidence.report.gate.outcome import get_gate_verdict, get_only_gate, list_gate_reasons
from evident.evidence.run import Run


def add_verdict(result: GateResult | DiffResult, run: Run) -> GateResult | DiffResult:
    if result.state == "running" or not run.outcome:
        return result
    result = replace(
        result, outcome=run.outcome, verdict=get_gate_verdict(run), reasons=list_gate_reasons(run)
    )
    if gate := get_only_gate(run):
        result = replace(
            result,
            baseline=UNSET if run.plan.against else gate.spec.name,
            baseline_state=gate.baseline_state or UNSET,
            regions=gate.difference.regions,
            unstable=gate.capture.varying_boxes,
        )
    if isinstance(result, DiffResult):
        return result
    result = _add_checks(result, gate) if gate else result
    return _add_pages(result, run) if run.plan.is_site_gate else result


def _add_checks(result: GateResult, gate: Gate) -> GateResult:
    result = replace(result, approve_command=gate.approve_command or UNSET)
    if audit := gate.audit:
        result = replace(
            result, score=audit.score, violations=audit.violations, unverified=audit.unverified
        )
    if health := gate.health:
        result = replace(
            result,
            problems=health.problems,
            console_errors=health.console_errors,
            weight=gate.weight or UNSET,
            weight_before=gate.weight_before or UNSET,
        )
    return result


def _add_pages(result: GateResult, run: Run) -> GateResult:
    coverage, passed_last = (
        run.site_coverage,
        sorted(sort_gates(run.gates), key=lambda g: g.verdict),
    )
    return replace(
        result,
        approve_command=(coverage and coverage.approve_command) or UNSET,
        changes=tuple(group.change for group in run.change_groups),
        added=list_pages_that_were("added", run.gates),
        removed=list_pages_that_were("removed", run.gates),
        samples=coverage.samples if coverage else (),
        skipped=coverage.skipped if coverage else (),
        pages=tuple(
            _describe_page(gate, has_baseline=not run.plan.against) for gate in passed_last
        ),
    )


def _describe_page(gate: Gate, *, has_baseline: bool) -> PageResult:
    view = get_view(gate)
    return PageResult(
        page=view.page,
        viewport=view.viewport.label,
        color_scheme=view.color_scheme,
        verdict=gate.verdict,
        reasons=gate.reasons,
        baseline=gate.spec.name if has_baseline else None,
        baseline_state=gate.baseline_state if has_baseline else None,
    )
