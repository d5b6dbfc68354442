"""A page's nesting and its labels, as far as they can be told from its elements."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evident.evidence.capture.step import Element
from evident.evidence.text.amounts import MONEY, prices
from evident.evidence.text.normalize import fold

LARGEST_CARD = 40  # elements
_BADGE = re.compile(
    r"(?:most )?popular|recommended|best (?:value|seller)|new|sale|save \d+ ?%"
    r"|(?:limited|special)(?:[ -]time)? offer"
)
_NUMBERED = re.compile(r"(.+) \[(\d{1,3})\]")
_ONE_LINE = 8  # pixels by which the tops of a row's cells may differ
_LIST_ITEM = re.compile(r"(?:^| )li:nth-of-type\(\d+\)$")


def as_laid_out(elements: Sequence[Element]) -> list[Element]:
    """With the structure that a reader sees, where the markup says otherwise.

    A price set as a heading heads nothing, and a grid's first row heads its columns.
    """
    page = [replace(e, level=0) if e.level and is_price(e.text) else e for e in elements]
    heads = range(0)
    for row in _rows(page):
        if len(row) > 2 and len(row) - len(heads) in (0, 1):  # the corner may be empty
            for head, cell in zip(reversed(heads), reversed(row[1:]), strict=False):
                if not set(page[cell].headers) - {row[0]}:
                    page[cell] = replace(page[cell], headers=(row[0], head))
        elif len(row) > 1 and all(_heads_a_column(page[at]) for at in row):
            heads = row
        else:
            heads = range(0)
    return page


def _rows(page: Sequence[Element]) -> Iterator[range]:
    start = 0
    for at, element in enumerate(page):
        if abs(element.top - page[start].top) > _ONE_LINE and start not in element.headers:
            yield range(start, at)
            start = at
    yield range(start, len(page))


def _heads_a_column(element: Element) -> bool:
    return element.role not in ("link", "control") and is_label(element)


def is_price(text: str) -> bool:
    """Whether it is a price and little else."""
    return bool(MONEY.match(fold(text))) and len(text.split()) <= 6


def is_list_item(element: Element) -> bool:
    return bool(_LIST_ITEM.search(element.selector))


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
    if element.role == "generated":  # a badge that a stylesheet draws
        return False
    if element.level or (element.role == "control" and len(text) <= 200) or text.endswith("?"):
        return any(map(str.isalpha, text))
    return (
        len(text) <= 60
        and len(text.split()) <= 5
        and any(map(str.isalpha, text))
        and not text.endswith((".", "!", "。"))
        and not (prices(text) or _BADGE.fullmatch(text) or is_list_item(element))
    )


def parse_numbered_label(label: str) -> tuple[str, int] | None:
    """Splits a label such as "Details [2]" into its text and its position, counted from 1."""
    found = _NUMBERED.fullmatch(label)
    return (found[1], int(found[2])) if found else None


def unstruck(element: Element) -> str:
    """Its text without what is crossed out, which a page no longer says."""
    struck = [
        r"\s*".join(map(re.escape, m.text.split())) for m in element.marks if m.kind == "struck"
    ]
    # Generated text may stand in the middle of what is crossed out.
    text = element.shown if all(re.search(part, element.shown) for part in struck) else element.text
    for part in struck:
        text = re.sub(part, " ", text, count=1)
    return text
