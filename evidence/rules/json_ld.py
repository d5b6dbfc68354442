"""The rules for JSON-LD prices and names that differ from those that a visitor sees."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from evident.evidence.capture.step import CHOICE_KINDS
from evident.evidence.findings.records import Citation, Finding
from evident.evidence.rules.priced_items import current_prices, find_offers
from evident.evidence.rules.site_evidence import CapturedState, Site
from evident.evidence.text.amounts import prices
from evident.evidence.text.lexicon import BILLING_CHOICE, STOP_WORDS
from evident.evidence.text.normalize import clip, fold, split_words

_SOLD = {"Product", "SoftwareApplication", "WebApplication", "Service", "Course", "Book", "Event"}
_NOT_A_VARIANT = re.compile("currenc|countr|region|langu|quantit|qty|sort")
# Where part of a page is missing, one of these may be the only price that is left.
_SIDE_CHARGE = re.compile(r"\b(?:shipping|delivery|postage|orders? over|save|off|deposit|gift)\b")
_SIGNS = {"USD": "$", "CAD": "$", "AUD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_DEEPEST = 12


class _Node(NamedTuple):
    fields: dict[str, Any]
    name: str  # its own name, or that of the nearest node above it that has one
    source: str


def check_declared_prices(site: Site) -> Iterator[Finding]:
    for page in site.pages:
        states = site.states_of(page)
        if any(state.step.text_truncated for state in states) or _has_untried_choices(states):
            continue
        for node in _nodes(page):
            price = _parse_price(node.fields.get("price"))
            currency = _currency(node)
            declared = f"{price} {currency}".strip()
            if not price or not (shown := _find_contradiction(price, currency, node.name, states)):
                continue
            for_what = f" for {clip(node.name, 60)}" if node.name else ""
            yield Finding(
                rule="declared_price",
                # What the site's own code did not get to draw may be the declared price.
                kind="observed" if all(s.step.has_own_content for s in states) else "hypothesis",
                check="declared_information",
                priority="high",
                title=f"{page.name} declares a price of {declared} that the page does not show",
                why=f"Its JSON-LD gives {declared}{for_what} while a visitor sees "
                f"“{clip(shown.quote, 60)}”. Search results and AI answers may quote the declared "
                "one.",
                change="Generate the JSON-LD price from the same value as the visible price.",
                acceptance=f"Each price in the JSON-LD of {page.name} is the one shown for "
                "that offer.",
                citations=(_cite(page, node, "price"), shown),
            )
            break


def check_declared_names(site: Site) -> Iterator[Finding]:
    for page in site.pages:
        sold = [node for node in _nodes(page) if _is_sold(node) and node.fields.get("name")]
        if len(sold) != 1 or page.heading is None or not page.is_whole:
            continue
        if _is_unseen(sold[0].name, site.states_of(page)):
            yield Finding(
                rule="declared_name",
                check="declared_information",
                priority="medium",
                title=f"{page.name} declares a name that the page does not use",
                why=f"Its JSON-LD calls the offer “{clip(sold[0].name, 60)}”, so a buyer who meets "
                "that name in search or an AI answer will not find it here.",
                change="Use the name that the page shows in its JSON-LD too.",
                acceptance=f"The name in the JSON-LD of {page.name} is visible on the page.",
                citations=(_cite(page, sold[0], "name"), page.cite(page.heading)),
            )


def shows_declared_prices(site: Site, page: CapturedState) -> bool:
    """Tells whether the page declares prices, and shows each of them."""
    states = site.states_of(page)
    declared = [(_parse_price(n.fields["price"]), n) for n in _nodes(page) if "price" in n.fields]
    shows_a_price = any(current_prices(e) for state in states for e in state.step.elements)
    return bool(declared and shows_a_price) and not any(
        price is None or _find_contradiction(price, _currency(node), node.name, states)
        for price, node in declared
    )


def shows_declared_name(site: Site, page: CapturedState) -> bool:
    """Tells whether the page declares something for sale, and uses the name of each such thing."""
    names = [node.name for node in _nodes(page) if _is_sold(node) and node.fields.get("name")]
    return bool(names) and not any(_is_unseen(name, site.states_of(page)) for name in names)


def _is_unseen(name: str, states: list[CapturedState]) -> bool:
    seen = fold(" ".join([*(s.step.text for s in states), *(k.text for k in states[0].step.links)]))
    own = [word for word in split_words(name) if word not in STOP_WORDS]
    return bool(own) and 2 * sum(word not in seen for word in own) >= len(own)


def _currency(node: _Node) -> str:
    return str(node.fields.get("priceCurrency", "")).upper()[:3]


def _find_contradiction(
    price: Decimal, currency: str, name: str, states: list[CapturedState]
) -> Citation | None:
    """Returns a visible price that contradicts the declared one, unless another agrees with it."""
    named = [
        (state.cite(offer.element), offer.price)
        for state in states
        for offer in find_offers(state)
        if re.search(rf"(?:^| ){re.escape(offer.name)}(?: plan| tier)?$", fold(name))
    ]
    shown = named or [
        (state.cite(index), found)
        for state in states
        for index, element in enumerate(state.step.elements)
        if not (state.step.degraded and _SIDE_CHARGE.search(fold(element.text)))
        for found in current_prices(element)
    ]
    collapsed = [p for state in states for c in state.step.controls for p in prices(c.hint)]
    for visible in [*(found for _, found in shown), *collapsed]:
        is_years_worth = visible.period == "month" and visible.low * 12 == price
        in_its_currency = visible.unit in (_SIGNS.get(currency, visible.unit), currency.lower())
        if in_its_currency and (visible.low <= price <= visible.high or is_years_worth):
            return None
    return min((citation for citation, _ in shown), key=lambda c: len(c.quote), default=None)


def _has_untried_choices(states: list[CapturedState]) -> bool:
    """Tells whether a size or billing period was not tried, which may have the declared price."""
    tried = {state.step.change.control.selector for state in states if state.step.change}
    return any(
        not control.active
        and control.selector not in tried
        and not _NOT_A_VARIANT.search(fold(control.group))
        and (
            control.kind in ("radio", "select")
            or (control.kind in CHOICE_KINDS and BILLING_CHOICE.search(fold(control.text)))
        )
        for control in states[0].step.controls
    )


def _nodes(page: CapturedState) -> Iterator[_Node]:
    def visit(value: object, name: str, source: str, depth: int) -> Iterator[_Node]:
        if isinstance(value, dict):
            name = value["name"] if isinstance(value.get("name"), str) else name
            yield _Node(value, name, source)
            value = [v for key, v in value.items() if key not in ("shippingDetails", "isRelatedTo")]
        for inner in value if isinstance(value, list) and depth < _DEEPEST else ():
            yield from visit(inner, name, source, depth + 1)

    for source in page.step.head.json_ld:
        try:
            # Numbers stay as they were written, so that they can be quoted.
            document = json.loads(source, strict=False, parse_float=str, parse_int=str)
        except (ValueError, RecursionError):
            continue
        yield from visit(document, "", source, 0)


def _is_sold(node: _Node) -> bool:
    types = node.fields.get("@type")
    return any(
        isinstance(t, str) and t in _SOLD for t in (types if isinstance(types, list) else [types])
    )


def _parse_price(value: object) -> Decimal | None:
    try:
        price = Decimal(value.strip("$€£ ")) if isinstance(value, str) else None
    except InvalidOperation:
        return None
    return price if price is not None and price.is_finite() else None


def _cite(page: CapturedState, node: _Node, field: str) -> Citation:
    value = re.escape(str(node.fields[field]))
    written = re.search(rf'"{field}"\s*:\s*(?:"{value}"|{value}(?![\d.]))', node.source)
    return Citation(
        page.number, None, written[0] if written else str(node.fields[field]), "json_ld"
    )
