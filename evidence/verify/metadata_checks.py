"""Judges what a check expects of a page's title, description, JSON-LD and links."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evident.evidence.capture.step import Step
from evident.evidence.findings.records import Citation
from evident.evidence.rules.site_evidence import Site
from evident.evidence.text.normalize import as_read, clip
from evident.evidence.verify import json_ld_paths
from evident.evidence.verify.link_targets import (
    find_links,
    is_expected_address,
    judge_destination,
    shorten_address,
)
from evident.evidence.verify.records import (
    CheckVerdict,
    CriterionKind,
    FileCheck,
    Outcome,
    Undecidable,
    combine_outcomes,
)


def judge_declarations(check: FileCheck, number: int, site: Site) -> Iterator[CheckVerdict]:
    """Yields a verdict for each of the check's keys that is not about text, on step `number`."""
    step = site.steps[number]
    if check.title:
        yield _judge_head_text("title", check.title, step.title, number, step)
    if check.description:
        yield _judge_head_text(
            "description", check.description, step.head.description, number, step
        )
    for field, expected in check.json_ld:
        yield _judge_json_ld(field, expected, number, step)
    for label, expected in check.links:
        yield _judge_link(label, expected, check.within, number, site)
    for address in check.never_links_to:
        # If the check also expects a link, finding that link shows that the page has loaded.
        yield _judge_forbidden_link(
            address, number, step, is_loaded=step.is_whole or bool(check.links)
        )


def combine_verdicts(name: str, verdicts: Sequence[CheckVerdict]) -> CheckVerdict:
    """Merges the verdicts of a check's keys. The first one with the worst outcome is cited."""
    outcome = combine_outcomes(verdict.outcome for verdict in verdicts)
    deciding = [verdict for verdict in verdicts if verdict.outcome == outcome]
    rest = [verdict for verdict in verdicts if verdict.outcome not in (outcome, "passed")]
    detail = " ".join(verdict.detail for verdict in (*deciding, *rest))
    return replace(deciding[0], name=name, detail=detail)


def _build_verdict(
    kind: CriterionKind, expected: str, outcome: Outcome, detail: str, found: Citation | None = None
) -> CheckVerdict:
    return CheckVerdict(
        name="",
        kind=kind,
        outcome=outcome,
        detail=detail,
        expected=expected,
        found=found.quote if found else "",
        after=found,
    )


def _judge_missing(kind: CriterionKind, expected: str, detail: str, step: Step) -> CheckVerdict:
    """Fails a missing value, unless a script that did not load may be the one that adds it."""
    if gaps := step.degraded_outside_frames:
        return _build_verdict(
            kind, expected, "inconclusive", f"{detail} It may lack content: {gaps[0]}."
        )
    return _build_verdict(kind, expected, "failed", detail)


def _judge_head_text(
    kind: CriterionKind, expected: str, found: str, number: int, step: Step
) -> CheckVerdict:
    if not found:
        return _judge_missing(kind, expected, f"The page has no {kind}.", step)
    outcome: Outcome = "passed" if as_read(found) == as_read(expected) else "failed"
    detail = f"The {kind} is “{clip(found, 300)}”."
    return _build_verdict(kind, expected, outcome, detail, Citation(number, None, found, "head"))


def _judge_json_ld(field: str, expected: str, number: int, step: Step) -> CheckVerdict:
    """Requires that every value at the field agrees, because a crawler may read any of them."""
    key = json_ld_paths.get_last_key(field)
    if any(key in block for block in json_ld_paths.list_invalid_blocks(step)):
        detail = f"A JSON-LD block that mentions “{key}” is not valid JSON."
        return _build_verdict("json_ld", expected, "failed", detail)
    if not (values := json_ld_paths.find_values(step, field)):
        return _judge_missing("json_ld", expected, f"The page's JSON-LD has no {field}.", step)
    wrong = [
        value
        for value in values
        if not any(json_ld_paths.is_same_value(expected, text) for text in value)
    ]
    found = ", ".join((wrong or values)[0])
    also = "also " if 0 < len(wrong) < len(values) else ""
    detail = f"The JSON-LD {also}gives {field} as “{clip(found, 300)}”."
    cited = Citation(number, None, found, "json_ld")
    return _build_verdict("json_ld", expected, "failed" if wrong else "passed", detail, cited)


def _judge_link(label: str, expected: str, within: str, number: int, site: Site) -> CheckVerdict:
    step, verdicts = site.steps[number], []
    try:
        links = find_links(step, label, within)
    except Undecidable as reason:
        return _build_verdict("link", expected, "inconclusive", str(reason))
    for index in links:
        href, cited = step.links[index].href, cite_address(step, number, index)
        outcome: Outcome = "failed"
        detail = f"The link “{clip(label, 60)}” points at {clip(cited.quote, 200)}."
        if is_expected_address(expected, href, step.url):
            outcome, destination = judge_destination(href, step.url, site)
            detail = f"{detail} {destination}"
        verdicts.append(_build_verdict("link", expected, outcome, detail, cited))
    outcome = combine_outcomes(verdict.outcome for verdict in verdicts)
    return next(verdict for verdict in verdicts if verdict.outcome == outcome)


def _judge_forbidden_link(
    address: str, number: int, step: Step, *, is_loaded: bool
) -> CheckVerdict:
    for index, link in enumerate(step.links):
        if link.visible and is_expected_address(address, link.href, step.url):
            detail = f"The link “{clip(link.text, 60)}” still points at {clip(address, 200)}."
            return _build_verdict("link", "", "failed", detail, cite_address(step, number, index))
    if not is_loaded:
        detail = f"Only part of the page was captured, so it may link to {clip(address, 200)}."
        return _build_verdict("link", "", "inconclusive", detail)
    return _build_verdict("link", "", "passed", f"No link points at {clip(address, 200)}.")


def cite_address(step: Step, number: int, link: int) -> Citation:
    """Returns a citation that quotes the link's address and highlights the link."""
    return Citation(number, None, shorten_address(step.links[link].href, step.url), "link", link)
