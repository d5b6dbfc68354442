"""Whether a link points where it should, and whether a page is there."""

import re
from collections.abc import Sequence

from evident.evidence.capture.step import Link, Step
from evident.evidence.capture.urls import page_key, parse, web_url
from evident.evidence.rules.site_evidence import Site
from evident.evidence.text.normalize import clip, fold
from evident.evidence.verify.locate_section import section
from evident.evidence.verify.page_structure import parse_numbered_label
from evident.evidence.verify.records import Outcome, Undecidable
from evident.evidence.wrong_page.records import NOT_FOUND

_NEEDS_NO_PAGE = re.compile(r"(?:mailto|tel|sms):.", re.IGNORECASE)


def label_of(step: Step, number: int) -> str:
    """A link's text, with its turn if links to other addresses have the same text."""
    link = step.links[number]
    alike = _labelled(step, _text(link))
    is_plain = all(step.links[at].href == link.href for at in alike)
    return _text(link) if is_plain else f"{_text(link)} [{alike.index(number) + 1}]"


def links_labelled(step: Step, label: str, within: str = "") -> list[int]:
    """Every visible link with this text. "Text [2]" is only the second."""
    held = section(step.elements, within) if within else None

    def found(text: str) -> list[int]:
        return [n for n in _labelled(step, text) if held is None or step.links[n].element in held]

    if links := found(label):
        return links
    text, turn = parse_numbered_label(label) or (label, 0)
    if turn:
        links = found(text)[turn - 1 : turn]
    if not links:
        raise Undecidable(f"The page has no visible link labelled “{clip(label, 60)}”.")
    return links


def is_address(expected: str, href: str, page: str) -> bool:
    """`expected` is resolved against the page. Its fragment counts only if it has one."""
    wanted, actual = web_url(expected, page), web_url(href)
    if not (wanted and actual):
        return fold(expected) == fold(href)
    return page_key(wanted.href) == page_key(href) and wanted.fragment in ("", actual.fragment)


def is_a_destination(href: str, page: str) -> bool:
    """`#` and `javascript:` are what a link has before it leads anywhere."""
    if not (url := web_url(href, page)):
        return bool(_NEEDS_NO_PAGE.match(href))
    return not (url.href.endswith(("#", "#!")) and page_key(url.href) == page_key(page))


def destination(href: str, page: str, site: Site) -> tuple[Outcome, str]:
    """What this run found at a link's address. A browser's visit outranks a bare request."""
    name = address_name(href, page)
    if not is_a_destination(href, page):
        return "failed", f"The link's address is “{clip(href, 120)}”, which leads nowhere."
    if not web_url(href):
        return "passed", f"It leads to {name}."
    if visits := visits_to(href, site.steps):
        return _visited(name, visits)
    key = page_key(href)
    scouted = next((s for s in site.survey.scouted if page_key(s.url) == key), None)
    if scouted and scouted.is_soft_404:
        return "failed", f"{name} shows a “not found” page."
    if scouted and scouted.redirect and _leads_home(href, scouted.redirect):
        return "failed", f"{name} only redirects to the home page."
    status = scouted.status if scouted and not scouted.is_another_page else None
    if status and status < 400:
        return "passed", f"{name} answers HTTP {status}."
    if status and _is_broken(status):
        return "failed", f"{name} answers HTTP {status}."
    return "inconclusive", f"The link to {name} was not tried, or gave no clear answer."


def visits_to(href: str, steps: Sequence[Step]) -> list[Step]:
    asked = (step for step in steps if web_url(step.requested_url))
    return [step for step in asked if page_key(step.requested_url) == page_key(href)]


def address_name(href: str, page: str) -> str:
    """An address as it is written on its own site."""
    url = web_url(href)
    is_own = url and url.origin == parse(page).origin
    return url.href.removeprefix(url.origin) if url and is_own else href


def _visited(name: str, visits: Sequence[Step]) -> tuple[Outcome, str]:
    step = next((visit for visit in visits if not visit.fault), visits[-1])
    if step.fault and step.fault.code == "not_a_page":
        return "passed", f"{name} is a file that downloads."
    if step.fault:
        is_broken = _is_broken(step.http_status or 0) or step.fault.code == NOT_FOUND
        return ("failed" if is_broken else "inconclusive"), step.fault.detail
    if step.doubt:
        return "inconclusive", step.doubt
    if _leads_home(step.requested_url, step.url):
        return "failed", f"{name} only redirects to the home page."
    return "passed", f"{name} loads."


def _is_broken(status: int) -> bool:
    """Other statuses may pass, or be meant for crawlers alone."""
    return status in (404, 410, 500)


def _leads_home(asked: str, reached: str) -> bool:
    return _is_home(reached) and not _is_home(asked)


def _is_home(url: str) -> bool:
    return page_key(url).removesuffix("/home") == page_key(parse(url).origin)


def _text(link: Link) -> str:
    return link.text or link.label


def _labelled(step: Step, text: str) -> list[int]:
    return [n for n, k in enumerate(step.links) if k.visible and fold(_text(k)) == fold(text)]
