"""What can be tested of a finding, and whether a test is about it."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key, short_name
from evident.evidence.findings.records import Citation, Finding
from evident.evidence.text.amounts import prices
from evident.evidence.text.normalize import bind, clip
from evident.evidence.verify import json_ld_paths
from evident.evidence.verify.link_targets import address_name, label_of
from evident.evidence.verify.records import Criterion, CriterionKind

# These rules also cite a heading or a link's words, only to show where the flaw is. Changing those
# words fixes nothing, so only the kinds listed here test them.
_KINDS_BY_RULE: dict[str, tuple[CriterionKind, ...]] = {
    **dict.fromkeys(("missing_title", "stock_title", "shared_title"), ("title",)),
    **dict.fromkeys(("missing_description", "shared_description"), ("description",)),
    "broken_link": ("link",),
    **dict.fromkeys(("noindex", "canonical_mismatch", "missing_heading"), ()),
    "missing_from_source": (),
}
NOTHING_TO_TEST = (
    "That finding is not about a passage, title, description, JSON-LD value or link, so no test "
    "can cover it; scan again after the edit instead."
)
Relevance = Literal["finding", "page", "none"]


class FindingSubject(NamedTuple):
    """Something on a page that a finding says is wrong, or is one side of a contradiction."""

    kind: CriterionKind
    step: int
    was: str
    element: int | None = None
    link: int | None = None
    field: str = ""  # of JSON-LD, or a link's label


def subjects_of(finding: Finding, steps: Sequence[Step]) -> list[FindingSubject]:
    """Visible passages come first, in the order in which they are cited."""
    kinds = _KINDS_BY_RULE.get(finding.rule)
    cited = [s for c in finding.citations for s in _cited(c, steps[c.step], finding)]
    if kinds is not None and finding.author == "rule":
        cited = [subject for subject in cited if subject.kind in kinds]
    elif finding.rule == "broken_link":
        links = {(c.step, c.element) for c in finding.citations if c.link is not None}
        cited = [s for s in cited if s.kind != "text" or (s.step, s.element) not in links]
    if finding.rule == "misleading_description":  # a template's description cites any heading
        cited = [subject for subject in cited if subject.kind != "text" or prices(subject.was)]
    for number, step in enumerate(steps):  # a title or description that is missing has no quote
        if kinds and step.url in finding.pages and not step.fault:
            cited += [subject for subject in _labels(number, step) if subject.kind in kinds]
    distinct: dict[tuple[object, ...], FindingSubject] = {}
    for subject in sorted(cited, key=lambda subject: subject.kind != "text"):
        place = page_key(steps[subject.step].url) if subject.element is None else subject.step
        distinct.setdefault((subject.kind, place, subject.element, subject.field), subject)
    return list(distinct.values())


def relevance(
    criteria: Sequence[Criterion], met: Sequence[bool], finding: Finding, steps: Sequence[Step]
) -> Relevance:
    """What a test is about, going by the changes that it asks for.

    It is about the `page` if it rewords other passages of a page whose words the finding faults.
    """
    subjects = subjects_of(finding, steps)
    unmet = [criterion for criterion, is_met in zip(criteria, met, strict=True) if not is_met]
    if not unmet and any(c.source != "page" for c in finding.citations):
        # The visible price may stay as it is whatever the JSON-LD says.
        subjects = [subject for subject in subjects if subject.kind != "text"]
    if any(is_about(c, s, finding, steps) for c in unmet or criteria for s in subjects):
        return "finding"
    pages = {page_key(steps[s.step].url) for s in subjects if s.kind == "text"}
    rewords = (c.kind == "text" and page_key(steps[c.step].url) in pages for c in unmet)
    return "page" if any(rewords) else "none"


def is_about(
    criterion: Criterion, subject: FindingSubject, finding: Finding, steps: Sequence[Step]
) -> bool:
    ours, theirs = steps[criterion.step], steps[subject.step]
    if criterion.kind != subject.kind:
        return False
    if criterion.kind == "link":  # a broken link is on more pages than are cited
        return criterion.was == subject.was
    if page_key(ours.url) != page_key(theirs.url):
        return False
    if criterion.kind == "json_ld":  # `priceCurrency` corrects a price too
        return finding.author != "rule" or criterion.field.startswith(subject.field)
    if criterion.element is None or subject.element is None:
        return True
    one, other = ours.elements[criterion.element], theirs.elements[subject.element]
    return (one.text, one.selector) == (other.text, other.selector)


def describe_subject(subject: FindingSubject, steps: Sequence[Step]) -> str:
    page = clip(short_name(steps[subject.step].url), 80)
    was = f"“{clip(subject.was, 200)}”" if subject.was else "there is none"
    return {
        "text": f"{was}, on {page}",
        "title": f"the title of {page}: {was}",
        "description": f"the description of {page}: {was}",
        "json_ld": f"{clip(subject.field, 80)} in the JSON-LD of {page}: {was}",
        "link": f"where the link “{clip(subject.field, 60)}” on {page} leads: {was}",
    }[subject.kind]


def _cited(citation: Citation, step: Step, finding: Finding) -> Iterator[FindingSubject]:
    number, quote = citation.step, citation.quote
    if citation.element is not None:
        yield FindingSubject("text", number, step.elements[citation.element].text, citation.element)
    if citation.source == "head":
        labels = [subject for subject in _labels(number, step) if bind(quote, subject.was)]
        yield from [subject for subject in labels if subject.was == quote] or labels
    if citation.source == "json_ld":
        for field in json_ld_paths.cited_fields(step, quote):
            values = json_ld_paths.values_at(step, field)
            yield FindingSubject(
                "json_ld", number, ", ".join(values[0] if values else ()), field=field
            )
    for at in _cited_links(citation, step, finding):
        if step.links[at].visible and (label := label_of(step, at)):
            address = address_name(step.links[at].href, step.url)
            yield FindingSubject("link", number, address, link=at, field=label)


def _cited_links(citation: Citation, step: Step, finding: Finding) -> list[int]:
    """A model or an agent cites a link by quoting its words."""
    if finding.author == "rule" and finding.rule != "broken_link":
        return []
    if citation.link is not None:
        return [citation.link]
    return [
        at
        for at, link in enumerate(step.links)
        if citation.element is not None and link.element == citation.element
        if bind(link.text, citation.quote) or bind(citation.quote, link.text)
    ]


def _labels(number: int, step: Step) -> list[FindingSubject]:
    return [
        FindingSubject("title", number, step.title),
        FindingSubject("description", number, step.head.description),
    ]
