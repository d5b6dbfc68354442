"""One review out of the rules', the model's and the calling agent's, with no finding said twice."""

from collections.abc import Sequence

from msgspec.structs import replace

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key
from evident.evidence.findings.highlights import best_pictured, with_best_pictures
from evident.evidence.findings.records import (
    PRIORITIES,
    CheckOutcome,
    Citation,
    Finding,
    HostReview,
    ModelReview,
    Review,
)


def merged(
    steps: Sequence[Step],
    by_rules: Review,
    by_model: ModelReview | None,
    by_host: HostReview | None,
) -> Review:
    """The host's findings go last, so that no index that was handed out ever changes."""
    modelled = by_model or ModelReview()
    findings = tuple(
        with_best_pictures(finding, steps)
        for finding in (
            *list_scan_findings(by_rules, by_model),
            *(by_host.findings if by_host else ()),
        )
    )
    judged = {result.check: result for result in (*by_rules.checks, *modelled.checks)}
    return Review(
        tuple(best_pictured(match, steps) for match in by_rules.matches),
        findings,
        tuple(_rejudged(result, findings) for result in judged.values()),
    )


def list_scan_findings(by_rules: Review, by_model: ModelReview | None) -> list[Finding]:
    """Returns the model's findings, and then the rules' findings that the model did not restate."""
    by_model = by_model or ModelReview()
    others = (f for n, f in enumerate(by_rules.findings) if n not in by_model.absorbed)
    return [*by_model.findings, *others]


def is_duplicate(steps: Sequence[Step], one: Finding, other: Finding, *, claimed: bool) -> bool:
    """The same check on the same passages. A claim that they are one needs only a shared page.

    It needs that much, or a wider finding, or a planted one, could fold a rule's out of sight.
    """
    if one.check != other.check or (one.kind == "strength") != (other.kind == "strength"):
        return False
    ours, theirs = _passages(steps, one), _passages(steps, other)
    share_a_page = {page for page, _ in ours} & {page for page, _ in theirs}
    return 2 * len(ours & theirs) > len(ours) or bool(claimed and share_a_page)


def absorbing(steps: Sequence[Step], kept: Finding, duplicate: Finding) -> Finding:
    cited = _passages(steps, kept)
    more = (c for c in duplicate.citations if _passage(steps, c) not in cited)
    return replace(
        kept,
        priority=min(kept.priority, duplicate.priority, key=PRIORITIES.index),
        rule=kept.rule or duplicate.rule,
        restates=(*kept.restates, duplicate.title),
        citations=(*kept.citations, *more),
        pages=tuple(dict.fromkeys([*kept.pages, *duplicate.pages])),
        targets=tuple(dict.fromkeys([*kept.targets, *duplicate.targets])),
    )


def _passages(steps: Sequence[Step], finding: Finding) -> set[tuple[str, str]]:
    return {_passage(steps, citation) for citation in finding.citations}


def _passage(steps: Sequence[Step], citation: Citation) -> tuple[str, str]:
    """Its page, and the whole of the text that it quotes from."""
    step, at = steps[citation.step], citation.element
    return page_key(step.url), citation.quote if at is None else step.elements[at].text


def _rejudged(result: CheckOutcome, findings: Sequence[Finding]) -> CheckOutcome:
    issues = tuple(
        n for n, f in enumerate(findings) if f.check == result.check and f.kind != "strength"
    )
    if issues and result.outcome != "issue":
        return CheckOutcome(result.check, "issue", findings[issues[0]].title, issues)
    return replace(result, findings=issues)
