"""A run's conclusion in a sentence or two, decided once for each kind of run."""

from collections import Counter
from typing import NamedTuple

from evident.evidence.capture.assertions import OUTCOME_IN_WORDS
from evident.evidence.capture.urls import page_key, short_name
from evident.evidence.findings.records import Review
from evident.evidence.gate.records import Gate
from evident.evidence.gate.site.verdict import count_verdicts, describe_verdicts
from evident.evidence.history.records import ProgressStatus
from evident.evidence.report.gate.outcome import get_gate_verdict, get_only_gate
from evident.evidence.report.order import number_findings
from evident.evidence.report.rows.questions import count_statuses
from evident.evidence.report.rows.visibility import describe_visibility, write_visibility_headline
from evident.evidence.report.second_opinion import describe_turn_opinion, find_blocked
from evident.evidence.run import Run
from evident.evidence.snapshot.coverage import describe_reading
from evident.evidence.text.normalize import clip, count
from evident.evidence.verify.records import Outcome

_ALWAYS_COUNTED: tuple[ProgressStatus, ...] = ("new", "fixed", "still_open")
_GATE_HEADLINES = {
    "passed": "The page passes the gate",
    "failed": "The page fails the gate",
    "inconclusive": "The gate could not judge this page",
}
_DIFF_HEADLINES = {
    "passed": "The two pictures look the same",
    "failed": "The two pictures differ",
    "inconclusive": "The two pictures cannot be compared",
}
_REPLAY_HEADLINES = {
    "passed": "The same steps pass again",
    "failed": "A check that passed before now fails",
    "inconclusive": "The comparison of the two runs is inconclusive",
}


class Conclusion(NamedTuple):
    headline: str
    summary: str  # replaces the headline and the lead where there is room for only one line
    lead: str = ""  # adds to the headline
    result_summary: str = ""  # for JSON results and the index, if that differs from `summary`


def summary(run: Run) -> str:
    """Returns the `summary` that JSON results and the run index hold."""
    conclusion = conclude_run(run)
    return conclusion.result_summary or conclusion.summary


def conclude_run(run: Run) -> Conclusion:
    if run.plan.kind == "gate" and run.gates:
        return (
            _conclude_gate(run, gate) if (gate := get_only_gate(run)) else _conclude_site_gate(run)
        )
    if run.plan.kind == "turn":
        return Conclusion(headline := describe_turn_opinion(run), f"{headline}.")
    if run.plan.kind == "visibility":
        headline = write_visibility_headline(run.visibility)
        lead = describe_visibility(run.visibility) if run.visibility else ""
        return Conclusion(headline, _join(f"{headline}.", lead), lead)
    if run.outcome:
        return _conclude_verification(run, run.outcome)
    if not page_count(run):
        return Conclusion("No page could be read", "No page could be read.")
    review = run.merged_review
    return _conclude_review(run, review) if review else _conclude_capture(run)


def page_count(run: Run) -> int:
    """Counts the distinct pages that were read without a fault."""
    return len({page_key(step.url) for step in run.steps if not step.fault})


def describe_coverage(review: Review) -> str:
    """Says how few checks were settled, so that finding nothing is not mistaken for a pass."""
    if not review.unsettled:
        return ""
    if not (settled := len(review.checks) - len(review.unsettled)):
        return "None of the nine checks could be settled, so this is not a pass."
    return f"Only {settled} of the nine checks could be settled."


def _conclude_gate(run: Run, gate: Gate) -> Conclusion:
    is_diff, counts = bool(run.plan.compared), []
    if gate.baseline_state == "compared":
        since = "" if is_diff else f" since the {'base' if run.plan.against else 'baseline'}"
        counts.append(f"{count(len(gate.difference.regions), 'region')} changed{since}.")
    if gate.health and gate.health.blocking:
        counts.insert(0, f"{count(len(gate.health.blocking), 'new problem')} on the page.")
    if gate.audit:
        blocking = count(len(gate.audit.blocking), "accessibility violation")
        accepted = sum(v.accepted for v in gate.audit.violations)
        counts.append(f"{blocking}, besides {accepted:,} accepted." if accepted else f"{blocking}.")
    headline = (_DIFF_HEADLINES if is_diff else _GATE_HEADLINES)[run.outcome or "inconclusive"]
    lead = " ".join(counts) if counts and gate.verdict != "INCONCLUSIVE" else gate.reasons[0]
    result_summary = f"{gate.verdict}. {clip(gate.reasons[0], 300)}"
    return Conclusion(headline, f"{headline}. {lead}", lead, result_summary)


def _conclude_site_gate(run: Run) -> Conclusion:
    verdicts, counts = count_verdicts(run.gates), describe_verdicts(run.gates)
    pages, verdict = count(verdicts.total(), "page"), get_gate_verdict(run) or "INCONCLUSIVE"
    headline = {
        "PASS": f"The gate passes on {pages}",
        "FAIL": f"The gate fails on {verdicts['FAIL']} of {pages}",
        "INCONCLUSIVE": "The gate could not judge all of the site",
    }[verdict]
    lead = clip(run.change_groups[0].change.description, 300) if run.change_groups else counts
    return Conclusion(
        headline, f"{headline}. {lead}", lead, _join(f"{verdict}.", *dict.fromkeys([counts, lead]))
    )


def _conclude_verification(run: Run, outcome: Outcome) -> Conclusion:
    outcomes = [check.outcome for check in run.verification.checks] if run.verification else []
    if not outcomes:
        headline = _REPLAY_HEADLINES[outcome] if run.plan.baseline else "Nothing was checked"
    elif outcome not in outcomes:  # A doubt about the whole run outweighs its checks.
        headline = "The checks are inconclusive"
    else:
        verb = "could not be settled" if outcome == "inconclusive" else outcome
        headline = f"{outcomes.count(outcome)} of {count(len(outcomes), 'check')} {verb}"
    counts = _join(_count_results(run), _count_progress(run))
    lead = "" if set(outcomes) == {outcome} else counts
    return Conclusion(headline, f"{outcome.capitalize()}. {counts}", lead)


def _conclude_review(run: Run, review: Review) -> Conclusion:
    findings = count(len(review.findings), "finding") if review.findings else "no findings"
    if blocked_findings := find_blocked(run):
        findings += f", {len(blocked_findings)} of them blocked by a second opinion"
    coverage, best_match = describe_coverage(review), ""
    questions = count_statuses(run.buyer_questions)
    sentences = [
        f"{_count_reading(run)}; {findings}.",
        questions and f"Buyers' questions: {questions}.",
        "" if review.findings else coverage,
        _count_progress(run),
    ]
    if review.matches:
        best = review.matches[0]
        page = clip(short_name(run.steps[best.step].url), 80)
        best_match = f"Best match, on {page}: “{clip(best.quote, 240)}”"
    elif run.plan.objective and not run.search:
        sentences.append("No passage matches the objective.")
    return Conclusion(
        headline=(run.model_review and run.model_review.headline) or _write_headline(run, review),
        summary=_join(*sentences),
        lead="" if any(finding.kind != "strength" for finding in review.findings) else coverage,
        result_summary=_join(*sentences, best_match),
    )


def _conclude_capture(run: Run) -> Conclusion:
    outcomes = [assertion.outcome for step in run.steps for assertion in step.assertions]
    if not outcomes:
        return Conclusion(f"{count(page_count(run), 'page')} read", f"{_count_reading(run)}.")
    counts = (
        f"{outcomes.count(o)} {word}" for o, word in OUTCOME_IN_WORDS.items() if o in outcomes
    )
    return Conclusion(
        f"{outcomes.count(True)} of {count(len(outcomes), 'assertion')} met",
        f"{_count_reading(run)}. Assertions: {', '.join(counts)}.",
    )


def _write_headline(run: Run, review: Review) -> str:
    """Leads with the questions, unless they were only searched for by keyword."""
    outcomes, changes = run.buyer_questions, _count_changes(run, review)
    if len(outcomes) < 2 or all(outcome.judged_by == "keywords" for outcome in outcomes):
        return changes
    answered = sum(outcome.status == "answered" for outcome in outcomes)
    return f"{answered} of {len(outcomes)} questions clearly answered. {changes}"


def _count_changes(run: Run, review: Review) -> str:
    pages = count(run.search.coverage.read if run.search else page_count(run), "page")
    issues = [
        f for f in number_findings(run) if f.finding.kind != "strength" and not f.is_dismissed
    ]
    progress = run.history.progress if run.history else ()
    earlier = sum(entry.status in ("changed", "not_rechecked") for entry in progress)
    if changes := earlier + sum(not issue.is_blocked for issue in issues):
        return f"{count(changes, 'thing')} to change" + f" on {pages}" * (not run.search)
    if issues:
        return f"{count(len(issues), 'finding')} on {pages}, blocked by a second opinion"
    if not review.unsettled:
        return f"Nothing found to change on {pages}"
    if len(review.unsettled) == len(review.checks):
        return f"Too little could be judged on {pages}"
    return f"Nothing found on {pages} by the checks that could run"


def _count_reading(run: Run) -> str:
    if run.search and (coverage := run.search.coverage).read:
        return f"Read {describe_reading(coverage)}, and rendered {coverage.rendered:,}"
    return f"Read {count(page_count(run), 'page')} in {count(len(run.steps), 'step')}"


def _count_results(run: Run) -> str:
    if not (verification := run.verification):
        return "Nothing was checked."
    noun, results = "check", Counter[str](check.outcome for check in verification.checks)
    if not results:
        noun = "assertion"
        results.update(each.result.replace("_", " ") for each in verification.assertions)
    counts = ", ".join(f"{number} {result}" for result, number in results.items())
    if created := sum(check.baseline_state == "created" for check in verification.checks):
        counts += f". {count(created, 'check')} only created a baseline, and compared no picture"
    return f"{count(results.total(), noun)}: {counts}." if results else "The plan asserts nothing."


def _count_progress(run: Run) -> str:
    if not (run.history and run.history.earlier_run):
        return ""
    statuses = Counter(entry.status for entry in run.history.progress)
    counts = [f"{statuses[status]} {status.replace('_', ' ')}" for status in _ALWAYS_COUNTED]
    if statuses["not_rechecked"]:
        counts.append(f"{statuses['not_rechecked']} not rechecked")
    if changed := statuses["changed"]:
        counts.append(f"{changed} changed and {'needs' if changed == 1 else 'need'} review")
    return f"Findings since the last review: {', '.join(counts)}."


def _join(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
