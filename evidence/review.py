"""Judging a run by rules alone. It is a pure function of the stored evidence."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from evidence.finding import CHECKS, PRIORITIES, CheckOutcome, Finding, Review, ReviewCheck
from evidence.matches import find_matches
from evidence.picturing import best_pictured, with_best_pictures
from evidence.rules import agreement, billing, crawlers, labels, links, placeholders, structured
from evidence.rules.site import Site, named
from evidence.step import Step
from evidence.survey import Survey

RULES: tuple[Callable[[Site], Iterable[Finding]], ...] = (
    agreement.conflicting_amounts,
    billing.idle_billing_choice,
    links.broken_links,
    structured.declared_price,
    placeholders.placeholder_copy,
    crawlers.noindex,
    crawlers.canonical_mismatch,
    crawlers.barred_crawlers,
    crawlers.missing_from_source,
    structured.declared_name,
    labels.missing_title,
    labels.stock_title,
    labels.shared_title,
    labels.misleading_title,
    labels.misleading_description,
    links.empty_link_text,
    labels.missing_description,
    labels.shared_description,
    labels.missing_heading,
    labels.shared_heading,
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
