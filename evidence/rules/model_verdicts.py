"""Brings the findings about buyers' questions into line with a model's verdicts on them."""

from collections.abc import Sequence

from msgspec.structs import replace

from evident.evidence.capture.scan_survey import Survey
from evident.evidence.capture.step import Step
from evident.evidence.findings.merge import restates_rule
from evident.evidence.findings.records import Finding, ModelReview
from evident.evidence.questions.outcomes import build_outcomes
from evident.evidence.questions.records import SiteSearch
from evident.evidence.rules.buyer_questions import build_question_finding
from evident.evidence.rules.site_evidence import Site


def apply_verdicts(
    review: ModelReview, by_rules: Sequence[Finding], search: SiteSearch, steps: Sequence[Step]
) -> ModelReview:
    """Where the model changed a status, the rule's finding goes, and a new one may replace it."""
    site, changed, added = Site(steps, Survey(), search), set(), []
    outcomes = build_outcomes(search.questions, steps, review.answers)
    for searched, outcome in zip(search.questions, outcomes, strict=True):
        if outcome.status == searched.status:
            continue
        changed.add(outcome.question)
        finding = build_question_finding(site, searched, outcome)
        if finding and finding.citations:
            said = (*review.findings, *(f for f in by_rules if not f.question))
            is_repeat = outcome.status == "conflicting" and any(
                restates_rule(steps, other, finding) for other in said
            )
            added += [finding] * (not is_repeat)
    withdrawn = {number for number, finding in enumerate(by_rules) if finding.question in changed}
    return replace(
        review,
        findings=(*review.findings, *added),
        absorbed=tuple(sorted({*review.absorbed, *withdrawn})),
    )
