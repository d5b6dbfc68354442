"""What a page's content says at a glance, and whether it is the page that was asked for."""

from itertools import islice

from evident.evidence.errors import Fault
from evident.evidence.snapshot.records import PageContent
from evident.evidence.text.amounts import find_prices
from evident.evidence.text.normalize import tidy
from evident.evidence.wrong_page.records import PageFeatures
from evident.evidence.wrong_page.substitute_pages import PageText, find_substitute_fault

SNIPPET_LENGTH = 140


def summarize_page(content: PageContent) -> str:
    """Returns the page's first price and its first prose."""
    own = [passage for passage in content.passages[:60] if passage.zone == "main"]
    priced = islice((passage for passage in own if find_prices(passage.text[:SNIPPET_LENGTH])), 1)
    prose = islice((passage for passage in own if passage.form == "prose"), 1)
    return " … ".join(tidy(p.text, SNIPPET_LENGTH) for p in dict.fromkeys([*priced, *prose]))


def find_content_fault(requested_url: str, url: str, content: PageContent) -> Fault | None:
    """Returns a fault if this is a challenge, sign-in, “not found” or error page."""
    if content.is_pdf:
        return None
    headings, lines = dict[str, None](), dict[str, None]()
    for passage in content.passages:
        names = (*passage.headings, *[passage.text] * (passage.form == "heading"))
        headings |= dict.fromkeys(names)
        lines |= dict.fromkeys([*names, *passage.text.splitlines() * (passage.form != "link")])
    page = PageText(requested_url, url, 200, content.title, list(headings)[:1], list(lines))
    return find_substitute_fault(page, PageFeatures())
