"""What it takes to prove a fix for each rule about titles, headings and declarations.

As in `content_rule_proofs`, each function yields a sentence for whatever the proof lacks.
"""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from evident.evidence.capture.urls import web_url
from evident.evidence.findings.records import Finding
from evident.evidence.fixes.locate_finding import Recheck
from evident.evidence.rules.json_ld import shows_declared_name, shows_declared_prices
from evident.evidence.rules.placeholder_text import is_placeholder, is_stock_title
from evident.evidence.rules.site_evidence import CapturedState
from evident.evidence.text.amounts import prices
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import clip, fold, words
from evident.evidence.verify.json_ld_paths import cited_fields, values_at

Label = Callable[[CapturedState], str]
_RESPELLED = 0.8
_STOCK_WORDS = STOP_WORDS | set(
    words("untitled document title page new index html home homepage app site website welcome")
)


def title(page: CapturedState) -> str:
    return page.step.title


def description(page: CapturedState) -> str:
    return page.step.head.description


def main_heading(page: CapturedState) -> str:
    return next((element.text for element in page.step.elements if element.level == 1), "")


def own_label(label: Label, finding: Finding, recheck: Recheck) -> Iterator[str]:
    """Requires a real label on each page whose label was missing or came from a template."""
    for was, now in recheck.pages(finding):
        if _is_stock(text := label(now)) or _are_alike(label(was), text):
            yield _explain_poor_label(label, now)


def distinct_labels(label: Label, finding: Finding, recheck: Recheck) -> Iterator[str]:
    """Requires a different label on each page. Adding a number or a symbol is not enough."""
    seen: dict[tuple[str, ...], CapturedState] = {}
    for _, now in recheck.pages(finding):
        said = tuple(w for w in words(label(now)) if not w.isdigit() or w in words(now.name))
        if _is_stock(label(now)):
            yield _explain_poor_label(label, now)
        elif (other := seen.setdefault(said, now)) is not now:
            yield f"The {_name(label)}s of {other.name} and {now.name} still have the same words."


def missing_heading(finding: Finding, recheck: Recheck) -> Iterator[str]:
    for _, now in recheck.pages(finding):
        if not now.step.head.main_headings or is_placeholder(main_heading(now)):
            yield _explain_poor_label(main_heading, now)


def misleading_title(finding: Finding, recheck: Recheck) -> Iterator[str]:
    for _, now in recheck.pages(finding):
        heading = "" if now.heading is None else now.step.elements[now.heading].text
        if not (set(words(title(now))) & set(words(heading))) - _STOCK_WORDS:
            yield f"The title of {now.name}, “{clip(title(now), 80)}”, has no word of its heading."


def misleading_description(finding: Finding, recheck: Recheck) -> Iterator[str]:
    for was, now in recheck.pages(finding):
        if not prices(description(was)):
            yield from own_label(description, finding, recheck)
            continue
        shown = {p.low for state in recheck.now.states_of(now) for p in prices(state.step.text)}
        declared = {price.low for price in prices(description(now))}
        if not (declared and declared <= shown):
            yield f"The description of {now.name} gives no price that the page shows."


def declared_price(finding: Finding, recheck: Recheck) -> Iterator[str]:
    """Requires that the JSON-LD still gives the price, and that one of the two was replaced."""
    [(was, now)], (declared, shown) = recheck.pages(finding), finding.citations
    fields = cited_fields(was.step, declared.quote)
    old, new = ([values_at(page.step, field) for field in fields] for page in (was, now))
    place = recheck.passage(shown, finding)
    left = {p.low for p in prices(shown.quote)} & {
        p.low for p in prices(place.quote if place else "")
    }
    if not (all(new) and shows_declared_prices(recheck.now, now)):
        yield f"The JSON-LD of {now.name} gives no price that can be matched to one on the page."
    elif old == new and left:
        yield f"The JSON-LD of {now.name} is unchanged, and the page still shows the other price."


def declared_name(finding: Finding, recheck: Recheck) -> Iterator[str]:
    for _, now in recheck.pages(finding):
        if not shows_declared_name(recheck.now, now):
            yield f"The JSON-LD of {now.name} gives no name that can be matched to the page."


def noindex(finding: Finding, recheck: Recheck) -> Iterator[str]:
    for _, now in recheck.pages(finding):
        said = f"{now.step.head.robots} {now.step.head.robots_header}".strip()
        if re.search(r"no\W?index|(?<![:\w])none\b", fold(said)):
            yield f"{now.name} now tells crawlers “{clip(said, 80)}”."


def canonical_mismatch(finding: Finding, recheck: Recheck) -> Iterator[str]:
    for was, now in recheck.pages(finding):
        link = now.step.head.canonical
        if link and (link == was.step.head.canonical or not web_url(link)):
            yield f"The canonical link of {now.name} is {clip(link, 120)}."


def barred_crawlers(finding: Finding, recheck: Recheck) -> Iterator[str]:
    """Requires that no bar is left. robots.txt is parsed, so rewording cannot hide one."""
    pages = {now.url.document for _, now in recheck.pages(finding)} & set(finding.pages)
    for bar in recheck.now.survey.crawler_bars:
        if pages & set(bar.urls):
            yield f"robots.txt still bars {bar.crawler}."


def _is_stock(text: str) -> bool:
    own = {word for word in words(text) if not word.isdigit()} - _STOCK_WORDS
    return not own or is_placeholder(text) or is_stock_title(text)


def _are_alike(old: str, new: str) -> bool:
    return SequenceMatcher(None, fold(old), fold(new)).ratio() >= _RESPELLED


def _name(label: Label) -> str:
    return label.__name__.replace("_", " ")


def _explain_poor_label(label: Label, page: CapturedState) -> str:
    if text := label(page):
        return f"The {_name(label)} of {page.name} is now “{clip(text, 80)}”, which says little."
    return f"{page.name} has no {_name(label)}."
