"""Checking whether a later run has the corrected state that a finding's rule requires."""

from collections.abc import Callable, Iterator
from functools import partial

from evident.evidence.capture.urls import page_key
from evident.evidence.findings.records import Finding
from evident.evidence.fixes import content_rule_proofs, head_rule_proofs
from evident.evidence.fixes.head_rule_proofs import (
    description,
    distinct_labels,
    main_heading,
    own_label,
    title,
)
from evident.evidence.fixes.locate_finding import Recheck, is_replaced
from evident.evidence.run import Run

# A rule that is not listed here never proves a fix.
PROOFS: dict[str, Callable[[Finding, Recheck], Iterator[str]]] = {
    "conflicting_amounts": content_rule_proofs.conflicting_amounts,
    "idle_billing_choice": content_rule_proofs.idle_billing_choice,
    "broken_link": content_rule_proofs.broken_link,
    "empty_link_text": content_rule_proofs.empty_link_text,
    "placeholder_copy": content_rule_proofs.placeholder_copy,
    "missing_from_source": content_rule_proofs.missing_from_source,
    "declared_price": head_rule_proofs.declared_price,
    "declared_name": head_rule_proofs.declared_name,
    "noindex": head_rule_proofs.noindex,
    "canonical_mismatch": head_rule_proofs.canonical_mismatch,
    "barred_crawlers": head_rule_proofs.barred_crawlers,
    "missing_title": partial(own_label, title),
    "stock_title": partial(own_label, title),
    "shared_title": partial(distinct_labels, title),
    "misleading_title": head_rule_proofs.misleading_title,
    "missing_description": partial(own_label, description),
    "shared_description": partial(distinct_labels, description),
    "misleading_description": head_rule_proofs.misleading_description,
    "missing_heading": head_rule_proofs.missing_heading,
    "shared_heading": partial(distinct_labels, main_heading),
}
_NO_RULE = "No rule or saved test shows that the new words fix it."


def explain_missing_proof(finding: Finding, earlier: Run, recheck: Recheck) -> str:
    """Returns why the rules do not prove the fix, or an empty string if they do."""
    parts = _find_rule_findings(finding, earlier)
    if not (parts and all(part.rule in PROOFS for part in parts)):
        return _NO_RULE
    for part in parts:
        for was, now in recheck.pages(part):
            if is_replaced(was.step, now.step, part):
                return f"Nothing else of {now.name} is left, so it may be a different page."
        if doubt := next(PROOFS[part.rule](part, recheck), ""):
            return doubt[0].upper() + doubt[1:] if doubt.startswith("the home") else doubt
    proven = {passage for part in parts for passage in _passages(part, earlier)}
    if finding.author != "rule" and _passages(finding, earlier) - proven:
        return "What the rule found is fixed, but the finding also cites other passages."
    return ""


def _find_rule_findings(finding: Finding, earlier: Run) -> list[Finding]:
    """Returns the rules' findings that this one is or restates. Each needs its own proof."""
    if finding.author == "rule":
        return [finding]
    found = earlier.review.findings if earlier.review else ()
    return [each for each in found if each.title in finding.restates]


def _passages(finding: Finding, run: Run) -> set[tuple[str, str]]:
    return {
        (page_key(step.url), c.source if c.element is None else step.elements[c.element].text)
        for c in finding.citations
        for step in [run.steps[c.step]]
    }
