"""The rules for what keeps crawlers from a page: its declarations, robots.txt and scripts."""

import re
from collections.abc import Callable, Iterator

from evident.evidence.capture.robots_directives import forbids_indexing, forbids_snippets
from evident.evidence.capture.scan_survey import CrawlerPurpose
from evident.evidence.capture.step import Element
from evident.evidence.capture.urls import is_route, short_name, site_of, web_url
from evident.evidence.findings.records import Citation, Finding, Priority
from evident.evidence.rules.site_evidence import (
    CapturedState,
    Site,
    begin_sentence,
    join_names,
    join_page_names,
    limit_citations,
    list_urls,
    rate_pages,
)
from evident.evidence.snapshot.page_kinds import classify_page
from evident.evidence.text.amounts import find_prices
from evident.evidence.text.normalize import count

_EFFECTS: dict[CrawlerPurpose, tuple[Priority, str]] = {
    "search": ("high", "search results, and AI answers that search, will rely on what others say."),
    "user_fetch": ("medium", "an assistant may not open the page when a buyer asks about it."),
    "training": ("low", "future models learn of the site only from others, which may be intended."),
}
_COLLECTION = re.compile(r"/collections/[^/]+(?=/products/)")
_MEANT_TO_BE_UNLISTED = re.compile(
    r"log-?in|sign-?(?:in|up)|register|account|cart|basket|checkout|thank|search|admin|password"
    r"|/tag/|/page/\d|[?&]page=|privacy|terms|legal|imprint|impressum"
    r"|/(?:order-|payment-)?(?:success|confirm\w*|cancel+ed|unsubscribe|404)(?:\.html?)?/?$",
    re.IGNORECASE,
)
_SHORTEST_PASSAGE = 30
_LONGEST_PRICE = 60


def check_noindex(site: Site) -> Iterator[Finding]:
    if pages := _find_declarations(site, forbids_indexing):
        yield Finding(
            rule="noindex",
            check="declared_information",
            priority=rate_pages(pages),
            title=f"{begin_sentence([*pages], 'asks', 'ask')} to be left out of search (noindex)",
            why="Search engines drop such a page, and so do the AI answers that draw on them.",
            change="Unless this is a preview, remove noindex from the robots meta tag or the "
            f"X-Robots-Tag header of {join_page_names(pages)}.",
            acceptance="On the live site, neither the head nor the headers of these pages say "
            "noindex.",
            citations=limit_citations(c for p in pages for c in p.cite_declared(pages[p])),
            pages=list_urls(pages),
        )


def check_nosnippet(site: Site) -> Iterator[Finding]:
    if pages := _find_declarations(site, forbids_snippets):
        yield Finding(
            rule="nosnippet",
            check="declared_information",
            priority="medium",
            title=f"{begin_sentence([*pages], 'asks', 'ask')} not to be quoted in search "
            f"(nosnippet)",
            why="Search results then show no text from such a page, and Google's AI answers do not "
            "draw on it.",
            change="Unless that is intended, remove nosnippet or max-snippet:0 from the robots "
            f"meta tag or the X-Robots-Tag header of {join_page_names(pages)}.",
            acceptance="Neither the head nor the headers of these pages forbid snippets.",
            citations=limit_citations(c for p in pages for c in p.cite_declared(pages[p])),
            pages=list_urls(pages),
        )


def _find_declarations(site: Site, forbids: Callable[[str], bool]) -> dict[CapturedState, str]:
    """Returns the pages that buyers should find and that forbid something, each with its words."""
    return {
        page: said
        for page in site.pages
        for said in (page.step.head.robots_header, page.step.head.robots)
        if forbids(said) and not _MEANT_TO_BE_UNLISTED.search(page.name)
    }


def check_canonical_links(site: Site) -> Iterator[Finding]:
    if pages := [page for page in site.pages if _points_elsewhere(page, site)]:
        yield Finding(
            rule="canonical_mismatch",
            check="declared_information",
            priority=rate_pages(pages),
            title=f"{begin_sentence(pages, 'declares', 'declare')} another page as canonical",
            why=f"{pages[0].name} tells crawlers that it is a copy of "
            f"{pages[0].step.head.canonical}, so they may index that page and drop this one.",
            change=f"Point the canonical link of {join_page_names(pages)} at the page's own "
            "public address.",
            acceptance="Each of these pages has a canonical link to itself, or none.",
            citations=limit_citations(
                c for p in pages for c in p.cite_declared(p.step.head.canonical)
            ),
            pages=list_urls(pages),
        )


def _points_elsewhere(page: CapturedState, site: Site) -> bool:
    canonical = web_url(page.step.head.canonical)
    if canonical is None or is_route(page.url.fragment):
        return False
    here, there = _plain_path(page.url.path), _plain_path(canonical.path)
    if site_of(canonical) == site_of(page.url):
        # A second address for the same content is what a canonical link is for.
        twins = (p for p in site.pages if _plain_path(p.url.path) == there and p is not page)
        is_same_product = _COLLECTION.sub("", here) == there
        return here != there and not (
            is_same_product or any(t.step.text == page.step.text for t in twins)
        )
    if page.url.scheme == "https" and not page.url.port:
        return True
    # A local build names its production address, which may be under a longer path.
    return not there.endswith(_COLLECTION.sub("", here))


def _plain_path(path: str) -> str:
    return re.sub(r"(?:/index)?(?:\.html?|\.php)?/?$", "", path.lower(), count=1)


def check_blocked_crawlers(site: Site) -> Iterator[Finding]:
    bars = [
        (bar, urls)
        for bar in site.survey.crawler_bars
        if (urls := [url for url in bar.urls if not _MEANT_TO_BE_UNLISTED.search(short_name(url))])
    ]
    if not (bars and site.pages):
        return
    crawlers = join_names((bar.crawler for bar, _ in bars), most=3)
    pages = join_names(short_name(url) for _, urls in bars for url in urls)
    by_purpose = {
        purpose: names
        for purpose in _EFFECTS
        if (names := [bar.crawler for bar, _ in bars if bar.purpose == purpose])
    }
    effect = " ".join(f"{join_names(names)}: {_EFFECTS[p][1]}" for p, names in by_purpose.items())
    quotes = dict.fromkeys(bar.quote for bar, _ in bars if bar.quote)
    yield Finding(
        rule="barred_crawlers",
        check="declared_information",
        priority=next((_EFFECTS[purpose][0] for purpose in by_purpose), "low"),
        title=f"robots.txt bars {crawlers}",
        why=f"They may not read {pages}. {effect}",
        change="If AI answers should draw on these pages, remove the cited Disallow rules or add "
        "an Allow group for those crawlers.",
        acceptance=f"robots.txt lets {crawlers} fetch {pages}.",
        citations=limit_citations(
            Citation(site.pages[0].number, None, quote, "robots.txt") for quote in quotes
        ),
        pages=tuple(dict.fromkeys(url for _, urls in bars for url in urls)),
    )


def check_text_in_source(site: Site) -> Iterator[Finding]:
    missing: dict[tuple[str, str], tuple[CapturedState, int]] = {}
    for state in (each for each in site.states if not forbids_indexing(each.step.head.robots)):
        for index, element in state.content():
            if element.in_source is False and _is_a_passage(element, state):
                missing.setdefault((state.key, element.text), (state, index))
    if not missing:
        return
    matched = {site.steps[m.step].elements[m.element].text for m in site.matches}

    def importance(place: tuple[CapturedState, int]) -> tuple[bool, bool]:
        """An address that is hidden from spammers, or a figure in a demo, is no answer lost."""
        state, text = place[0], place[0].step.elements[place[1]].text
        is_for_sale = state is site.states[0] or classify_page(state.step.url) in (
            "pricing",
            "offer",
        )
        is_price = is_for_sale and len(text) <= _LONGEST_PRICE and bool(find_prices(text))
        return text in matched and "@" not in text, is_price

    places = sorted(missing.values(), key=importance, reverse=True)
    pages = join_page_names(state for state, _ in places)
    yield Finding(
        rule="missing_from_source",
        check="answers_in_context",
        priority="high" if any(importance(places[0])) else "medium",
        title=f"{count(len(places), 'passage is', 'passages are')} missing from the source of "
        f"{pages}",
        why=f"On {pages} this text is put in by a script. Most AI crawlers run no "
        "script, so for them it is not there.",
        change="Put this text in the HTML that the server sends, by rendering it on the server or "
        "at build time.",
        acceptance="With JavaScript off, the source of each cited page contains the cited words.",
        citations=limit_citations(state.cite(index) for state, index in places),
        pages=list_urls(state for state, _ in places),
    )


def _is_a_passage(element: Element, state: CapturedState) -> bool:
    """Tells whether an element is long enough to matter, or is a price shown before any toggle."""
    is_long = len(element.text.encode()) >= _SHORTEST_PASSAGE
    is_first_price = bool(find_prices(element.text)) and not state.step.altered
    return element.role in ("text", "heading", "cell") and (is_long or is_first_price)
