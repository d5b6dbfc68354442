"""Reads HTML as a crawler that runs no script does."""

import itertools
import re
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from evident.evidence.capture.scan_survey import SourceLink
from evident.evidence.capture.step import Element
from evident.evidence.capture.urls import web_url
from evident.evidence.text.normalize import fold_without_spaces, split_words

MAX_BLOCKS = 20_000
MAX_LINKS = 5_000
_UNREAD = ["script", "style", "template", "textarea"]
_BLOCKS = (
    "p,div,li,dt,dd,tr,pre,blockquote,section,article,nav,header,footer,aside,main,summary,button,"
    "figcaption,caption,label,option"
)
_MUST_CLOSE = (
    *("div", "main", "section", "article", "aside", "nav", "header", "footer", "form"),
    *("table", "ul", "ol", "h1", "h2", "h3", "h4", "h5", "h6"),
)
_END = "end of the source"
NAVIGATION_LINKS = "nav a, header a, [role=navigation] a, [role=menu] a"
# These markers are control characters, which ordinary text never contains.
_BREAK, _HEADING = "\x01", "\x02"
_DECLARED_SHADOW = re.compile(
    r"<template\b(?=[^<>]*\bshadowroot)[^<>]*+>|</template>|<template\b", re.IGNORECASE
)


class Outline(NamedTuple):
    title: str
    blocks: tuple[str, ...]
    headings: tuple[int, ...]
    links: tuple[SourceLink, ...]


class ServedText:
    """Tells whether something a visitor sees was in the page's source."""

    def __init__(self, lines: str) -> None:
        self._lines = lines
        self._text = fold_without_spaces(self._lines)

    def contains(self, element: Element) -> bool | None:
        """Returns whether the source has the element's text, or None if it could not have."""
        if element.role in ("field", "generated"):
            return None
        if fold_without_spaces(element.text) in self._text:
            return True
        # Hidden words or a sign drawn by CSS may interrupt the text, so try pairs of words.
        parts = split_words(element.text)
        pairs = ["".join(pair) for pair in itertools.pairwise(parts)]
        found = sum(pair in self._letters for pair in pairs)
        figures = (part for part in parts if part.isdigit())
        return bool(pairs) and found >= 0.8 * len(pairs) and all(f in self._words for f in figures)

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(split_words(self._lines))

    @cached_property
    def _letters(self) -> str:
        return "".join(split_words(self._lines))


def extract_text(html: str) -> tuple[str, str]:
    """Returns the title, and all text nodes joined with newlines, including hidden ones."""
    tree = parse_readable(html)
    lines = tree.root.text(separator=_BREAK).split(_BREAK) if tree.root else []
    return read_title(tree), "\n".join(filter(None, map(str.strip, lines)))


def extract_outline(html: str, url: str) -> Outline:
    """Returns the page's title, blocks of text, headings and links."""
    tree = parse_readable(html)
    links = _list_links(tree, url)
    for node in tree.css("td,th,br"):
        node.insert_after(" ")
    for selector, opener in ((_BLOCKS, _BREAK), ("h1,h2,h3,h4,h5,h6", _BREAK + _HEADING)):
        for node in tree.css(selector):
            node.insert_before(opener)
            node.insert_after(_BREAK)
    blocks: list[str] = []
    headings: list[int] = []
    for piece in (tree.body or tree).text().split(_BREAK):
        if text := " ".join(piece.replace(_HEADING, "").split()):
            if piece.startswith(_HEADING):
                headings.append(len(blocks))
            blocks.append(text)
    return Outline(read_title(tree), tuple(blocks[:MAX_BLOCKS]), tuple(headings), links)


def ends_early(html: str, is_framed: bool) -> bool:
    """Returns whether a document with no closing tag was cut short, and not just written so.

    `is_framed` is whether its response had a length or chunks, which show that all of it came.
    """
    node, still_open = LexborHTMLParser(f"{html}<!--{_END}-->").root, []
    while node and node.last_child:
        still_open.append(node.tag)
        node = node.last_child
    if not node or node.html != f"<!--{_END}-->":
        return True  # it ends inside a tag, a comment or a script
    unclosed = [tag for tag in still_open if tag in _MUST_CLOSE]
    closes_tags = bool(re.search(r"</(?:head|p)>", html, re.IGNORECASE))
    if not html.rstrip().endswith(">"):
        return bool(unclosed) or (closes_tags and not html.endswith("\n"))
    if not is_framed:
        return bool(unclosed) or "</head>" in html.lower()
    return unclosed not in ([], ["div"])  # Many whole pages leave one `div` unclosed.


def parse_readable(html: str) -> LexborHTMLParser:
    """Returns the document without its scripts, styles and templates."""
    tree = LexborHTMLParser(_open_declared_shadows(html) if "shadowroot" in html else html)
    tree.strip_tags(_UNREAD, recursive=True)
    return tree


def _open_declared_shadows(html: str) -> str:
    """Turns declared shadow roots into spans, because the parser would skip them as templates."""
    shadows: list[bool] = []

    def rewrite(tag: re.Match[str]) -> str:
        if tag[0].startswith("</"):
            return "</span>" if shadows and shadows.pop() else tag[0]
        shadows.append(tag[0].endswith(">"))
        return "<span>" if shadows[-1] else tag[0]

    return _DECLARED_SHADOW.sub(rewrite, html)


def read_title(tree: LexborHTMLParser) -> str:
    title = tree.css_first("title")
    return " ".join(title.text().split()) if title else ""


def find_base_url(tree: LexborHTMLParser, url: str) -> str:
    declared = tree.css_first("base[href]")
    base = web_url(declared.attrs["href"] or "", url) if declared else None
    return base.href if base else url


def _list_links(tree: LexborHTMLParser, url: str) -> tuple[SourceLink, ...]:
    base = find_base_url(tree, url)
    navigation = {node.mem_id for node in tree.css(NAVIGATION_LINKS)}
    return tuple(
        SourceLink(target.href, read_link_text(node), node.mem_id in navigation)
        for node in tree.css("body a[href]:not([download])")[:MAX_LINKS]
        if (target := web_url(node.attrs["href"] or "", base))
    )


def read_link_text(node: LexborNode) -> str:
    if text := " ".join(node.text(separator=" ").split()):
        return text[:200]
    image = node.css_first("img[alt]")
    return node.attrs.get("aria-label") or (image and image.attrs["alt"]) or ""
