"""What a report says first."""

from collections.abc import Sequence

from evidence.gate.records import Gate
from evidence.pages import parse
from evidence.ranking import Ranked
from evidence.run import Run
from evidence.standing import turn_in_brief
from evidence.summary import page_count, summary
from evidence.text import count

_GATE = {
    "passed": "The page passes the gate",
    "failed": "The page fails the gate",
    "inconclusive": "The gate could not judge this page",
}
_REPLAY = {
    "passed": "The same steps held again",
    "failed": "Something that held before no longer does",
    "inconclusive": "The two runs do not settle it",
}


def site_name(run: Run) -> str:
    folder = run.plan.folder
    return folder.rpartition("/")[2] if folder else parse(run.plan.url).origin.partition("//")[2]


def headline(run: Run, findings: Sequence[Ranked]) -> str:
    """A model's, or else a count of what was found."""
    if run.model_review and run.model_review.headline:
        return run.model_review.headline
    if run.outcome:
        return _GATE[run.outcome] if run.plan.kind == "gate" else _verdict(run)
    if run.plan.kind == "turn":
        return turn_in_brief(run)
    if not page_count(run):
        return "No page could be read"
    pages = count(page_count(run), "page")
    if run.judged:
        proposed = [f for f in findings if f.finding.kind != "strength" and not f.is_set_aside]
        changes = sum(not f.is_blocked for f in proposed)
        if proposed and not changes:
            return f"{count(len(proposed), 'finding')} on {pages}, blocked by a second opinion"
        return f"{count(changes, 'thing') if changes else 'Nothing found'} to change on {pages}"
    outcomes = [assertion.outcome for step in run.steps for assertion in step.assertions]
    met = f"{outcomes.count(True)} of {count(len(outcomes), 'assertion')} met"
    return met if outcomes else f"{pages} read"


def standfirst(run: Run) -> str:
    """What a verdict's headline leaves out."""
    if run.plan.kind == "gate" and run.gates:
        return _gate_in_brief(run.gates[0])
    checks = run.verification.checks if run.verification else ()
    is_unanimous = {check.outcome for check in checks} == {run.outcome}
    return summary(run).partition(". ")[2] if run.outcome and not is_unanimous else ""


def _gate_in_brief(gate: Gate) -> str:
    violations = sum(v.blocks for v in gate.audit.violations) if gate.audit else None
    parts = []
    if gate.baseline_state == "compared":
        parts.append(f"{count(len(gate.difference.regions), 'region')} changed since the baseline.")
    if violations is not None:
        parts.append(f"{count(violations, 'new accessibility violation')}.")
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
