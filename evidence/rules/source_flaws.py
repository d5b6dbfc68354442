"""Runs the rules over the sources of the pages that were read and not rendered.

A source may hold text that no visitor sees, so nothing is reported from it alone. It says which
pages to render, and how far a finding reaches.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.capture.scan_survey import Survey
from evident.evidence.capture.step import Element, Landmark, Link, Step
from evident.evidence.capture.urls import name_page, page_key
from evident.evidence.facts.records import SourceFlaw
from evident.evidence.findings.records import PRIORITIES, Finding
from evident.evidence.rules import (
    card_required,
    crawler_access,
    json_ld,
    links,
    placeholder_text,
    titles,
)
from evident.evidence.rules.site_evidence import Site, join_names
from evident.evidence.snapshot.records import PageWithContent, Zone
from evident.evidence.text.normalize import count

_MOST_OF_A_RULE = 3  # flaws for which pages are rendered
_LANDMARKS: dict[Zone, Landmark] = {"menu": "navigation", "footer": "footer"}
_SOURCE_RULES: tuple[Callable[[Site], Iterable[Finding]], ...] = (
    links.check_broken_links,
    json_ld.check_declared_prices,
    placeholder_text.check_placeholder_text,
    crawler_access.check_noindex,
    crawler_access.check_nosnippet,
    crawler_access.check_canonical_links,
    crawler_access.check_blocked_crawlers,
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


class FoundFlaws(NamedTuple):
    flaws: list[SourceFlaw]  # with the most urgent first
    quotes: dict[str, list[str]]  # what the rules cite on each page, by its key


def find_source_flaws(
    steps: Sequence[Step], sources: Sequence[PageWithContent], survey: Survey
) -> FoundFlaws:
    """Returns the flaws that concern a page that was not rendered."""
    rendered = _list_rendered(steps)
    unrendered = {
        page_key(page.url): _build_step(page.url, source)
        for source in sources
        for page, content in [source]
        if not (content.is_pdf or content.needs_scripts or page.shown_on)
        and page_key(page.url) not in rendered
    }
    site = Site([*steps, *unrendered.values()], survey)
    found = sorted(
        (f for rule in _SOURCE_RULES for f in rule(site)),
        key=lambda f: PRIORITIES.index(f.priority),
    )
    flaws = [SourceFlaw(finding.rule, _list_pages(finding, site.steps)) for finding in found]
    flaws += [
        SourceFlaw("card_required", urls) for urls in [card_required.list_suspect_pages(site)]
    ]
    quotes: dict[str, list[str]] = {}
    # A finding about a page's title or description cites only its head and its first screen.
    for citation in (c for f in found if f.check != "page_labels" for c in f.citations):
        quotes.setdefault(page_key(site.steps[citation.step].url), []).append(citation.quote)
    concerning = [flaw for flaw in flaws if unrendered.keys() & set(map(page_key, flaw.pages))]
    return FoundFlaws(concerning, quotes)


def choose_pages_to_render(flaws: Sequence[SourceFlaw], steps: Sequence[Step]) -> Iterator[str]:
    """Yields enough pages to show each flaw: two if it is between pages, and otherwise one."""
    chosen = _list_rendered(steps)
    for number, flaw in enumerate(flaws):
        if sum(each.rule == flaw.rule for each in flaws[:number]) >= _MOST_OF_A_RULE:
            continue
        needed = 2 if flaw.rule.startswith("shared_") or flaw.rule == "card_required" else 1
        missing = [url for url in flaw.pages if page_key(url) not in chosen]
        for url in missing[: max(0, needed - (len(flaw.pages) - len(missing)))]:
            chosen.add(page_key(url))
            yield url


def add_source_pages(
    finding: Finding, flaws: Sequence[SourceFlaw], steps: Sequence[Step]
) -> Finding:
    """Adds to a finding the pages whose source has the same fault."""
    own, rendered = set(map(page_key, _list_pages(finding, steps))), _list_rendered(steps)
    alike = [flaw for flaw in flaws if flaw.rule == finding.rule]
    same = [flaw for flaw in alike if own & set(map(page_key, flaw.pages))]
    # Some rules make a finding for each page, and only the first few of those were rendered.
    urls = (url for flaw in (same if finding.pages else alike) for url in flaw.pages)
    if not (more := tuple(dict.fromkeys(url for url in urls if page_key(url) not in rendered))):
        return finding
    names = join_names(map(name_page, more), most=3)
    said = f"The source of {count(len(more), 'more page')} has such a fault too: {names}."
    return replace(finding, why=f"{finding.why} {said}", pages_in_source=more)


def _list_rendered(steps: Sequence[Step]) -> set[str]:
    return {page_key(url) for step in steps for url in (step.url, step.requested_url)}


def _list_pages(finding: Finding, steps: Sequence[Step]) -> tuple[str, ...]:
    return finding.pages or tuple(dict.fromkeys(steps[c.step].url for c in finding.citations))


def _build_step(url: str, source: PageWithContent) -> Step:
    """Returns the page as a step would record it, if it showed all its source and nothing else."""
    content, elements, headed = source.content, list[Element](), set[str]()
    for passage in content.passages:
        landmark, lines = _LANDMARKS.get(passage.zone, "main"), passage.text.splitlines()
        for heading in (*passage.headings, *lines * (passage.form == "heading")):
            if heading not in headed:
                level = 1 if heading == content.main_heading else 2
                elements.append(Element(heading, role="heading", level=level, landmark=landmark))
                headed.add(heading)
        for line in (line for line in lines if line not in headed):
            shown = next((line.replace(part, "") for part in passage.crossed if part in line), line)
            elements.append(
                Element(shown, role="link" if passage.form == "link" else "text", landmark=landmark)
            )
    return Step(
        action="read_source",
        requested_url=url,
        url=url,
        http_status=200,
        title=content.title,
        text="\n".join(element.text for element in elements),
        elements=tuple(elements),
        links=tuple(Link(k.href, k.text) for k in content.links if k.place != "frame"),
        head=content.head,
    )
