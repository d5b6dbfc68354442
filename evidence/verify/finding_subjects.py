"""Works out what can be tested of a finding, and whether a test is about that finding."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key, short_name
from evident.evidence.findings.records import Citation, Finding
from evident.evidence.text.amounts import find_prices
from evident.evidence.text.normalize import clip, find_exact_quote
from evident.evidence.verify import json_ld_paths
from evident.evidence.verify.link_targets import build_link_label, shorten_address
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
    field: str = ""  # A JSON-LD field, or a link's label.


def list_subjects(finding: Finding, steps: Sequence[Step]) -> list[FindingSubject]:
    """Returns what can be tested of a finding. Visible passages come first, in cited order."""
    kinds = _KINDS_BY_RULE.get(finding.rule)
    cited = [s for c in finding.citations for s in _list_cited_subjects(c, steps[c.step], finding)]
    if kinds is not None and finding.author == "rule":
        cited = [subject for subject in cited if subject.kind in kinds]
    elif finding.rule == "broken_link":
        links = {(c.step, c.element) for c in finding.citations if c.link is not None}
        cited = [s for s in cited if s.kind != "text" or (s.step, s.element) not in links]
    if finding.rule == "misleading_description":  # The heading that it cites only shows the page.
        cited = [subject for subject in cited if subject.kind != "text" or find_prices(subject.was)]
    for number, step in enumerate(steps):  # A missing title or description has no quote to cite.
        if kinds and step.url in finding.pages and not step.fault:
            cited += [
                subject for subject in _list_head_subjects(number, step) if subject.kind in kinds
            ]
    distinct: dict[tuple[object, ...], FindingSubject] = {}
    for subject in sorted(cited, key=lambda subject: subject.kind != "text"):
        location = page_key(steps[subject.step].url) if subject.element is None else subject.step
        distinct.setdefault((subject.kind, location, subject.element, subject.field), subject)
    return list(distinct.values())


def judge_relevance(
    criteria: Sequence[Criterion], met: Sequence[bool], finding: Finding, steps: Sequence[Step]
) -> Relevance:
    """Decides what a test is about, from the changes that it asks for.

    `met` says which criteria the baseline already meets. The result is `page` if the test only
    rewords uncited passages of a page whose text the finding is about.
    """
    subjects = list_subjects(finding, steps)
    unmet = [criterion for criterion, is_met in zip(criteria, met, strict=True) if not is_met]
    if not unmet and any(c.source != "page" for c in finding.citations):
        # Pinning the visible price says nothing about a fault in the JSON-LD.
        subjects = [subject for subject in subjects if subject.kind != "text"]
    if any(is_about(c, s, finding, steps) for c in unmet or criteria for s in subjects):
        return "finding"
    pages = {page_key(steps[s.step].url) for s in subjects if s.kind == "text"}
    rewords = (c.kind == "text" and page_key(steps[c.step].url) in pages for c in unmet)
    return "page" if any(rewords) else "none"


def is_about(
    criterion: Criterion, subject: FindingSubject, finding: Finding, steps: Sequence[Step]
) -> bool:
    """Tells whether the criterion tests this subject of the finding."""
    criterion_step, subject_step = steps[criterion.step], steps[subject.step]
    if criterion.kind != subject.kind:
        return False
    if criterion.kind == "link":  # A broken link can be on more pages than the finding cites.
        return criterion.was == subject.was
    if page_key(criterion_step.url) != page_key(subject_step.url):
        return False
    if criterion.kind == "json_ld":  # A change to `priceCurrency` also corrects a price.
        return finding.author != "rule" or criterion.field.startswith(subject.field)
    if criterion.element is None or subject.element is None:
        return True
    one, other = criterion_step.elements[criterion.element], subject_step.elements[subject.element]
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


def _list_cited_subjects(
    citation: Citation, step: Step, finding: Finding
) -> Iterator[FindingSubject]:
    number, quote = citation.step, citation.quote
    if citation.element is not None:
        yield FindingSubject("text", number, step.elements[citation.element].text, citation.element)
    if citation.source == "head":
        in_head = [
            subject
            for subject in _list_head_subjects(number, step)
            if find_exact_quote(quote, subject.was)
        ]
        yield from [subject for subject in in_head if subject.was == quote] or in_head
    if citation.source == "json_ld":
        for field in json_ld_paths.find_cited_fields(step, quote):
            values = json_ld_paths.find_values(step, field)
            yield FindingSubject(
                "json_ld", number, ", ".join(values[0] if values else ()), field=field
            )
    for index in _find_cited_links(citation, step, finding):
        if step.links[index].visible and (label := build_link_label(step, index)):
            address = shorten_address(step.links[index].href, step.url)
            yield FindingSubject("link", number, address, link=index, field=label)


def _find_cited_links(citation: Citation, step: Step, finding: Finding) -> list[int]:
    """Returns the indexes of the cited links. A model or an agent cites a link by its text."""
    if finding.author == "rule" and finding.rule != "broken_link":
        return []
    if citation.link is not None:
        return [citation.link]
    return [
        index
        for index, link in enumerate(step.links)
        if citation.element is not None and link.element == citation.element
        if find_exact_quote(link.text, citation.quote)
        or find_exact_quote(citation.quote, link.text)
    ]


def _list_head_subjects(number: int, step: Step) -> list[FindingSubject]:
    return [
        FindingSubject("title", number, step.title),
        FindingSubject("description", number, step.head.description),
    ]
