"""The rules for declared prices and names that differ from those that a visitor sees."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from babel.numbers import get_currency_symbol

from evident.evidence.capture.step import CHOICE_KINDS
from evident.evidence.capture.structured_data import DeclaredItem, list_declared_items
from evident.evidence.facts.items import name_item
from evident.evidence.facts.locales import load_currencies
from evident.evidence.findings.records import Citation, Finding
from evident.evidence.rules.priced_items import current_prices, find_offers
from evident.evidence.rules.site_evidence import CapturedState, Site
from evident.evidence.snapshot.page_kinds import SIDE_PAGES, classify_page
from evident.evidence.text.amounts import Quantity, find_prices
from evident.evidence.text.lexicon import BILLING_CHOICE, STOP_WORDS
from evident.evidence.text.normalize import clip, fold, split_words

_SOLD = {
    "Product", "ProductGroup", "SoftwareApplication", "WebApplication", "Service", "Course", "Book",
    "Event",
}  # fmt: skip
_NOT_A_VARIANT = re.compile("currenc|countr|region|langu|quantit|qty|sort")
_NOT_THE_PRICE = re.compile(
    "ListPrice|Strikethrough|MSRP|SRP|InvoicePrice|MinimumAdvertised|Regular"
)
# Where part of a page is missing, one of these may be the only price that is left.
_SIDE_CHARGE = re.compile(r"\b(?:shipping|delivery|postage|orders? over|save|off|deposit|gift)\b")
_SHARED_SIGNS = ("$", "¥", "kr")


class _DeclaredPrice(NamedTuple):
    item: DeclaredItem
    field: str
    low: Decimal
    high: Decimal

    @property
    def currency(self) -> str:
        return str(self.item.fields.get("priceCurrency", "")).upper()[:3]


class _ShownPrice(NamedTuple):
    citation: Citation
    price: Quantity


def check_declared_prices(site: Site) -> Iterator[Finding]:
    for page in site.pages:
        states = site.states_of(page)
        if any(state.step.text_truncated for state in states) or _has_untried_choices(states):
            continue
        if not (mismatch := next(_list_mismatches(states), None)):
            continue
        price, shown = mismatch
        amount = str(price.low) if price.low == price.high else f"{price.low} to {price.high}"
        declared = f"{amount} {price.currency}".strip()
        for_what = f" for {clip(price.item.name, 60)}" if price.item.name else ""
        yield Finding(
            rule="declared_price",
            # What the site's own code did not get to draw may be the declared price.
            kind="observed" if all(s.step.has_own_content for s in states) else "hypothesis",
            check="declared_information",
            priority="high",
            title=f"{page.name} declares a price of {declared} that the page does not show",
            why=f"Its structured data gives {declared}{for_what} while a visitor sees "
            f"“{clip(shown.quote, 60)}”. Search results and AI answers may quote the declared one.",
            change="Generate the declared price from the same value as the visible price.",
            acceptance=f"Each price that {page.name} declares is the one shown for that offer.",
            citations=(
                Citation(page.number, None, price.item.quote(price.field), "json_ld"),
                shown,
            ),
        )


def check_declared_names(site: Site) -> Iterator[Finding]:
    for page in site.pages:
        sold = _list_sold(page)
        if len(sold) != 1 or page.heading is None or not page.is_whole:
            continue
        if _is_unseen(sold[0].name, site.states_of(page)):
            yield Finding(
                rule="declared_name",
                check="declared_information",
                priority="medium",
                title=f"{page.name} declares a name that the page does not use",
                why=f"Its structured data calls the offer “{clip(sold[0].name, 60)}”, so a buyer "
                "who meets that name in search or an AI answer will not find it here.",
                change="Use the name that the page shows in its structured data too.",
                acceptance=f"The name that {page.name} declares is visible on the page.",
                citations=(
                    Citation(page.number, None, sold[0].quote("name"), "json_ld"),
                    page.cite(page.heading),
                ),
            )


def shows_declared_prices(site: Site, page: CapturedState) -> bool:
    """Tells whether the page declares prices, and shows each of them."""
    states = site.states_of(page)
    has_both = any(_list_declared_prices(page)) and bool(_list_shown_prices(states))
    return has_both and not any(_list_mismatches(states))


def shows_declared_name(site: Site, page: CapturedState) -> bool:
    """Tells whether the page declares something for sale, and uses the name of each such thing."""
    names = [item.name for item in _list_sold(page)]
    return bool(names) and not any(_is_unseen(name, site.states_of(page)) for name in names)


def _list_mismatches(states: Sequence[CapturedState]) -> Iterator[tuple[_DeclaredPrice, Citation]]:
    """An offer that has a card is compared with that. The page's own variants count as one."""
    if not (declared := list(_list_declared_prices(states[0]))):
        return
    cards: defaultdict[str, list[_ShownPrice]] = defaultdict(list)
    for offer in (offer for state in states for offer in find_offers(state)):
        cards[offer.key].append(_ShownPrice(offer.citation, offer.price))
    groups: defaultdict[tuple[str, str], list[_DeclaredPrice]] = defaultdict(list)
    sold = {item.name for item in _list_sold(states[0])}
    for price in declared:
        name, is_variant = price.item.name, "hasVariant" in price.item.path
        names = () if is_variant else (name_item(name), name_item(name.rpartition(" ")[2]))
        card = next((each.key for each in names if each and each.key in cards), "")
        groups[card, name * (name in sold)].append(price)
    folded = [p for state in states for c in state.step.controls for p in find_prices(c.hint)]
    for (card, product), group in groups.items():
        if not (card or _is_own_offer(states[0], group, {product} if product else sold)):
            continue
        shown = cards[card] if card else _list_shown_prices(states)
        visible = [*(each.price for each in shown), *folded]
        if shown and not any(_agrees(price, each) for price in group for each in visible):
            yield group[0], min((each.citation for each in shown), key=lambda c: len(c.quote))


def _is_own_offer(
    page: CapturedState, declared: Sequence[_DeclaredPrice], products: set[str]
) -> bool:
    """A site may declare its products on every page, and a product its neighbours."""
    if classify_page(page.step.url) in (*SIDE_PAGES, "terms", "help", "contact"):
        return False
    named = set(split_words(f"{page.heading_text} {page.step.title}"))
    sold = [set(split_words(name)) - STOP_WORDS for name in products]
    is_catalogue = all("hasOfferCatalog" in price.item.path for price in declared)
    return not is_catalogue and (
        not sold or any(2 * len(name & named) > len(name) for name in sold)
    )


def _list_declared_prices(page: CapturedState) -> Iterator[_DeclaredPrice]:
    for item in list_declared_items(page.step.head):
        if _NOT_THE_PRICE.search(str(item.fields.get("priceType", ""))):
            continue
        if price := _parse_price(item.fields.get("price")):
            yield _DeclaredPrice(item, "price", price, price)
        elif low := _parse_price(item.fields.get("lowPrice")):
            yield _DeclaredPrice(
                item, "lowPrice", low, _parse_price(item.fields.get("highPrice")) or low
            )


def _list_shown_prices(states: Sequence[CapturedState]) -> list[_ShownPrice]:
    return [
        _ShownPrice(state.cite(index), price)
        for state in states
        for index, element in enumerate(state.step.elements)
        if not (state.step.degraded and _SIDE_CHARGE.search(fold(element.text)))
        for price in current_prices(element)
    ]


def _agrees(declared: _DeclaredPrice, visible: Quantity) -> bool:
    is_years_worth = visible.period == "month" and visible.low * 12 == declared.low
    overlaps = visible.low <= declared.high and declared.low <= visible.high
    return (overlaps or is_years_worth) and _may_be_in(declared.currency, visible.unit)


def _may_be_in(currency: str, sign: str) -> bool:
    """Many countries write their own dollar as "$", and their own crown as "kr"."""
    symbol = get_currency_symbol(currency, "en")
    if sign in _SHARED_SIGNS:
        return sign in symbol or symbol == currency
    code = load_currencies().codes.get(sign, currency)
    return not currency or code == currency or (len(sign) == 1 and sign.isalpha())


def _is_unseen(name: str, states: list[CapturedState]) -> bool:
    seen = fold(" ".join([*(s.step.text for s in states), *(k.text for k in states[0].step.links)]))
    own = [word for word in split_words(name) if word not in STOP_WORDS]
    return bool(own) and 2 * sum(word not in seen for word in own) >= len(own)


def _has_untried_choices(states: list[CapturedState]) -> bool:
    """Tells whether a size or billing period was not tried, which may have the declared price."""
    tried = {state.step.change.control.selector for state in states if state.step.change}
    shown = {control.selector for control in states[0].step.controls if control.active}
    has_tried_billing = any(
        s.step.change and BILLING_CHOICE.search(fold(s.step.change.control.text)) for s in states
    )
    return any(
        not control.active
        and control.selector not in tried
        and not _NOT_A_VARIANT.search(fold(control.group))
        and (
            control.kind in ("radio", "select")
            or (
                control.kind in CHOICE_KINDS
                and BILLING_CHOICE.search(fold(control.text))
                and not (has_tried_billing and control.selector in shown)
            )
        )
        for control in states[0].step.controls
    )


def _list_sold(page: CapturedState) -> list[DeclaredItem]:
    items = (item for item in list_declared_items(page.step.head) if "hasVariant" not in item.path)
    return [item for item in items if _SOLD.intersection(item.types) and item.quote("name")]


def _parse_price(value: object) -> Decimal | None:
    try:
        price = Decimal(value.strip("$€£ ")) if isinstance(value, str) else None
    except InvalidOperation:
        return None
    return price if price is not None and price.is_finite() else None
