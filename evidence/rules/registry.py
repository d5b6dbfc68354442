"""The list of rules, and the review that they make from a run's stored evidence."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from evident.evidence.capture.scan_survey import Survey
from evident.evidence.capture.step import Step
from evident.evidence.findings.highlights import best_pictured, with_best_pictures
from evident.evidence.findings.matches import find_matches
from evident.evidence.findings.records import (
    CHECKS,
    PRIORITIES,
    CheckOutcome,
    Finding,
    Review,
    ReviewCheck,
)
from evident.evidence.rules import (
    billing_toggle,
    conflicting_amounts,
    crawler_access,
    json_ld,
    links,
    placeholder_text,
    titles,
)
from evident.evidence.rules.site_evidence import Site, join_page_names

RULES: tuple[Callable[[Site], Iterable[Finding]], ...] = (
    conflicting_amounts.conflicting_amounts,
    billing_toggle.idle_billing_choice,
    links.broken_links,
    json_ld.declared_price,
    placeholder_text.placeholder_copy,
    crawler_access.noindex,
    crawler_access.canonical_mismatch,
    crawler_access.barred_crawlers,
    crawler_access.missing_from_source,
    json_ld.declared_name,
    titles.missing_title,
    titles.stock_title,
    titles.shared_title,
    titles.misleading_title,
    titles.misleading_description,
    links.empty_link_text,
    titles.missing_description,
    titles.shared_description,
    titles.missing_heading,
    titles.shared_heading,
)


class _Coverage(NamedTuple):
    looked_for: str
    is_complete: bool  # whether the check passes if the rules find none of that


_COVERAGE: dict[ReviewCheck, _Coverage] = {
    "page_labels": _Coverage(
        "missing, shared or misleading titles, descriptions and headings", True
    ),
    "link_meaning": _Coverage("link text that says nothing", True),
    "declared_information": _Coverage(
        "noindex, canonical links to other pages, JSON-LD that differs from the page and bars on "
        "AI crawlers",
        True,
    ),
    "answers_in_context": _Coverage("passages that are missing from the page source", True),
    "information_agreement": _Coverage("one subject given two prices or quantities", True),
    "offer_clarity": _Coverage("placeholder copy", False),
    "terms_at_decision": _Coverage("a choice of billing that changes no price", False),
    "next_step": _Coverage("broken links", False),
}


def review(objective: str | None, steps: Sequence[Step], survey: Survey | None) -> Review:
    """Returns the passages that match the objective, the rules' findings, and every check."""
    matches = tuple(best_pictured(match, steps) for match in find_matches(objective, steps))
    site = Site(steps, survey or Survey(), matches)
    found = (finding for rule in RULES for finding in rule(site) if finding.citations)
    findings = tuple(
        with_best_pictures(finding, steps)
        for finding in sorted(found, key=lambda f: PRIORITIES.index(f.priority))
    )
    return Review(matches, findings, tuple(_judge_check(check, findings, site) for check in CHECKS))


def _judge_check(check: ReviewCheck, findings: Sequence[Finding], site: Site) -> CheckOutcome:
    if found := tuple(number for number, f in enumerate(findings) if f.check == check):
        return CheckOutcome(check, "issue", findings[found[0]].title, found)
    if not (coverage := _COVERAGE.get(check)):
        return CheckOutcome(check, "unavailable", "Not checked: this needs a model or an agent.")
    if not site.pages:
        return CheckOutcome(check, "inconclusive", "No page could be read.")
    looked = f"Rules looked for {coverage.looked_for}, and found none"
    if not coverage.is_complete:
        return CheckOutcome(check, "inconclusive", f"{looked}. The rest needs a model or an agent.")
    if partial := [page for page in site.pages if not page.is_whole]:
        return CheckOutcome(
            check, "inconclusive", f"{looked}, but saw only part of {join_page_names(partial)}."
        )
    if check == "declared_information" and not site.survey.robots_read:
        return CheckOutcome(check, "inconclusive", f"{looked}, but robots.txt was not read.")
    return CheckOutcome(check, "none_in_scope", f"{looked} on the pages visited.")
