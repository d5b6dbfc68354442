"""Works out which headings, and which card, each block of a page stands under."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.snapshot.records import LABEL_LEVEL, TextBlock
from evident.evidence.snapshot.signs import LEADING_CROSS
from evident.evidence.text.amounts import DIGIT, MONEY
from evident.evidence.text.normalize import split_sentences

_MOST_HEADINGS = 2
_LONGEST_HEADING = 160
_LONGEST_PRICE_LINE = 60
_LONGEST_CARD = 1200
_DEEPEST_CARD = 60  # Cards are looked for in this many nested containers.
_CARD_LEVEL = LABEL_LEVEL + 1
_QUESTION_END = re.compile(r"[?？؟]\W{0,3}$")


class Section(NamedTuple):
    headings: tuple[str, ...]
    title: TextBlock | None  # the heading that it starts with, if it starts with one
    blocks: list[TextBlock]


class _OpenHeading(NamedTuple):
    text: str
    level: int
    depth: int  # It ends with the container at this depth, if no other heading ends it first.


def split_into_sections(page: Sequence[TextBlock]) -> Iterator[Section]:
    blocks = _name_cards([replace(b, level=_find_level(b)) for b in _drop_ornaments(page)])
    above: list[_OpenHeading] = []
    section = Section((), None, [])
    for index, (before, block) in enumerate(pairwise([TextBlock(""), *blocks])):
        still_open = [heading for heading in above if heading.depth <= block.fork]
        if block.zone != before.zone and "footer" in (block.zone, before.zone):
            still_open = []
        is_same_place = (block.zone, block.pdf_page) == (before.zone, before.pdf_page)
        if still_open == above and is_same_place and not block.level:
            section.blocks.append(block)
            continue
        yield section
        above = still_open
        if block.level:
            depth = _find_depth(block, blocks[index + 1 : index + 2], above)
            above = [h for h in above if h.level < block.level]
            above.append(_OpenHeading(block.text, block.level, depth))
        names = tuple(heading.text for heading in above[-_MOST_HEADINGS:])
        section = Section(names, block, []) if block.level else Section(names, None, [block])
    yield section


def split_at_outermost(blocks: list[TextBlock]) -> list[list[TextBlock]]:
    """Splits the blocks among the children of the container that holds them all."""
    depth = min((block.fork for block in blocks[1:]), default=0)
    edges = [0, *(n for n, block in enumerate(blocks) if n and block.fork == depth), len(blocks)]
    return [blocks[start:end] for start, end in pairwise(edges)]


def _drop_ornaments(page: Sequence[TextBlock]) -> Iterator[TextBlock]:
    """Leaves out blocks such as "+" and "→". A sign in a table's cell has a meaning, and stays."""
    fork = None
    for block in _attach_crosses(page):
        fork = block.fork if fork is None else min(fork, block.fork)
        if block.row or re.search(r"[^\W_]|[$€£¥₹]", block.text):
            yield replace(block, fork=fork)
            fork = None


def _attach_crosses(page: Sequence[TextBlock]) -> list[TextBlock]:
    """Gives a cross that stands alone to the neighbour with which it shares the smaller box."""
    blocks = [*page, TextBlock("")]
    for index, block in enumerate(page):
        is_cross = LEADING_CROSS.fullmatch(block.text) if block.text else block.sign == "no"
        if is_cross and not (block.row or block.is_link):
            near = index - 1 if block.fork > blocks[index + 1].fork else index + 1
            if any(map(str.isalnum, blocks[near].text)):
                blocks[near] = replace(blocks[near], sign="no")
    return blocks


def _find_level(block: TextBlock) -> int:
    """Returns its heading level. A question has one, and a bare price or a paragraph does not."""
    if block.row or block.zone == "menu" or len(block.text) > _LONGEST_HEADING:
        return 0
    if is_bare_price(block) or (is_price(block) and block.level == LABEL_LEVEL):
        return 0
    is_question = _QUESTION_END.search(block.text) and len(split_sentences(block.text)) <= 2
    return block.level or (LABEL_LEVEL if is_question else 0)


def _find_depth(heading: TextBlock, following: list[TextBlock], above: list[_OpenHeading]) -> int:
    """Returns the depth of the container with which the heading's section ends.

    A label's section ends with its own box. That of a small heading that follows one of the same
    level ends with the container that holds them.
    """
    if heading.level >= LABEL_LEVEL and following:
        return following[0].fork
    has_sibling = heading.level > 2 and any(other.level == heading.level for other in above)
    return min(block.fork for block in (heading, *following)) if has_sibling else 0


def _name_cards(blocks: list[TextBlock], depth: int = 0) -> list[TextBlock]:
    """Makes the name of each plan's or product's card its only heading."""
    if sum(map(is_price, blocks)) < 2 or depth == _DEEPEST_CARD:
        return blocks
    parts = [_name_cards(part, depth + 1) for part in split_at_outermost(blocks)]
    are_cards = sum(_may_be_card(part) and any(map(is_price, part)) for part in parts) > 1
    named = (_name_card(part) if are_cards and _may_be_card(part) else part for part in parts)
    return [block for part in named for block in part]


def _may_be_card(blocks: list[TextBlock]) -> bool:
    return (
        len(blocks) > 1
        and not is_price(blocks[0])
        and len(blocks[0].text) <= _LONGEST_PRICE_LINE
        and sum(len(block.text) for block in blocks) <= _LONGEST_CARD
        and not any(block.row or block.level == _CARD_LEVEL for block in blocks)
    )


def _name_card(blocks: list[TextBlock]) -> list[TextBlock]:
    """Makes the card's first heading its name. A badge like "Most popular" may precede it."""
    opening = enumerate(takewhile(lambda block: not is_price(block), blocks[:3]))
    name = next((n for n, block in opening if 0 < block.level < LABEL_LEVEL), 0)
    inside = min(block.fork for block in blocks[1:])
    rest = (replace(block, level=0, fork=inside) for block in blocks[name + 1 :])
    badges = (replace(block, level=0) for block in blocks[:name])
    return [*badges, replace(blocks[name], level=_CARD_LEVEL), *rest]


def is_price(block: TextBlock) -> bool:
    may_be_price = len(block.text) <= _LONGEST_PRICE_LINE and DIGIT.search(block.text)
    return bool(may_be_price and MONEY.search(block.text.lower()))


def is_bare_price(block: TextBlock) -> bool:
    """Tells whether the block is a price that does not say what it is for, as "from $9" is."""
    return is_price(block) and bool(MONEY.search(block.text.lower()[:10]))
