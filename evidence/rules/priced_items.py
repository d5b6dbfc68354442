"""Finding the priced items on a page: a plan's card, a product's tile, a row of a price table."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evident.evidence.capture.step import Element
from evident.evidence.rules.site_evidence import CapturedState
from evident.evidence.text.amounts import Quantity, prices
from evident.evidence.text.normalize import fold, split_words

_LONGEST_PRICE = 70
_LOOK_BACK = 4
_LONGEST_CARD = 25
_NOT_A_NAME = re.compile(
    r"\b(?:pric\w+|costs?|plans|total|subtotal|tax|vat|from|start\w* at|just|only|now|was|sale"
    r"|popular|recommended|best value|new|monthly|annual\w*|yearly|billed|per|save|shipping"
    r"|discount|amount|revenue|sales|balance|profit|income|expenses?|budget|earnings|orders?"
    r"|average|avg)\b"
)
_A_SENTENCE = re.compile(
    r"(?<!\bmo)(?<!\byr)[.!?]$|\b(?:is|are|costs?|over|above|under|of|get|save|includes?)\b"
)
_NUMBERING = re.compile(r"^(?:\d+[.)] |the )")
_KIND = re.compile(r"\s(?:plan|tier|package|edition|subscription)\W*$|\W+$")


class Offer(NamedTuple):
    """A named item with one price. `label` and `element` are the indexes of the two."""

    name: str  # folded, without "plan"
    label: int
    element: int
    price: Quantity
    members: range  # the indexes of the elements that describe this offer


def current_prices(element: Element) -> list[Quantity]:
    """Returns the prices that are not struck through, reading raised digits as cents."""
    text = element.text
    for mark in element.marks:
        if mark.kind == "struck":
            text = text.replace(mark.text, " ", 1)
        elif mark.kind == "raised":
            text = re.sub(rf"(?<=\d){re.escape(mark.text)}(?!\d)", f".{mark.text}", text, count=1)
    return prices(text)


def find_offers(state: CapturedState) -> list[Offer]:
    """Returns each price on the page that has a name, with the elements of its card."""
    elements = state.step.elements
    found = list(_find_named_prices(elements))
    starts = [*(label for _, label, _, _ in found[1:]), len(elements)]
    return [
        Offer(name, label, index, price, range(label, _card_end(elements, label, index, following)))
        for (name, label, index, price), following in zip(found, starts, strict=False)
    ]


def _find_named_prices(elements: Sequence[Element]) -> Iterator[tuple[str, int, int, Quantity]]:
    previous = -1
    for index, element in enumerate(elements):
        if len(element.text) > _LONGEST_PRICE or element.role == "code":
            continue
        found = current_prices(element)
        if len(found) != 1 or _A_SENTENCE.search(fold(element.text)):
            continue
        before = fold(element.text).partition(found[0].shown)[0]
        if own := _read_name(before):
            name, label = own, index
        elif (
            len(split_words(before)) <= 2
            and (at := _find_label(elements, index, previous)) is not None
        ):
            name, label = _read_name(elements[at].text), at
        else:
            continue
        previous = index
        # The period is often the next element: "$29", "per month".
        following = elements[index + 1].text if index + 1 < len(elements) else ""
        joined = prices(f"{found[0].shown} {following}")[0]
        yield name, label, index, found[0]._replace(period=found[0].period or joined.period)


def _find_label(elements: Sequence[Element], index: int, previous: int) -> int | None:
    if heads := elements[index].headers:
        named = [head for head in heads if _read_name(elements[head].text)]
        return named[0] if len(named) == 1 else None  # With two names, it is in a grid of prices.
    near = range(index - 1, max(previous, index - _LOOK_BACK - 1), -1)
    heading = next((at for at in near if elements[at].role == "heading"), None)
    if heading is not None and _read_name(elements[heading].text):
        return heading
    after_heading = (at for at in near if heading is None or at > heading)
    return next((at for at in after_heading if _read_name(elements[at].text, most_words=3)), None)


def _read_name(text: str, most_words: int = 5) -> str:
    name = _KIND.sub("", _NUMBERING.sub("", fold(text)).partition(". ")[0])
    is_name = (
        0 < len(split_words(name)) <= most_words
        and not _NOT_A_NAME.search(name)
        and not prices(name)
    )
    return name if is_name and re.search(r"[^\W\d]", name) else ""


def _card_end(elements: Sequence[Element], label: int, price: int, following: int) -> int:
    if elements[price].headers:
        return label + 1
    limit = min(max(following, price + 1), price + _LONGEST_CARD, len(elements))
    return next((at for at in range(price + 1, limit) if elements[at].role == "heading"), limit)
