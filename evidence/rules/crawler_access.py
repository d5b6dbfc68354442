"""The rules for what keeps crawlers from a page: its declarations, robots.txt and scripts."""

import re
from collections.abc import Iterator

from evident.evidence.capture.step import Element
from evident.evidence.capture.urls import is_route, short_name, site_of, web_url
from evident.evidence.findings.records import Citation, Finding
from evident.evidence.rules.site_evidence import (
    CapturedState,
    Site,
    begin_sentence,
    join_names,
    join_page_names,
    limit_citations,
    list_urls,
)
from evident.evidence.text.amounts import prices
from evident.evidence.text.normalize import count

_NOINDEX = re.compile(r"(?:^|[\s,])(?:noindex|none)(?:$|[\s,])", re.IGNORECASE)
_MEANT_TO_BE_UNLISTED = re.compile(
    r"log-?in|sign-?(?:in|up)|register|account|cart|basket|checkout|thank|search|admin|password"
    r"|/tag/|/page/\d|[?&]page=|privacy|terms|legal|imprint|impressum",
    re.IGNORECASE,
)
_SHORTEST_PASSAGE = 30


def check_noindex(site: Site) -> Iterator[Finding]:
    def declaration(page: CapturedState) -> str:
        head = page.step.head
        return next(
            (said for said in (head.robots, head.robots_header) if _NOINDEX.search(said)), ""
        )

    if pages := [
        p for p in site.pages if declaration(p) and not _MEANT_TO_BE_UNLISTED.search(p.name)
    ]:
        yield Finding(
            rule="noindex",
            check="declared_information",
            priority="high",
            title=f"{begin_sentence(pages, 'asks', 'ask')} to be left out of search (noindex)",
            why="Search engines drop such a page, and so do the AI answers that draw on them.",
            change="Unless this is a preview, remove noindex from the robots meta tag or the "
            f"X-Robots-Tag header of {join_page_names(pages)}.",
            acceptance="On the live site, neither the head nor the headers of these pages say "
            "noindex.",
            citations=limit_citations(c for p in pages for c in p.cite_declared(declaration(p))),
            pages=list_urls(pages),
        )


def check_canonical_links(site: Site) -> Iterator[Finding]:
    if pages := [page for page in site.pages if _points_elsewhere(page, site)]:
        yield Finding(
            rule="canonical_mismatch",
            check="declared_information",
            priority="high",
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
        return here != there and not any(twin.step.text == page.step.text for twin in twins)
    if page.url.scheme == "https" and not page.url.port:
        return True
    # A local build names its production address, which may be under a longer path.
    return not there.endswith(here)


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
    answering = [bar.crawler for bar, _ in bars if bar.purpose == "answers"]
    crawlers = join_names((bar.crawler for bar, _ in bars), most=3)
    pages = join_names(short_name(url) for _, urls in bars for url in urls)
    effect = (
        f"{join_names(answering)} fetch pages to answer buyers' questions, so those answers will "
        "rely on what others say."
        if answering
        else "These gather training data, so future models learn of the site only from others. "
        "That may be intended."
    )
    quotes = dict.fromkeys(bar.quote for bar, _ in bars if bar.quote)
    yield Finding(
        rule="barred_crawlers",
        check="declared_information",
        priority="high" if answering else "low",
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
    for state in site.states:
        for index, element in state.content():
            if element.in_source is False and _is_a_passage(element, state):
                missing.setdefault((state.key, element.text), (state, index))
    if not missing:
        return
    matched = {site.steps[m.step].elements[m.element].text for m in site.matches}

    def importance(place: tuple[CapturedState, int]) -> tuple[bool, bool]:
        text = place[0].step.elements[place[1]].text
        return text in matched, bool(prices(text))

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
    is_first_price = bool(prices(element.text)) and not state.step.altered
    return element.role in ("text", "heading", "cell") and (is_long or is_first_price)
