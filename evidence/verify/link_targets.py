"""Finds links by their text, and judges whether they lead to a working page."""

import re
from collections.abc import Sequence

from evident.evidence.capture.step import Link, Step
from evident.evidence.capture.urls import page_key, parse, web_url
from evident.evidence.rules.site_evidence import Site
from evident.evidence.text.normalize import clip, fold
from evident.evidence.verify.locate_section import locate_section
from evident.evidence.verify.page_structure import parse_numbered_label
from evident.evidence.verify.records import Outcome, Undecidable
from evident.evidence.wrong_page.records import BROKEN_STATUSES, NOT_FOUND
from evident.evidence.wrong_page.redirects import find_added_base_path

_CONTACT_ADDRESS = re.compile(r"(?:mailto|tel|sms):.", re.IGNORECASE)


def build_link_label(step: Step, number: int) -> str:
    """Returns a link's text, numbered as "Text [2]" if links to other addresses share it."""
    link = step.links[number]
    same_text = _find_by_text(step, _get_text(link))
    is_unambiguous = all(step.links[index].href == link.href for index in same_text)
    return (
        _get_text(link) if is_unambiguous else f"{_get_text(link)} [{same_text.index(number) + 1}]"
    )


def find_links(step: Step, label: str, within: str = "") -> list[int]:
    """Returns the index of every visible link with this text. "Text [2]" is only the second."""
    section = locate_section(step.elements, within) if within else None

    def find_in_section(text: str) -> list[int]:
        return [
            n
            for n in _find_by_text(step, text)
            if section is None or step.links[n].element in section
        ]

    if links := find_in_section(label):
        return links
    text, position = parse_numbered_label(label) or (label, 0)
    if position:
        links = find_in_section(text)[position - 1 : position]
    if not links:
        raise Undecidable(f"The page has no visible link labelled “{clip(label, 60)}”.")
    return links


def is_expected_address(expected: str, href: str, page: str) -> bool:
    """Tells whether `href` is the expected address, which is resolved against the page.

    Fragments are compared only if `expected` has one.
    """
    wanted, actual = web_url(expected, page), web_url(href)
    if not (wanted and actual):
        return fold(expected) == fold(href)
    return page_key(wanted.href) == page_key(href) and wanted.fragment in ("", actual.fragment)


def is_real_address(href: str, page: str) -> bool:
    """Tells whether the address leads anywhere. `#` and `javascript:` are placeholders."""
    if not (url := web_url(href, page)):
        return bool(_CONTACT_ADDRESS.match(href))
    return not (url.href.endswith(("#", "#!")) and page_key(url.href) == page_key(page))


def judge_destination(href: str, page: str, site: Site) -> tuple[Outcome, str]:
    """Judges what the run found at a link's address, and says why.

    A visit with the browser takes precedence over the crawler's request.
    """
    name = shorten_address(href, page)
    if not is_real_address(href, page):
        return "failed", f"The link's address is “{clip(href, 120)}”, which leads nowhere."
    if not web_url(href):
        return "passed", f"It leads to {name}."
    if visits := find_visits(href, site.steps):
        if name != "/" and (base := find_added_base_path(visits[0])):
            return "failed", f"{name} lacks the path {base}/ that the folder was built for."
        return _judge_visits(name, visits)
    key = page_key(href)
    crawled = next((s for s in site.survey.scouted if page_key(s.url) == key), None)
    if crawled and crawled.is_soft_404:
        return "failed", f"{name} shows a “not found” page."
    if crawled and crawled.redirect and _is_redirect_to_home(href, crawled.redirect):
        return "failed", f"{name} only redirects to the home page."
    status = crawled.status if crawled and not crawled.is_another_page else None
    if status and status < 400:
        return "passed", f"{name} returns HTTP {status}."
    if status in BROKEN_STATUSES:
        return "failed", f"{name} returns HTTP {status}."
    return "inconclusive", f"The link to {name} was not requested, or its response was unclear."


def find_visits(href: str, steps: Sequence[Step]) -> list[Step]:
    """Returns the steps that requested this address."""
    requested = (step for step in steps if web_url(step.requested_url))
    return [step for step in requested if page_key(step.requested_url) == page_key(href)]


def shorten_address(href: str, page: str) -> str:
    """Returns the address without its origin, if that is the page's origin too."""
    url = web_url(href)
    is_own = url and url.origin == parse(page).origin
    return url.href.removeprefix(url.origin) if url and is_own else href


def _judge_visits(name: str, visits: Sequence[Step]) -> tuple[Outcome, str]:
    step = next((visit for visit in visits if not visit.fault), visits[-1])
    if step.fault and step.fault.code == "not_a_page":
        return "passed", f"{name} is a file that downloads."
    if step.fault:
        is_broken = step.http_status in BROKEN_STATUSES or step.fault.code == NOT_FOUND
        return ("failed" if is_broken else "inconclusive"), step.fault.detail
    if step.doubt:
        return "inconclusive", step.doubt
    if _is_redirect_to_home(step.requested_url, step.url):
        return "failed", f"{name} only redirects to the home page."
    return "passed", f"{name} loads."


def _is_redirect_to_home(requested: str, reached: str) -> bool:
    return _is_home(reached) and not _is_home(requested)


def _is_home(url: str) -> bool:
    return page_key(url).removesuffix("/home") == page_key(parse(url).origin)


def _get_text(link: Link) -> str:
    return link.text or link.label


def _find_by_text(step: Step, text: str) -> list[int]:
    return [
        index
        for index, link in enumerate(step.links)
        if link.visible and fold(_get_text(link)) == fold(text)
    ]
