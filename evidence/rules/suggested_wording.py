"""The wording that rules propose. It uses only the site's own words, and is empty if none fit."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import islice

from evident.evidence.rules.site_evidence import CapturedState, Site
from evident.evidence.text.normalize import fold, split_sentences
from evident.evidence.text.placeholders import is_placeholder, is_stock_title

TITLE_SEPARATOR = re.compile(r" [|·•–—-] |: ")
_LONGEST_LABEL = 70
_DESCRIPTION_LENGTHS = range(50, 161)  # search results cut what is longer
_OPENING_ELEMENTS = 5
_MOST_LINES = 4


def suggest_titles(site: Site, pages: Sequence[CapturedState], shared: str = "") -> str:
    """Proposes each page's heading and then the site's name as its title.

    The name is the start of the `shared` title, or else the one that the page declares.
    """

    def title(page: CapturedState, heading: str) -> str:
        name = TITLE_SEPARATOR.split(shared)[0] or page.step.head.social.get("og:site_name", "")
        is_apart = fold(name) not in fold(heading) and len(heading + name) < _LONGEST_LABEL
        proposed = f"{heading} | {name}" if is_apart else heading
        return "" if proposed == page.step.title else proposed

    headings = _find_unique_texts(site, _heading)
    return format_suggestions(
        {p.name: title(p, headings[p]) for p in pages if p in headings}, len(pages)
    )


def suggest_headings(site: Site, pages: Sequence[CapturedState]) -> str:
    return _format_for_pages(_find_unique_texts(site, _title_subject), pages)


def suggest_descriptions(site: Site, pages: Sequence[CapturedState]) -> str:
    return _format_for_pages(_find_unique_texts(site, _opening_sentence), pages)


def suggest_link_texts(site: Site) -> dict[str, str]:
    """Returns what a link to each page could say, by the page's key."""
    names = _find_unique_texts(site, _title_subject) | _find_unique_texts(site, _heading)
    return {page.key: name for page, name in names.items()}


def format_suggestions(proposals: Mapping[str, str], places: int) -> str:
    """Returns the first few proposals, a line each, with their places if there are several."""
    lines = (
        text if places == 1 else f"For {at}: “{text}”" for at, text in proposals.items() if text
    )
    return "\n".join(islice(lines, _MOST_LINES))


def _format_for_pages(
    proposals: Mapping[CapturedState, str], pages: Sequence[CapturedState]
) -> str:
    return format_suggestions({page.name: proposals.get(page, "") for page in pages}, len(pages))


def _find_unique_texts(
    site: Site, read: Callable[[CapturedState], str]
) -> dict[CapturedState, str]:
    """Returns each page's text, unless it is filler or another page has the same."""
    found = {page: read(page) for page in site.pages}
    times = Counter(found.values())
    return {
        page: text
        for page, text in found.items()
        if text and times[text] == 1 and not (is_placeholder(text) or is_stock_title(text))
    }


def _heading(page: CapturedState) -> str:
    """Returns the page's only <h1>. A lower heading names only a part of the page."""
    mains = [element.text for _, element in page.content() if element.level == 1]
    return mains[0].rstrip(" ¶") if len(mains) == 1 and len(mains[0]) <= _LONGEST_LABEL else ""


def _title_subject(page: CapturedState) -> str:
    subject = TITLE_SEPARATOR.split(page.step.title)[0]
    return subject if len(subject) <= _LONGEST_LABEL else ""


def _opening_sentence(page: CapturedState) -> str:
    if page.heading is None:
        return ""
    opening = page.step.elements[page.heading + 1 :][:_OPENING_ELEMENTS]
    for element in opening:
        if element.role == "heading":
            break
        first = next(iter(split_sentences(element.text)), "").strip()
        is_prose = (element.role, element.landmark) == ("text", "main") and first.endswith(
            (".", "。")
        )
        if is_prose and len(first) in _DESCRIPTION_LENGTHS:
            return first
    return ""
