"""Judging what a check expects beside visible text: a title, a description, JSON-LD and links."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evident.evidence.capture.step import Step, is_frame_gap
from evident.evidence.findings.records import Citation
from evident.evidence.rules.site_evidence import Site
from evident.evidence.text.normalize import as_read, clip
from evident.evidence.verify import json_ld_paths
from evident.evidence.verify.link_targets import (
    address_name,
    destination,
    is_address,
    links_labelled,
)
from evident.evidence.verify.records import (
    Checked,
    CriterionKind,
    FileCheck,
    Outcome,
    Undecidable,
    overall,
)


def check_declarations(check: FileCheck, number: int, site: Site) -> Iterator[Checked]:
    """A result for each such key, on that step of the run."""
    step = site.steps[number]
    if check.title:
        yield _label("title", check.title, step.title, number, step)
    if check.description:
        yield _label("description", check.description, step.head.description, number, step)
    for field, expected in check.json_ld:
        yield _json_ld(field, expected, number, step)
    for label, expected in check.links:
        yield _link(label, expected, check.within, number, site)
    for address in check.never_links_to:
        # A link that was found shows that the page has loaded.
        yield _no_link(address, number, step, is_loaded=step.is_whole or bool(check.links))


def combine(name: str, results: Sequence[Checked]) -> Checked:
    """One result for a check with several keys. It shows the first that decided the outcome."""
    outcome = overall(result.outcome for result in results)
    deciding = [result for result in results if result.outcome == outcome]
    rest = [result for result in results if result.outcome not in (outcome, "passed")]
    detail = " ".join(result.detail for result in (*deciding, *rest))
    return replace(deciding[0], name=name, detail=detail)


def _result(
    kind: CriterionKind, expected: str, outcome: Outcome, detail: str, found: Citation | None = None
) -> Checked:
    return Checked(
        name="",
        kind=kind,
        outcome=outcome,
        detail=detail,
        expected=expected,
        found=found.quote if found else "",
        after=found,
    )


def _missing(kind: CriterionKind, expected: str, detail: str, step: Step) -> Checked:
    """A script that did not load may be the one that declares it."""
    if gaps := [why for why in step.degraded if not is_frame_gap(why)]:
        return _result(kind, expected, "inconclusive", f"{detail} It may lack content: {gaps[0]}.")
    return _result(kind, expected, "failed", detail)


def _label(kind: CriterionKind, expected: str, found: str, number: int, step: Step) -> Checked:
    if not found:
        return _missing(kind, expected, f"The page has no {kind}.", step)
    outcome: Outcome = "passed" if as_read(found) == as_read(expected) else "failed"
    detail = f"The {kind} is “{clip(found, 300)}”."
    return _result(kind, expected, outcome, detail, Citation(number, None, found, "head"))


def _json_ld(field: str, expected: str, number: int, step: Step) -> Checked:
    """Every value at that field must agree, because a crawler may read any of them."""
    if any(json_ld_paths.key_of(field) in block for block in json_ld_paths.unreadable_blocks(step)):
        detail = f"A JSON-LD block that mentions “{json_ld_paths.key_of(field)}” is not valid JSON."
        return _result("json_ld", expected, "failed", detail)
    if not (values := json_ld_paths.values_at(step, field)):
        return _missing("json_ld", expected, f"The page's JSON-LD has no {field}.", step)
    wrong = [
        v for v in values if not any(json_ld_paths.is_same_value(expected, text) for text in v)
    ]
    found = ", ".join((wrong or values)[0])
    also = "also " if 0 < len(wrong) < len(values) else ""
    detail = f"The JSON-LD {also}gives {field} as “{clip(found, 300)}”."
    cited = Citation(number, None, found, "json_ld")
    return _result("json_ld", expected, "failed" if wrong else "passed", detail, cited)


def _link(label: str, expected: str, within: str, number: int, site: Site) -> Checked:
    step, results = site.steps[number], []
    try:
        links = links_labelled(step, label, within)
    except Undecidable as doubt:
        return _result("link", expected, "inconclusive", str(doubt))
    for at in links:
        href, cited = step.links[at].href, cite_address(step, number, at)
        outcome: Outcome = "failed"
        detail = f"The link “{clip(label, 60)}” points at {clip(cited.quote, 200)}."
        if is_address(expected, href, step.url):
            outcome, found_there = destination(href, step.url, site)
            detail = f"{detail} {found_there}"
        results.append(_result("link", expected, outcome, detail, cited))
    outcome = overall(result.outcome for result in results)
    return next(result for result in results if result.outcome == outcome)


def _no_link(address: str, number: int, step: Step, *, is_loaded: bool) -> Checked:
    for at, link in enumerate(step.links):
        if link.visible and is_address(address, link.href, step.url):
            detail = f"The link “{clip(link.text, 60)}” still points at {clip(address, 200)}."
            return _result("link", "", "failed", detail, cite_address(step, number, at))
    if not is_loaded:
        detail = f"Only part of the page was captured, so it may link to {clip(address, 200)}."
        return _result("link", "", "inconclusive", detail)
    return _result("link", "", "passed", f"No link points at {clip(address, 200)}.")


def cite_address(step: Step, number: int, link: int) -> Citation:
    """The link's address as the quote, with the link as what is highlighted."""
    return Citation(number, None, address_name(step.links[link].href, step.url), "link", link)
