"""Recognises a page that a server, or an app's router, shows in place of another."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from evident.evidence.capture.scan_survey import Source
from evident.evidence.errors import Fault, SiteFault
from evident.evidence.text.normalize import clip, fold, split_words
from evident.evidence.wrong_page import phrases
from evident.evidence.wrong_page.records import (
    ERROR_PAGE,
    NOT_FOUND,
    PageFeatures,
    challenge_fault,
    sign_in_fault,
)
from evident.evidence.wrong_page.redirects import is_same_page, page_path

_ACCESS_DENIED_STATUSES = (401, 403, 407, 429, 451)
# These lengths are in characters. An article about errors or bot challenges uses the same words,
# but is longer.
LITTLE_TEXT = 250
_SHORT_WITH_NO_SUBJECT = 400
_SHORT_TEXT = 600
_SHORT_UNDER_A_HEADING = 1500
_LONGEST_NOTICE = 240


class PageText(NamedTuple):
    requested_url: str
    url: str
    status: int
    title: str
    headings: Sequence[str]  # the most prominent first
    lines: Sequence[str]  # of its own content, where that is known, and without bare links


def find_source_fault(source: Source) -> Fault | None:
    """Judges a page without a browser. An app's source is empty, and that is not a fault."""
    linked = {link.text for link in source.links}
    lines = [line for line in source.blocks or source.text.splitlines() if line not in linked]
    headings = [source.blocks[at] for at in source.headings[:1] if at < len(source.blocks)]
    page = PageText(source.requested_url, source.url, source.status, source.title, headings, lines)
    return find_substitute_fault(page, PageFeatures())


def find_substitute_fault(page: PageText, signs: PageFeatures) -> Fault | None:
    """Returns a fault if this is a challenge, sign-in, “not found” or error page."""
    if is_challenge(page.title, page.lines, signs):
        return challenge_fault(page.url, "a bot challenge")
    if page.status in _ACCESS_DENIED_STATUSES:
        return challenge_fault(page.url, f"HTTP {page.status}")
    if page.status >= 400:
        cause = f"{page.url} answered HTTP {page.status}."
        return SiteFault("http_error", cause, "check the address and the server.").fault
    asked, reached = (fold(page_path(url)) for url in (page.requested_url, page.url))
    arrival = f"{page.requested_url} {'shows' if page.url == page.requested_url else 'leads to'}"
    if _is_sign_in(page, signs, asked, reached):
        where = "" if page.url == page.requested_url else f" at {clip(page.url, 200)}"
        return sign_in_fault(f"{arrival} a sign-in or password page{where}")
    if not phrases.NOT_FOUND_ADDRESS.search(asked):
        notice = _find_notice(phrases.NOT_FOUND, page)
        if notice or (phrases.NOT_FOUND_ADDRESS.search(reached) and is_short(page.lines)):
            return SiteFault(
                NOT_FOUND,
                f"{arrival} a “not found” page with HTTP "
                f"{page.status}{f' (“{notice}”)' if notice else ''}.",
                "check the address and the site's routes.",
            ).fault
    if not phrases.ERROR_ADDRESS.search(asked) and (notice := _find_notice(phrases.ERROR, page)):
        detail = f"{arrival} an error or holding page with HTTP {page.status}: “{notice}”."
        return SiteFault(ERROR_PAGE, detail).fault
    return None


def is_challenge(title: str, lines: Sequence[str], signs: PageFeatures) -> bool:
    if not is_short(lines):
        return False
    if signs.captcha and not (signs.other_fields or signs.password_field):
        return sum(map(len, lines)) <= LITTLE_TEXT
    folded = [fold(line) for line in (title, *lines)]
    return bool(
        phrases.CHALLENGE.search("\n".join(folded))
        or phrases.OPENING_CHALLENGE.search("\n".join(folded[:3]))
    )


def _is_sign_in(page: PageText, signs: PageFeatures, asked: str, reached: str) -> bool:
    if phrases.SIGN_IN_PAGE.search(asked) or not is_short(page.lines, _SHORT_UNDER_A_HEADING):
        return False
    is_elsewhere = not is_same_page(page.requested_url, page.url)
    is_new_address = is_elsewhere or not phrases.SIGN_IN_ADDRESS.search(asked)
    if is_new_address and phrases.SIGN_IN_ADDRESS.search(reached):
        return True
    heading = fold(next(iter(page.headings or page.lines), page.title))
    said = "\n".join(map(fold, (page.title, *page.lines)))
    if phrases.FOLDED_PASSWORD.search(said) or (
        signs.password_field
        and (phrases.PASSWORD_WALL.search(said) or (is_elsewhere and signs.other_fields <= 2))
    ):
        return True
    # The form is the page's own if its address says so. An app's root may have one too.
    is_named = phrases.ACCOUNT_ADDRESS.search(asked) or _is_named_in(heading, asked)
    if not is_elsewhere and (is_named or (reached == "/" and signs.other_fields)):
        return False
    if signs.password_field:
        # A field and its label alone are a demo of a component, not a sign-in wall.
        is_bare = len(page.lines) > 1 and is_short(page.lines, LITTLE_TEXT)
        is_bare &= not signs.other_fields
        return is_bare or bool(phrases.SIGN_IN.search(heading))
    names = [heading, *_title_parts(page)] if signs.other_fields else [heading]
    has_form = any(phrases.SIGN_IN_HEADING.search(fold(name)) for name in names)
    return is_short(page.lines) and (has_form or bool(_find_notice(phrases.SIGN_IN_DEMAND, page)))


def _find_notice(pattern: re.Pattern[str], page: PageText) -> str:
    """Returns the title, heading or first line that `pattern` matches, if the page is short."""
    if not is_short(page.lines, _SHORT_UNDER_A_HEADING):
        return ""

    def says_it(text: str) -> bool:
        is_a_notice = len(text) <= _LONGEST_NOTICE and not text.endswith("?")
        return is_a_notice and bool(pattern.search(fold(text)))

    heading = " ".join(page.headings[:1])
    candidates = [heading, *_title_parts(page)]
    # If the address matches the heading, or the page gives figures, only a part of it failed.
    has_figures = any(re.search(r"\d", line) for line in page.lines if not says_it(line))
    is_apology = not heading or phrases.APOLOGY.search(fold(heading))
    has_subject = _is_named_in(heading, page_path(page.url)) or has_figures
    if is_short(page.lines, _SHORT_WITH_NO_SUBJECT) and (is_apology or not has_subject):
        candidates += page.lines[:4]
    return clip(next(filter(says_it, candidates), ""), 120)


def _title_parts(page: PageText) -> list[str]:
    return re.split(r" [-–—|·・:•] ", page.title)


def _is_named_in(heading: str, path: str) -> bool:
    return any(len(word) > 3 and word in split_words(path) for word in split_words(heading))


def is_short(lines: Sequence[str], most: int = _SHORT_TEXT) -> bool:
    return sum(map(len, lines)) <= most
