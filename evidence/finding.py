"""What is concluded from a run's steps."""

from typing import Literal, NamedTuple

from msgspec import Struct

Check = Literal[
    "page_labels",
    "link_meaning",
    "declared_information",
    "answers_in_context",
    "information_agreement",
    "offer_clarity",
    "terms_at_decision",
    "supporting_evidence",
    "next_step",
]
CitedFrom = Literal["page", "head", "json_ld", "robots.txt", "link", "source"]
FindingKind = Literal["observed", "hypothesis", "strength"]
Priority = Literal["high", "medium", "low"]
Outcome = Literal["issue", "none_in_scope", "inconclusive", "unavailable", "inapplicable"]


class Question(NamedTuple):
    lens: str
    name: str
    text: str


CHECKS: dict[Check, Question] = {
    "page_labels": Question("Search", "Page labels", "Does each page say what it is?"),
    "link_meaning": Question("Search", "Link meaning", "Do links say where they lead?"),
    "declared_information": Question(
        "AI", "Declared information", "Is what machines are told true to the page?"
    ),
    "answers_in_context": Question("AI", "Answers in context", "Can a crawler read the answers?"),
    "information_agreement": Question(
        "AI", "Information agreement", "Do the pages agree with each other?"
    ),
    "offer_clarity": Question("Human", "Offer clarity", "Can a buyer tell what is on offer?"),
    "terms_at_decision": Question(
        "Human", "Terms at the decision", "Are the terms at hand where the buyer decides?"
    ),
    "supporting_evidence": Question("Human", "Supporting evidence", "Are the claims backed up?"),
    "next_step": Question("Human", "Next step", "Can the buyer go on from here?"),
}


class Citation(Struct, frozen=True):
    step: int
    element: int | None
    quote: str
    source: CitedFrom = "page"
    link: int | None = None  # narrows the highlight to one of the step's links


class Match(Struct, frozen=True):
    """A passage that shares the objective's words. Nobody has judged that it answers it."""

    step: int
    element: int
    quote: str
    score: float
    context: str = ""


class Finding(Struct, frozen=True, kw_only=True):
    rule: str  # empty unless a rule wrote it
    title: str
    kind: FindingKind = "observed"
    check: Check
    author: Literal["rule", "model", "host"] = "rule"
    priority: Priority
    why: str
    change: str
    acceptance: str
    citations: tuple[Citation, ...]


class CheckOutcome(Struct, frozen=True):
    check: Check
    outcome: Outcome
    detail: str
    findings: tuple[int, ...] = ()


class Review(Struct, frozen=True):
    matches: tuple[Match, ...] = ()
    findings: tuple[Finding, ...] = ()
    checks: tuple[CheckOutcome, ...] = ()


class HostReview(Struct, frozen=True):
    """The calling agent's review, with its quotes bound."""

    summary: str
    findings: tuple[Finding, ...]


def joined(by_rules: Review, by_host: HostReview) -> Review:
    """The host's findings go last, so that the index of a rule's never changes."""
    findings = (*by_rules.findings, *by_host.findings)

    def rejudged(result: CheckOutcome) -> CheckOutcome:
        issues = [
            n for n, f in enumerate(findings) if f.check == result.check and f.kind != "strength"
        ]
        return (
            CheckOutcome(result.check, "issue", findings[issues[0]].title, tuple(issues))
            if issues
            else result
        )

    return Review(by_rules.matches, findings, tuple(map(rejudged, by_rules.checks)))
