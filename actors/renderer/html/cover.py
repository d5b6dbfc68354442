"""What a report says first."""

from collections.abc import Sequence

from evident.evidence.capture.urls import parse
from evident.evidence.findings.records import Review
from evident.evidence.gate.records import Gate
from evident.evidence.report.file_names import site_name as exported_name
from evident.evidence.report.order import NumberedFinding
from evident.evidence.report.second_opinion import turn_in_brief
from evident.evidence.report.summary import coverage, page_count, summary
from evident.evidence.run import Plan, Run
from evident.evidence.text.normalize import count

_GATE = {
    "passed": "The page passes the gate",
    "failed": "The page fails the gate",
    "inconclusive": "The gate could not judge this page",
}
_COMPARISON = {
    "passed": "The two pictures look the same",
    "failed": "The two pictures differ",
    "inconclusive": "The two pictures cannot be compared",
}
_REPLAY = {
    "passed": "The same steps held again",
    "failed": "Something that held before no longer does",
    "inconclusive": "The two runs do not settle it",
}


def site_name(run: Run) -> str:
    if run.plan.folder or run.plan.compared:
        return exported_name(run.plan)
    return parse(run.plan.url).origin.partition("//")[2]


def objective_label(plan: Plan) -> str:
    """A saved test has its finding's title, which may no longer be true."""
    if plan.kind == "check":
        return "Checks file"
    return "What had been found" if plan.test_id else "Goal"


def headline(run: Run, findings: Sequence[NumberedFinding]) -> str:
    """A model's, or else a count of what was found."""
    if run.model_review and run.model_review.headline:
        return run.model_review.headline
    if run.outcome and run.plan.compared:
        return _COMPARISON[run.outcome]
    if run.outcome:
        return _GATE[run.outcome] if run.plan.kind == "gate" else _verdict(run)
    if run.plan.kind == "turn":
        return turn_in_brief(run)
    if not page_count(run):
        return "No page could be read"
    pages = count(page_count(run), "page")
    if run.judged:
        proposed = [f for f in findings if f.finding.kind != "strength" and not f.is_dismissed]
        changes = sum(not f.is_blocked for f in proposed)
        if proposed and not changes:
            return f"{count(len(proposed), 'finding')} on {pages}, blocked by a second opinion"
        if changes:
            return f"{count(changes, 'thing')} to change on {pages}"
        return _nothing_found(run.judged, pages)
    outcomes = [assertion.outcome for step in run.steps for assertion in step.assertions]
    met = f"{outcomes.count(True)} of {count(len(outcomes), 'assertion')} met"
    return met if outcomes else f"{pages} read"


def standfirst(run: Run) -> str:
    """What a verdict's headline leaves out."""
    if run.plan.kind == "gate" and run.gates:
        return _gate_in_brief(run.gates[0], "" if run.plan.compared else " since the baseline")
    if run.judged and page_count(run) and not run.outcome:
        return "" if any(f.kind != "strength" for f in run.judged.findings) else coverage(run)
    checks = run.verification.checks if run.verification else ()
    is_unanimous = {check.outcome for check in checks} == {run.outcome}
    return summary(run).partition(". ")[2] if run.outcome and not is_unanimous else ""


def _nothing_found(review: Review, pages: str) -> str:
    if not review.unsettled:
        return f"Nothing found to change on {pages}"
    if len(review.unsettled) == len(review.checks):
        return f"Too little could be judged on {pages}"
    return f"Nothing found in what could be judged on {pages}"


def _gate_in_brief(gate: Gate, since: str) -> str:
    parts = []
    if gate.baseline_state == "compared":
        parts.append(f"{count(len(gate.difference.regions), 'region')} changed{since}.")
    if gate.audit:
        blocking = count(sum(v.blocks for v in gate.audit.violations), "accessibility violation")
        accepted = sum(v.accepted for v in gate.audit.violations)
        parts.append(f"{blocking}, besides {accepted:,} accepted." if accepted else f"{blocking}.")
    return " ".join(parts) if gate.verdict != "INCONCLUSIVE" and parts else gate.reasons[0]


def _verdict(run: Run) -> str:
    assert run.outcome
    outcomes = [check.outcome for check in run.verification.checks] if run.verification else []
    if not outcomes:
        return _REPLAY[run.outcome] if run.plan.baseline else "Nothing was checked"
    if run.outcome not in outcomes:  # a doubt about the whole run outweighs its checks
        return "The checks do not settle it"
    said = "could not be settled" if run.outcome == "inconclusive" else run.outcome
    return f"{outcomes.count(run.outcome)} of {count(len(outcomes), 'check')} {said}"
