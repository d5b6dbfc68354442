"""Judging a run by rules alone. It is a pure function of the stored evidence."""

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
from evident.evidence.rules.site_evidence import Site, named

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


class Reach(NamedTuple):
    looked_for: str
    settles: bool  # whether finding none of that answers the check's question


REACH: dict[ReviewCheck, Reach] = {
    "page_labels": Reach("missing, shared or misleading titles, descriptions and headings", True),
    "link_meaning": Reach("link text that says nothing", True),
    "declared_information": Reach(
        "noindex, canonical links to other pages, JSON-LD that differs from the page and bars on "
        "AI crawlers",
        True,
    ),
    "answers_in_context": Reach("passages that are missing from the page source", True),
    "information_agreement": Reach("one subject given two prices or quantities", True),
    "offer_clarity": Reach("placeholder copy", False),
    "terms_at_decision": Reach("a choice of billing that changes no price", False),
    "next_step": Reach("broken links", False),
}


def review(objective: str | None, steps: Sequence[Step], survey: Survey | None) -> Review:
    matches = tuple(best_pictured(match, steps) for match in find_matches(objective, steps))
    site = Site(steps, survey or Survey(), matches)
    found = (finding for rule in RULES for finding in rule(site) if finding.citations)
    findings = tuple(
        with_best_pictures(finding, steps)
        for finding in sorted(found, key=lambda f: PRIORITIES.index(f.priority))
    )
    return Review(matches, findings, tuple(_outcome(check, findings, site) for check in CHECKS))


def _outcome(check: ReviewCheck, findings: Sequence[Finding], site: Site) -> CheckOutcome:
    if found := tuple(number for number, f in enumerate(findings) if f.check == check):
        return CheckOutcome(check, "issue", findings[found[0]].title, found)
    if not (reach := REACH.get(check)):
        return CheckOutcome(check, "unavailable", "Rules cannot judge this; it takes a reader.")
    if not site.pages:
        return CheckOutcome(check, "inconclusive", "No page could be read.")
    looked = f"Rules looked for {reach.looked_for}, and found none"
    if not reach.settles:
        return CheckOutcome(check, "inconclusive", f"{looked}. The rest takes a reader.")
    if partial := [page for page in site.pages if not page.is_whole]:
        return CheckOutcome(
            check, "inconclusive", f"{looked}, but saw only part of {named(partial)}."
        )
    if check == "declared_information" and not site.survey.robots_read:
        return CheckOutcome(check, "inconclusive", f"{looked}, but robots.txt was not read.")
    return CheckOutcome(check, "none_in_scope", f"{looked} on the pages visited.")
