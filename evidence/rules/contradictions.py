"""The rules for the fact sheet's contradictions. One is raised only if the browser showed it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evident.evidence.capture.urls import name_page, short_name
from evident.evidence.facts.records import Contradiction, ContradictionRule
from evident.evidence.findings.records import Citation, Finding, FindingKind, Priority
from evident.evidence.rules.site_evidence import Site, join_names
from evident.evidence.text.normalize import clip

# A mistake in one of these costs a buyer money or a booking, or a way to reach the seller.
_HIGH_PRIORITY_KINDS = (
    "price",
    "period",
    "percentage",
    "limit",
    "feature",
    "payment",
    "region",
    "phone",
    "email",
    "hours",
    "time",
)


class _Wording(NamedTuple):
    kind: FindingKind
    why: str
    change: str
    acceptance: str


_TWO_VALUES = _Wording(
    "hypothesis",
    "These passages on {pages} seem to be about the same thing. A buyer who reads both cannot tell "
    "which is right, and an AI answer may repeat either.",
    "Decide which is right and correct the other. If both are, say in each passage which plan, "
    "period or region it applies to.",
    "The two passages agree, or each names its own condition.",
)
_WORDING: dict[ContradictionRule, _Wording] = {
    "conflicting_amounts": _TWO_VALUES,
    "conflicting_facts": _TWO_VALUES,
    "wrong_saving": _Wording(
        "hypothesis",
        "A buyer who does the sum on {pages} finds that they save less than they were led to "
        "expect.",
        "Correct the price or the percentage. If the saving differs by plan, say “up to”.",
        "The stated saving is the one that the prices give.",
    ),
    "wrong_weekday": _Wording(
        "observed",
        "A buyer on {pages} cannot tell whether the weekday or the date is right.",
        "Correct the weekday or the date.",
        "The weekday is that of the date.",
    ),
    "expired_offer": _Wording(
        "observed",
        "A buyer on {pages} cannot have the offer, and may doubt that the prices are current.",
        "Remove the offer, or give its new last day.",
        "No offer on the page has a last day in the past.",
    ),
}


def check_contradictions(site: Site) -> Iterator[Finding]:
    for contradiction in site.contradictions:
        if finding := build_contradiction_finding(site, contradiction):
            yield finding


def build_contradiction_finding(site: Site, contradiction: Contradiction) -> Finding | None:
    sides, wording = contradiction.sides, _WORDING[contradiction.rule]
    citations: Sequence[Citation] = list(filter(None, map(site.cite_side, sides)))
    if len(citations) < len(sides):
        return None
    pages = join_names(name_page(side.page.url) for side in sides)
    unlinked = (side.page.url for side in sides if side.page.document and side.page.clicks is None)
    notes = (f"No link on the pages read leads to {clip(short_name(url), 80)}." for url in unlinked)
    return Finding(
        rule=contradiction.rule,
        kind=wording.kind,
        check="information_agreement",
        priority=_rate(contradiction),
        title=contradiction.title,
        why=" ".join(
            [contradiction.reason or wording.why.format(pages=pages), *dict.fromkeys(notes)]
        ),
        change=wording.change,
        acceptance=wording.acceptance,
        citations=tuple(citations),
    )


def _rate(contradiction: Contradiction) -> Priority:
    """Few buyers decide on an article or a description, so a mistake there costs less."""
    is_aside = any(s.page.kind == "article" or s.source != "page" for s in contradiction.sides)
    return "high" if contradiction.kind in _HIGH_PRIORITY_KINDS and not is_aside else "medium"
