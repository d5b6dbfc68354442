"""Reads a page's source into blocks of text, each with its place in the page's structure."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from evident.evidence.snapshot.records import LABEL_LEVEL, TextBlock, Zone
from evident.evidence.snapshot.signs import read_sign
from evident.evidence.text.normalize import clip_at_word

_MOST_BLOCKS = 20_000
_LONGEST_LABEL = 120
_LONGEST_COLUMN = 50
_UNREAD = frozenset(
    {"noscript", "title", "select", "iframe", "object", "video", "audio", "canvas", "-comment"}
)
_ICONS = frozenset({"svg", "img", "i", "span"})
_INLINE = frozenset({
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i",
    "img", "ins", "kbd", "mark", "nobr", "q", "s", "samp", "small", "span", "strike", "strong",
    "sub", "sup", "svg", "time", "tt", "u", "var", "wbr",
})  # fmt: skip
# Without attributes, these common elements change nothing about what is inside them.
_PLAIN = frozenset({"p", "div", "li", "ul", "ol", "dd", "tr", "pre", "code", "em", "blockquote"})
_LEVELS = {**{f"h{n}": n for n in range(1, 7)}, "summary": LABEL_LEVEL, "dt": LABEL_LEVEL}
_ZONE_OF_TAG: dict[str, Zone] = {"nav": "menu", "footer": "footer"}
_ZONE_OF_ROLE: dict[str, Zone] = {"navigation": "menu", "menu": "menu", "contentinfo": "footer"}
_REVIEW = re.compile(
    r"testimon|temoign|(?<![a-z])(?:(?:reviews?|comments?)(?![a-z])|bewertung|avis$)"
)
_CONSENT = re.compile(r"cookie-?(?:banner|bar|consent|notice|popup)|onetrust")
# These classes say what a container has or allows, and not what it is.
_STATE = re.compile(r"^(?:has|with|no|is|show)[-_]|[-_](?:open|closed|enabled)$")
_UNAVAILABLE = re.compile(
    r"(?:^|[\s_-])(?:not-included|excluded|unavailable|not-available)(?:\s|$)", re.IGNORECASE
)


class _Context(NamedTuple):
    """What an element passes on to everything inside it."""

    level: int = 0
    zone: Zone = "main"
    is_link: bool = False
    is_bold: bool = False
    is_struck: bool = False
    is_unavailable: bool = False
    row: int = 0
    column: str = ""


class _Icon(NamedTuple):
    sign: Literal["yes", "no"]
    context: _Context


def read_blocks(body: LexborNode) -> list[TextBlock]:
    """Returns the text in document order. It includes text that is hidden from visitors."""
    reader = _BlockReader()
    # Pages can nest deeper than Python can recurse, so the open elements are kept in a list.
    open_elements = [(body.iter(include_text=True), _Context(), True)]
    while open_elements and len(reader.blocks) < _MOST_BLOCKS:
        children, context, is_block = open_elements[-1]
        depth = len(open_elements)
        if (node := next(children, None)) is None:
            open_elements.pop()
            if is_block:
                reader.end_block(depth - 1)
        elif (tag := node.tag or "") == "-text":
            reader.add_text(node.text_content or "", context)
        elif tag == "br":
            reader.add_text(" ", context)
        elif inner := reader.enter(node, tag, context):
            if is_block := tag not in _INLINE:
                reader.end_block(depth)
            open_elements.append((node.iter(include_text=True), inner, is_block))
    reader.end_block(0)
    return reader.blocks


class _BlockReader:
    def __init__(self) -> None:
        self.blocks: list[TextBlock] = []
        self._pieces: list[str] = []
        self._worded: list[tuple[str, _Context]] = []  # The pieces that are more than white space.
        self._icon: _Icon | None = None  # A tick or a cross that no block has taken yet.
        self._fork = 0
        self._rows = 0
        self._cells: dict[int, tuple[int, str]] = {}  # Each cell's row and column, by its node.

    def enter(self, node: LexborNode, tag: str, outer: _Context) -> _Context | None:
        """Returns the context inside the element, or None if its content is not to be read."""
        attributes = node.attributes
        if not attributes and tag in _PLAIN:
            return outer
        names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}"
        role = attributes.get("role") or ""
        is_cookie_dialog = role == "dialog" and "cookie" in names.lower()
        if tag in _UNREAD or is_cookie_dialog or _is_named(node, names, _CONSENT):
            return None
        if tag in _ICONS and (tag == "svg" or not node.child):
            label = attributes.get("aria-label") or attributes.get("alt") or attributes.get("title")
            symbol = node.css_first("use") if tag == "svg" else None
            source = " ".join(filter(None, symbol.attributes.values())) if symbol else ""
            source = (attributes.get("src") or source)[-60:]
            if not outer.is_link and (sign := read_sign(label or "", f"{names} {source}")):
                self._icon = _Icon(sign, outer)
            return None
        if tag == "input" and attributes.get("type") in ("submit", "button"):
            self.add_text(f" {attributes.get('value') or ''} ", outer._replace(is_link=True))
        if tag == "table":
            self._cells.update(self._place_cells(node))
        if tag in ("span", "a") and (before := node.prev) and before.tag in ("span", "a"):
            self._pieces.append(" ")  # Styles usually set neighbours like these apart.
        row, column = self._cells.get(node.mem_id, (outer.row, outer.column))
        zone = _ZONE_OF_TAG.get(tag) or _ZONE_OF_ROLE.get(role)
        return _Context(
            _LEVELS.get(tag, outer.level),
            "review"
            if outer.zone == "review" or _is_named(node, names, _REVIEW)
            else zone or outer.zone,
            outer.is_link or tag in ("a", "button", "label"),
            outer.is_bold or tag in ("b", "strong"),
            outer.is_struck or tag in ("s", "del", "strike"),
            outer.is_unavailable or (tag == "li" and bool(_UNAVAILABLE.search(names))),
            row,
            column,
        )

    def add_text(self, text: str, context: _Context) -> None:
        self._pieces.append(text)
        if text.strip():
            self._worded.append((text, context))

    def end_block(self, depth: int) -> None:
        """Ends the block at an element's edge. `depth` is that of the element's parent."""
        icon = self._icon
        if self._worded:
            self.blocks.append(self._build_block())
            self._icon, self._fork = None, depth
        elif icon:
            cell = icon.context
            self.blocks.append(
                TextBlock("", 0, self._fork, cell.zone, False, cell.row, cell.column, icon.sign)
            )
            self._icon, self._fork = None, depth
        self._fork = min(self._fork, depth)
        self._pieces, self._worded = [], []

    def _build_block(self) -> TextBlock:
        text, first = " ".join("".join(self._pieces).split()), self._worded[0][1]
        is_label = len(text) <= _LONGEST_LABEL and all(s.is_bold for _, s in self._worded)
        lettered = [context for piece, context in self._worded if any(map(str.isalnum, piece))]
        return TextBlock(
            text,
            first.level or (LABEL_LEVEL if is_label and not any(map(str.isdigit, text)) else 0),
            self._fork,
            first.zone,
            all(context.is_link for context in lettered or [first]),
            first.row,
            first.column,
            "no" if first.is_unavailable else self._icon.sign if self._icon else "",
            " ".join("".join(piece for piece, s in self._worded if s.is_struck).split()),
        )

    def _place_cells(self, table: LexborNode) -> Iterator[tuple[int, tuple[int, str]]]:
        """Yields the row and column of each cell, unless the table only lays out the page."""
        if len(table.css("table")) > 1 or table.css_first("h1, h2"):
            return
        rows = [[c for c in row.iter() if c.tag in ("td", "th")] for row in table.css("tr")]
        headings: list[str] = []
        for number, columns in enumerate(_spread_cells(rows)):
            self._rows += 1
            cells = rows[number]
            if len(cells) > 1 and (_are_headers(cells) or (not number and _are_names(cells, rows))):
                headings = list(map(_name_column, columns))
                yield from ((cell.mem_id, (self._rows, "")) for cell in cells)
                continue
            own, carried = {cell.mem_id for cell in cells}, []
            for position, cell in enumerate(columns if len(columns) > 1 else ()):
                has_column = position < len(headings) and (position or cell.tag == "td")
                if cell.mem_id not in own:
                    carried.append(_name_column(cell))
                elif not (position and columns[position - 1].mem_id == cell.mem_id):
                    names = (*carried, headings[position] if has_column else "")
                    yield cell.mem_id, (self._rows, ", ".join(filter(None, names)))
                    carried = []


def _spread_cells(rows: list[list[LexborNode]]) -> Iterator[list[LexborNode]]:
    """Yields each row with one cell for each column, including those that span from above."""
    above: dict[int, tuple[LexborNode, int]] = {}  # each with the last row that it covers
    for number, cells in enumerate(rows):
        columns: list[LexborNode] = []
        for cell in cells:
            while (spanning := above.get(len(columns))) and spanning[1] >= number:
                columns.append(spanning[0])
            for _ in range(_read_span(cell, "colspan")):
                above[len(columns)] = cell, number + _read_span(cell, "rowspan") - 1
                columns.append(cell)
        yield columns if len(cells) > 1 or len({c.mem_id for c in columns}) > 1 else cells


def _is_named(node: LexborNode, names: str, pattern: re.Pattern[str]) -> bool:
    """Tells whether a class or the id says what the element is. A page's wrapper has many."""
    if names.isspace():
        return False
    own = (name for name in names.lower().split() if pattern.search(name))
    return any(not _STATE.search(name) for name in own) and not node.css_first("main, h1")


def _name_column(cell: LexborNode) -> str:
    named = cell.css_first("h2, h3, h4, h5, [class*=name], [class*=title]") or cell
    return clip_at_word(" ".join(named.text(separator=" ").split()), _LONGEST_COLUMN)


def _read_span(cell: LexborNode, attribute: str) -> int:
    span = cell.attributes.get(attribute) or ""
    return min(max(int(span), 1), 20) if span.isdecimal() and len(span) < 4 else 1


def _are_headers(cells: list[LexborNode]) -> bool:
    return all(cell.tag == "th" for cell in cells[1:])


def _are_names(cells: list[LexborNode], rows: list[list[LexborNode]]) -> bool:
    """Tells whether a first row of plain cells names the columns of a wide table."""
    return len(cells) > 2 and len(rows) > 2 and not any(re.search(r"\d", c.text()) for c in cells)
