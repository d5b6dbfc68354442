"""Cuts a page's blocks into passages.

A passage never crosses a heading, a card or a table's row. It carries the headings above it, so
that "$49" is still the Team plan's price when it is read alone.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile

from msgspec.structs import replace

from evident.evidence.snapshot.records import (
    LONGEST_PASSAGE,
    Passage,
    PassageForm,
    TextBlock,
)
from evident.evidence.snapshot.sections import (
    Section,
    is_bare_price,
    is_price,
    split_at_outermost,
    split_into_sections,
)
from evident.evidence.snapshot.signs import LEADING_CROSS, read_sign
from evident.evidence.text.amounts import MONEY
from evident.evidence.text.normalize import clip_at_word, fold, split_sentences

MOST_PASSAGES = 2000
_LONGEST_ROW_NAME = 160
_PARAGRAPH = 100  # A block this long makes sense alone.
_LONGEST_READING = 600
# A link that shows an address or an amount says something by itself.
_DETAIL = re.compile(r"[@$€£]|\d{3}|\d[ -][a-z]")
_SENTENCE_END = re.compile(r"\w\.$")
# A few words above a page's first heading, such as "Pricing", only name the page.
_LABEL = re.compile(r"[a-zà-ž]+(?:[ &-]+[a-zà-ž]+){0,3}")


def cut_passages(blocks: Sequence[TextBlock]) -> tuple[Passage, ...]:
    passages = (p for section in split_into_sections(blocks) for p in _cut_section(section))
    worded = (p for p in passages if (p.zone, p.form) != ("menu", "link"))
    return tuple(dict.fromkeys(worded))[:MOST_PASSAGES]


def is_card(passage: Passage) -> bool:
    """Tells whether the passage starts with the name and the price of a plan or a product."""
    lines = passage.text.splitlines()
    return passage.headings[-1:] == tuple(lines[:1]) and any(
        MONEY.search(fold(line[:30])) for line in lines[:4]
    )


def _cut_section(section: Section) -> Iterator[Passage]:
    headings, title, blocks = section
    if title and is_price(title):  # A heading such as "Starter: $9" is content too.
        blocks = [title, *blocks]
        title = None
    if title and not blocks:
        yield Passage(title.text, headings[:-1], "", "heading", title.zone, title.pdf_page)
    for row, grouped in groupby(blocks, key=lambda block: block.row):
        if row:
            yield from _cut_row(list(grouped), headings)
            continue
        for group in _split_off_buttons(_group_blocks(list(grouped))):
            named = [title] if title and group[0] is blocks[0] and _needs_name(group, title) else []
            yield _build_passage(named + group, headings)


def _needs_name(group: list[TextBlock], title: TextBlock) -> bool:
    """Tells whether the group is a card or a list, which is quoted with its heading."""
    is_list = len(group) > 1 and title.level > 1
    return (is_list or is_bare_price(group[0])) and _fits([title, *group])


def _split_off_buttons(groups: Iterable[list[TextBlock]]) -> Iterator[list[TextBlock]]:
    """Separates a closing "Learn more" from the text before it."""
    for group in groups:
        end = len(group) - len(list(takewhile(_is_bare_link, reversed(group))))
        yield from filter(None, (group[:end], group[end:]))


def _group_blocks(blocks: list[TextBlock]) -> Iterator[list[TextBlock]]:
    """Yields the blocks in groups that fit a passage. It keeps a container whole if it can."""
    if len(blocks) == 1:
        yield from ([piece] for piece in _split_long_block(blocks[0]))
        return
    group: list[TextBlock] = []
    for part in split_at_outermost(blocks):
        if group and not _belong_together(group, part):
            yield group
            group = []
        if _fits(part):
            group += part
        else:
            yield from _group_blocks(part)
    if group:
        yield group


def _belong_together(group: list[TextBlock], part: list[TextBlock]) -> bool:
    are_paragraphs = min(len(group[-1].text), len(part[0].text)) >= _PARAGRAPH
    return _fits([*group, *part]) and not are_paragraphs


def _fits(blocks: list[TextBlock]) -> bool:
    return sum(len(block.text) + 1 for block in blocks) <= LONGEST_PASSAGE + 1


def _split_long_block(block: TextBlock) -> list[TextBlock]:
    """Splits a block between sentences, and a sentence that is too long between words."""
    if len(block.text) <= LONGEST_PASSAGE:
        return [block]
    pieces, start, end = [], 0, 0
    for sentence in split_sentences(block.text):
        for part in _split_long_sentence(sentence):
            at = block.text.find(part, end)
            if at + len(part) - start > LONGEST_PASSAGE:
                pieces.append(block.text[start:end])
                start = at
            end = at + len(part)
    return [replace(block, text=text) for text in (*pieces, block.text[start:end]) if text]


def _split_long_sentence(sentence: str) -> list[str]:
    if len(sentence) <= LONGEST_PASSAGE:  # Wrapping is slow, even if there is nothing to wrap.
        return [sentence]
    return textwrap.wrap(sentence, LONGEST_PASSAGE, break_on_hyphens=False)


def _build_passage(blocks: list[TextBlock], headings: tuple[str, ...]) -> Passage:
    text = "\n".join(block.text for block in blocks)
    reading = "\n".join(map(_spell_out, blocks))
    form: PassageForm = "prose" if any(len(b.text) >= _PARAGRAPH for b in blocks) else "list"
    if all(_is_bare_link(block) for block in blocks if not block.level):
        form = "link"
    elif not headings and _LABEL.fullmatch(text.lower()):
        form = "heading"
    last = blocks[-1]
    crossed = tuple(filter(None, (b.text if _has_cross(b) else b.struck for b in blocks)))
    reading *= reading != text
    return Passage(text, headings, reading, form, last.zone, last.pdf_page, crossed=crossed)


def _is_bare_link(block: TextBlock) -> bool:
    is_label = len(block.text) < _PARAGRAPH and not _SENTENCE_END.search(block.text)
    return block.is_link and is_label and not _DETAIL.search(block.text)


def _has_cross(block: TextBlock) -> bool:
    return block.sign == "no" or bool(LEADING_CROSS.match(block.text))


def _spell_out(block: TextBlock) -> str:
    if _has_cross(block):
        return f"Not included: {LEADING_CROSS.sub('', block.text, 1).strip()}"
    if block.struck:
        return block.text.replace(block.struck, f"(crossed out: {block.struck}) ", 1).strip()
    return block.text


def _cut_row(cells: list[TextBlock], headings: tuple[str, ...]) -> Iterator[Passage]:
    """Makes one passage of a row, or one of each cell if the row is too long."""
    worded = [cell for cell in cells if cell.text]
    if not worded:
        return
    if _fits(worded):
        text = "\n".join(cell.text for cell in worded)
        read = tuple(_read_cells(cells))
        named = (f"{column}: {value}" if column else value for column, value in read)
        reading = clip_at_word("; ".join(named), _LONGEST_READING)
        struck = tuple(cell.struck for cell in cells if cell.struck)
        yield Passage(text, headings, reading, "row", cells[0].zone, cells=read, crossed=struck)
        return
    name = clip_at_word(worded[0].text, _LONGEST_ROW_NAME)
    for column, blocks in groupby(worded, key=lambda cell: cell.column):
        labels = tuple(filter(None, (*headings[-1:], name, column)))
        yield from (_build_passage(group, labels) for group in _group_blocks(list(blocks)))


def _read_cells(cells: list[TextBlock]) -> Iterator[tuple[str, str]]:
    for column, blocks in groupby(cells, key=lambda cell: cell.column):
        yield column, ", ".join(map(_read_cell, blocks))


def _read_cell(cell: TextBlock) -> str:
    is_symbol = not any(map(str.isalnum, cell.text))
    return (is_symbol and (cell.sign or read_sign(cell.text))) or _spell_out(cell)
