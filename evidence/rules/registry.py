"""The list of rules, and the review that they make from a run's stored evidence."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from evident.evidence.capture.scan_survey import Survey
from evident.evidence.capture.step import Step
from evident.evidence.facts.records import FactSheet
from evident.evidence.findings.highlights import move_to_pictured_step, with_best_pictures
from evident.evidence.findings.merge import restates_rule
from evident.evidence.findings.objective_matches import find_matches, list_question_matches
from evident.evidence.findings.records import (
    CHECKS,
    PRIORITIES,
    CheckOutcome,
    Finding,
    Review,
    ReviewCheck,
)
from evident.evidence.questions.records import SiteSearch
from evident.evidence.rules import (
    billing_toggle,
    buyer_questions,
    card_required,
    contradictions,
    crawler_access,
    json_ld,
    links,
    placeholder_text,
    titles,
)
from evident.evidence.rules.site_evidence import Site, join_page_names
from evident.evidence.rules.source_flaws import add_source_pages

RULES: tuple[Callable[[Site], Iterable[Finding]], ...] = (
    contradictions.check_contradictions,
    buyer_questions.check_questions,
    card_required.check_card_required,
    billing_toggle.check_billing_toggle,
    links.check_broken_links,
    json_ld.check_declared_prices,
    placeholder_text.check_placeholder_text,
    crawler_access.check_noindex,
    crawler_access.check_nosnippet,
    crawler_access.check_canonical_links,
    crawler_access.check_blocked_crawlers,
    crawler_access.check_text_in_source,
    json_ld.check_declared_names,
    titles.check_missing_titles,
    titles.check_stock_titles,
    titles.check_shared_titles,
    titles.check_misleading_titles,
    titles.check_misleading_descriptions,
    links.check_link_text,
    titles.check_missing_descriptions,
    titles.check_shared_descriptions,
    titles.check_missing_headings,
    titles.check_shared_headings,
)


class _Coverage(NamedTuple):
    looked_for: str
    is_complete: bool  # whether the check passes if the rules find none of that
    reads_frames: bool = False  # whether a frame that was not loaded could hold some of that


_COVERAGE: dict[ReviewCheck, _Coverage] = {
    "page_labels": _Coverage(
        "missing, shared or misleading titles, descriptions and headings", True
    ),
    "link_meaning": _Coverage("link text that says nothing", True),
    "declared_information": _Coverage(
        "noindex, nosnippet, canonical links to other pages, structured data that differs from "
        "the page, and rules that block crawlers",
        True,
    ),
    "answers_in_context": _Coverage("passages that are missing from the page source", True),
    "information_agreement": _Coverage(
        "one subject given two values, and savings or dates that do not add up", True, True
    ),
    "offer_clarity": _Coverage("placeholder copy", False),
    "terms_at_decision": _Coverage("a choice of billing that changes no price", False),
    "next_step": _Coverage("broken links", False),
}


def review_with_rules(
    objective: str | None,
    steps: Sequence[Step],
    survey: Survey | None,
    search: SiteSearch | None = None,
    facts: FactSheet | None = None,
) -> Review:
    """Returns the passages that match the objective, the rules' findings, and every check."""
    site = Site(steps, survey or Survey(), search, facts)
    if search and objective:
        matches = list_question_matches(search, site.outcomes)
    else:
        matches = tuple(move_to_pictured_step(m, steps) for m in find_matches(objective, steps))
    site.matches = matches
    found = _drop_repeated_conflicts(
        [f for rule in RULES for f in rule(site) if f.citations], steps
    )
    findings = tuple(
        with_best_pictures(add_source_pages(finding, facts.flaws if facts else (), steps), steps)
        for finding in sorted(found, key=lambda f: PRIORITIES.index(f.priority))
    )
    return Review(matches, findings, tuple(_judge_check(check, findings, site) for check in CHECKS))


def _drop_repeated_conflicts(findings: Sequence[Finding], steps: Sequence[Step]) -> list[Finding]:
    """Two questions, or a question and another rule, can come upon the same two passages."""
    kept: list[Finding] = []
    for finding in findings:
        is_answers = finding.rule == "conflicting_answers"
        repeats = (
            finding.why.startswith(f.title) or restates_rule(steps, f, finding) for f in kept
        )
        if not (is_answers and any(repeats)):
            kept.append(finding)
    return kept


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
    partial = [
        page
        for page in site.pages
        if not (page.is_whole if coverage.reads_frames else page.is_whole_outside_frames)
    ]
    if partial:
        return CheckOutcome(
            check, "inconclusive", f"{looked}, but saw only part of {join_page_names(partial)}."
        )
    if check == "information_agreement" and any(c.sides[1:] for c in site.contradictions):
        unshown = "Two statements differ in the source, but the browser did not show both."
        return CheckOutcome(check, "inconclusive", unshown)
    if check == "declared_information" and not site.survey.robots_read:
        return CheckOutcome(check, "inconclusive", f"{looked}, but robots.txt was not read.")
    return CheckOutcome(check, "none_in_scope", f"{looked} on the pages visited.")
