"""Checks that a later run has the corrected state, for rules about titles and declarations.

As in `content_rule_proofs`, each function yields a sentence for whatever the proof lacks. A label
here is a page's title, description or main heading.
"""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from evident.evidence.capture.robots_directives import forbids_snippets
from evident.evidence.capture.urls import web_url
from evident.evidence.findings.records import Finding
from evident.evidence.fixes.locate_finding import RunPair
from evident.evidence.rules.json_ld import shows_declared_name, shows_declared_prices
from evident.evidence.rules.site_evidence import CapturedState
from evident.evidence.text.amounts import find_prices
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import clip, fold, split_words
from evident.evidence.text.placeholders import is_placeholder, is_stock_title
from evident.evidence.verify.json_ld_paths import find_cited_fields, find_values

LabelGetter = Callable[[CapturedState], str]
_MIN_SIMILARITY = 0.8
_STOCK_WORDS = STOP_WORDS | set(
    split_words(
        "untitled document title page new index html home homepage app site website welcome"
    )
)


def get_title(page: CapturedState) -> str:
    return page.step.title


def get_description(page: CapturedState) -> str:
    return page.step.head.description


def get_main_heading(page: CapturedState) -> str:
    return next((element.text for element in page.step.elements if element.level == 1), "")


def recheck_own_label(get_label: LabelGetter, finding: Finding, runs: RunPair) -> Iterator[str]:
    """Requires a real label on each page whose label was missing or came from a template."""
    for was, now in runs.pair_pages(finding):
        if _is_stock(text := get_label(now)) or _are_alike(get_label(was), text):
            yield _explain_poor_label(get_label, now)


def recheck_distinct_labels(
    get_label: LabelGetter, finding: Finding, runs: RunPair
) -> Iterator[str]:
    """Requires a different label on each page. Adding a number or a symbol is not enough."""
    seen: dict[tuple[str, ...], CapturedState] = {}
    for _, now in runs.pair_pages(finding):
        said = tuple(
            w for w in split_words(get_label(now)) if not w.isdigit() or w in split_words(now.name)
        )
        if _is_stock(get_label(now)):
            yield _explain_poor_label(get_label, now)
        elif (other := seen.setdefault(said, now)) is not now:
            name = _name_label(get_label)
            yield f"The {name}s of {other.name} and {now.name} still have the same words."


def recheck_missing_heading(finding: Finding, runs: RunPair) -> Iterator[str]:
    for _, now in runs.pair_pages(finding):
        if not now.step.head.main_headings or is_placeholder(get_main_heading(now)):
            yield _explain_poor_label(get_main_heading, now)


def recheck_misleading_title(finding: Finding, runs: RunPair) -> Iterator[str]:
    for _, now in runs.pair_pages(finding):
        title, heading = get_title(now), now.heading_text
        if not (set(split_words(title)) & set(split_words(heading))) - _STOCK_WORDS:
            yield f"The title of {now.name}, “{clip(title, 80)}”, shares no word with its heading."


def recheck_misleading_description(finding: Finding, runs: RunPair) -> Iterator[str]:
    for was, now in runs.pair_pages(finding):
        if not find_prices(get_description(was)):
            yield from recheck_own_label(get_description, finding, runs)
            continue
        shown = {p.low for state in runs.now.states_of(now) for p in find_prices(state.step.text)}
        declared = {price.low for price in find_prices(get_description(now))}
        if not (declared and declared <= shown):
            yield f"The description of {now.name} gives no price that the page shows."


def recheck_declared_price(finding: Finding, runs: RunPair) -> Iterator[str]:
    """Requires that the JSON-LD still gives the price, and that one of the two was replaced."""
    [(was, now)], (declared, shown) = runs.pair_pages(finding), finding.citations
    fields = find_cited_fields(was.step, declared.quote)
    old, new = ([find_values(page.step, field) for field in fields] for page in (was, now))
    passage = runs.find_passage(shown, finding)
    shown_now = {price.low for price in find_prices(passage.quote if passage else "")}
    left = {price.low for price in find_prices(shown.quote)} & shown_now
    if not (all(new) and shows_declared_prices(runs.now, now)):
        yield f"The JSON-LD of {now.name} gives no price that can be matched to one on the page."
    elif (old, was.step.head.microdata) == (new, now.step.head.microdata) and left:
        yield f"The JSON-LD of {now.name} is unchanged, and the page still shows the other price."


def recheck_declared_name(finding: Finding, runs: RunPair) -> Iterator[str]:
    for _, now in runs.pair_pages(finding):
        if not shows_declared_name(runs.now, now):
            yield f"The JSON-LD of {now.name} gives no name that can be matched to the page."


def recheck_noindex(finding: Finding, runs: RunPair) -> Iterator[str]:
    for _, now in runs.pair_pages(finding):
        said = f"{now.step.head.robots} {now.step.head.robots_header}".strip()
        if re.search(r"no\W?index|(?<![:\w])none\b", fold(said)):
            yield f"{now.name} now tells crawlers “{clip(said, 80)}”."


def recheck_nosnippet(finding: Finding, runs: RunPair) -> Iterator[str]:
    for _, now in runs.pair_pages(finding):
        for said in filter(forbids_snippets, (now.step.head.robots, now.step.head.robots_header)):
            yield f"{now.name} now tells crawlers “{clip(said, 80)}”."


def recheck_canonical_mismatch(finding: Finding, runs: RunPair) -> Iterator[str]:
    for was, now in runs.pair_pages(finding):
        link = now.step.head.canonical
        if link and (link == was.step.head.canonical or not web_url(link)):
            yield f"The canonical link of {now.name} is {clip(link, 120)}."


def recheck_barred_crawlers(finding: Finding, runs: RunPair) -> Iterator[str]:
    """Requires that no crawler is blocked. Rewording robots.txt cannot hide a block."""
    pages = {now.url.document for _, now in runs.pair_pages(finding)} & set(finding.pages)
    for bar in runs.now.survey.crawler_bars:
        if pages & set(bar.urls):
            yield f"robots.txt still blocks {bar.crawler}."


def _is_stock(text: str) -> bool:
    own = {word for word in split_words(text) if not word.isdigit()} - _STOCK_WORDS
    return not own or is_placeholder(text) or is_stock_title(text)


def _are_alike(old: str, new: str) -> bool:
    return SequenceMatcher(None, fold(old), fold(new)).ratio() >= _MIN_SIMILARITY


def _name_label(get_label: LabelGetter) -> str:
    return get_label.__name__.removeprefix("get_").replace("_", " ")


def _explain_poor_label(get_label: LabelGetter, page: CapturedState) -> str:
    name = _name_label(get_label)
    if text := get_label(page):
        return f"The {name} of {page.name} is now “{clip(text, 80)}”, which is too generic."
    return f"{page.name} has no {name}."
