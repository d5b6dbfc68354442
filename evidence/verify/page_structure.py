"""Infers a page's containers, tables and labels from its flat list of elements."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evident.evidence.capture.step import Element
from evident.evidence.text.amounts import MONEY, find_prices
from evident.evidence.text.normalize import fold

MAX_CARD_ELEMENTS = 40
_BADGE = re.compile(
    r"(?:most )?popular|recommended|best (?:value|seller)|new|sale|save \d+ ?%"
    r"|(?:limited|special)(?:[ -]time)? offer"
)
_NUMBERED = re.compile(r"(.+) \[(\d{1,3})\]")
_ROW_TOLERANCE = 8  # The tops of a row's cells may differ by this many pixels.
_LIST_ITEM = re.compile(r"(?:^| )li:nth-of-type\(\d+\)$")


def infer_visual_structure(elements: Sequence[Element]) -> list[Element]:
    """Returns the elements with the structure that a reader sees, where the markup differs.

    A price that is marked up as a heading becomes plain text, and the first row of a grid becomes
    the headers of its columns.
    """
    page = [replace(e, level=0) if e.level and is_price(e.text) else e for e in elements]
    headers = range(0)
    for row in _list_rows(page):
        if len(row) > 2 and len(row) - len(headers) in (0, 1):  # The corner cell may be empty.
            for header, cell in zip(reversed(headers), reversed(row[1:]), strict=False):
                if not set(page[cell].headers) - {row[0]}:
                    page[cell] = replace(page[cell], headers=(row[0], header))
        elif len(row) > 1 and all(_is_column_header(page[i]) for i in row):
            headers = row
        else:
            headers = range(0)
    return page


def _list_rows(page: Sequence[Element]) -> Iterator[range]:
    start = 0
    for index, element in enumerate(page):
        if abs(element.top - page[start].top) > _ROW_TOLERANCE and start not in element.headers:
            yield range(start, index)
            start = index
    yield range(start, len(page))


def _is_column_header(element: Element) -> bool:
    return element.role not in ("link", "control") and is_label(element)


def is_price(text: str) -> bool:
    """Tells whether the text is a price with at most a few words after it."""
    return bool(MONEY.match(fold(text))) and len(text.split()) <= 6


def is_list_item(element: Element) -> bool:
    return bool(_LIST_ITEM.search(element.selector))


def list_containers(elements: Sequence[Element], member: int) -> Iterator[range]:
    """Yields the containers around an element as ranges, from the smallest to the whole page.

    Only containers that add an element count, so a new wrapper or class changes none of them.
    """
    low, high = member, member + 1
    while low > 0 or high < len(elements):
        edges = (i for i in (low, high) if 0 < i < len(elements))
        depth = max(elements[i].fork for i in edges)
        while low > 0 and elements[low].fork >= depth:
            low -= 1
        while high < len(elements) and elements[high].fork >= depth:
            high += 1
        yield range(low, high)


def is_label(element: Element) -> bool:
    """Tells whether the element could name what follows, as a heading or a plan's name does."""
    text = fold(element.text).strip(" +-")
    if element.role == "generated":  # This is a badge that a stylesheet draws.
        return False
    if element.level or (element.role == "control" and len(text) <= 200) or text.endswith("?"):
        return any(map(str.isalpha, text))
    return (
        len(text) <= 60
        and len(text.split()) <= 5
        and any(map(str.isalpha, text))
        and not text.endswith((".", "!", "。"))
        and not (find_prices(text) or _BADGE.fullmatch(text) or is_list_item(element))
    )


def parse_numbered_label(label: str) -> tuple[str, int] | None:
    """Splits a label such as "Details [2]" into its text and its position, counted from 1."""
    found = _NUMBERED.fullmatch(label)
    return (found[1], int(found[2])) if found else None


def remove_struck_text(element: Element) -> str:
    """Returns the element's text without the parts that are crossed out."""
    struck = [
        r"\s*".join(map(re.escape, m.text.split())) for m in element.marks if m.kind == "struck"
    ]
    # Generated text may be in the middle of the crossed-out text.
    text = element.shown if all(re.search(part, element.shown) for part in struck) else element.text
    for part in struck:
        text = re.sub(part, " ", text, count=1)
    return text
