"""A page's nesting and its labels, as far as they can be told from its elements."""

import re
from collections.abc import Iterator, Sequence

from evidence.quantities import prices
from evidence.step import Element
from evidence.text import fold

LARGEST_CARD = 40  # elements
_BADGE = re.compile(r"(?:most )?popular|recommended|best (?:value|seller)|new|sale|save \d+ ?%")
_LIST_ITEM = re.compile(r"(?:^| )li:nth-of-type\(\d+\)$")


def boxes(elements: Sequence[Element], index: int) -> Iterator[range]:
    """The ever larger runs of elements that share a container with this one, up to the page.

    Only containers that add an element count, so a new wrapper or class changes none of them.
    """
    low, high = index, index + 1
    while low > 0 or high < len(elements):
        edges = (at for at in (low, high) if 0 < at < len(elements))
        depth = max(elements[at].fork for at in edges)
        while low > 0 and elements[low].fork >= depth:
            low -= 1
        while high < len(elements) and elements[high].fork >= depth:
            high += 1
        yield range(low, high)


def is_label(element: Element) -> bool:
    """Whether it could be the name of what follows: a heading, a question, a plan's name."""
    text = fold(element.text).strip(" +-")
    if element.level or (element.role == "control" and len(text) <= 200) or text.endswith("?"):
        return any(map(str.isalpha, text))
    return (
        len(text) <= 60
        and len(text.split()) <= 5
        and any(map(str.isalpha, text))
        and not text.endswith((".", "!", "。"))
        and not (prices(text) or _BADGE.fullmatch(text) or _LIST_ITEM.search(element.selector))
    )


def unstruck(element: Element) -> str:
    """Its text without what is crossed out, which a page no longer says."""
    text = element.text
    for mark in element.marks:
        text = text.replace(mark.text, " ", 1) if mark.kind == "struck" else text
    return text
