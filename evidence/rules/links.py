"""The rules for broken links, and for links that do not say where they lead."""

import re
from collections.abc import Iterator

from evident.evidence.capture.step import Link
from evident.evidence.capture.urls import page_key, short_name, web_url
from evident.evidence.findings.records import Citation, Finding
from evident.evidence.rules import suggested_wording
from evident.evidence.rules.site_evidence import (
    CapturedState,
    Site,
    join_names,
    join_page_names,
    limit_citations,
    list_urls,
    rate_pages,
)
from evident.evidence.text.normalize import clip, count, split_words
from evident.evidence.wrong_page.records import BROKEN_STATUSES, NOT_FOUND

_MOST_SEPARATE = 3
_VAGUE_TEXT = re.compile(
    r"(?:(?:click|tap|go|see) )?(?:here|this|this (?:link|page)|link)|click(?: me)?"
    r"|(?:(?:read|learn|see|view|find out) )?more|more (?:info|information|details)|details"
    r"|(?:klicken sie )?hier(?: klicken)?|mehr(?: erfahren)?|weiterlesen|(?:cliquez )?ici"
    r"|en savoir plus|lire la suite|(?:(?:haz |haga )?clic |clique )?aqui|(?:leer|saber|ver) mas"
    r"|clicca qui|leggi tutto|подробнее|здесь|こちら|ここ|詳細|点击这里|更多|여기|더보기"
    r"|اینجا|بیشتر"
)


def check_broken_links(site: Site) -> Iterator[Finding]:
    errors = {
        page_key(s.url): _describe_error(s.status, s.is_soft_404) for s in site.survey.scouted
    }
    # The browser's result overrides that of a request without a browser.
    for step in site.steps:
        is_soft_404 = step.fault is not None and step.fault.code == NOT_FOUND
        errors[page_key(step.requested_url)] = _describe_error(step.http_status, is_soft_404)
    broken: dict[str, dict[str, tuple[CapturedState, int]]] = {}
    for state, number, link in _visible_links(site):
        if web_url(link.href) and errors.get(key := page_key(link.href)):
            broken.setdefault(key, {}).setdefault(state.key, (state, number))
    groups = [[key] for key in broken] if len(broken) <= _MOST_SEPARATE else [list(broken)]
    for keys in groups:
        firsts = [next(iter(broken[key].values())) for key in keys]
        places = [place for key in keys for place in broken[key].values()]
        targets = join_names(short_name(state.step.links[number].href) for state, number in firsts)
        state, number = firsts[0]
        text = clip(state.step.links[number].text, 50)
        yield Finding(
            rule="broken_link",
            check="next_step",
            priority=rate_pages(state for state, _ in places),
            title=f"Links lead to {len(keys)} pages that do not load"
            if len(keys) > 1
            else f"The link{f' “{text}”' if text else ''} leads to {errors[keys[0]]}",
            why=f"A buyer who follows it from {join_page_names(s for s, _ in places)} gets an "
            f"error page at {targets}.",
            change=f"Restore {targets}, or point the links at the pages that replaced them.",
            acceptance="Each cited link opens the page that it names, with HTTP 200.",
            citations=limit_citations(s.cite_link(n) for s, n in dict.fromkeys([*firsts, *places])),
            pages=list_urls(s for s, _ in places),
            targets=tuple(s.step.links[n].href for s, n in firsts),
        )


def check_link_text(site: Site) -> Iterator[Finding]:
    found: dict[tuple[str, str], tuple[CapturedState, Link, Citation]] = {}
    for state, number, link in _visible_links(site):
        leaves = web_url(link.href) is not None and page_key(link.href) != state.key
        if leaves and _VAGUE_TEXT.fullmatch(" ".join(split_words(link.label or link.text))):
            found.setdefault((link.text, link.href), (state, link, state.cite_link(number)))
    if not found:
        return
    texts = join_names((f"“{link.text}”" for _, link, _ in found.values()), most=2)
    first = next(iter(found.values()))[1]
    names = suggested_wording.suggest_link_texts(site)
    proposals = {
        f"the link to {short_name(href)}": names.get(page_key(href), "") for _, href in found
    }
    yield Finding(
        rule="empty_link_text",
        check="link_meaning",
        priority="low",
        title=f"{count(len(found), 'link says', 'links say')} only {texts}",
        why="People who skim, screen readers and crawlers all see a link without the sentence "
        "around it, and these words fit any destination.",
        change=f"On {join_page_names(state for state, _, _ in found.values())}, name the "
        f"destination in each link. “{first.text}” should say what a buyer finds at "
        f"{short_name(first.href)}.",
        acceptance="Each cited link, read alone, says what it leads to.",
        citations=limit_citations(citation for _, _, citation in found.values()),
        wording=suggested_wording.format_suggestions(proposals, len(proposals)),
        pages=list_urls(state for state, _, _ in found.values()),
    )


def _describe_error(status: int | None, is_soft_404: bool) -> str:
    if status in BROKEN_STATUSES:
        return f"an HTTP {status} error"
    return "a “not found” page" if is_soft_404 else ""


def _visible_links(site: Site) -> Iterator[tuple[CapturedState, int, Link]]:
    for state in site.states:
        yield from ((state, n, link) for n, link in enumerate(state.step.links) if link.visible)
