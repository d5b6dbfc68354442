"""Finds the priced items on a rendered page: a plan's card, a product's tile, a table's row."""

import re
from typing import NamedTuple

from evident.evidence.capture.step import Element
from evident.evidence.facts.items import list_prices
from evident.evidence.facts.locales import load_currencies
from evident.evidence.facts.sentences import list_sentences
from evident.evidence.findings.records import Citation
from evident.evidence.questions.locate import PassageLocator
from evident.evidence.rules.site_evidence import CapturedState
from evident.evidence.snapshot.rendered import list_pages_as_rendered
from evident.evidence.text.amounts import Quantity, find_prices


class Offer(NamedTuple):
    key: str  # of its name
    citation: Citation
    price: Quantity


def current_prices(element: Element) -> list[Quantity]:
    """Returns the prices that are not struck through, reading raised digits as cents."""
    text = element.text
    for mark in element.marks:
        if mark.kind == "struck":
            text = text.replace(mark.text, " ", 1)
        elif mark.kind == "raised":
            text = re.sub(rf"(?<=\d){re.escape(mark.text)}(?!\d)", f".{mark.text}", text, count=1)
    return find_prices(text, load_currencies().money)


def find_offers(state: CapturedState) -> list[Offer]:
    steps = [state.step]
    locator, offers = PassageLocator(steps), []
    for listed in list_prices(list_sentences(list_pages_as_rendered(steps), "en")):
        if found := locator.find_side(listed.to_side()):
            for price in current_prices(state.step.elements[found.element]):
                billed = price._replace(period=price.period or listed.value.period)
                offers.append(Offer(listed.item, state.cite(found.element), billed))
    return offers
