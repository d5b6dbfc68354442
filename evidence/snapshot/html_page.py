"""Reads a page's source into its passages and its links."""

import re
from collections.abc import Iterator
from typing import Literal

from selectolax.lexbor import LexborHTMLParser

from evident.evidence.capture.html_source import (
    MAX_LINKS,
    NAVIGATION_LINKS,
    find_base_url,
    parse_readable,
    read_link_text,
    read_title,
)
from evident.evidence.capture.urls import web_url
from evident.evidence.snapshot.html_blocks import read_blocks
from evident.evidence.snapshot.passages import MOST_PASSAGES, cut_passages
from evident.evidence.snapshot.read_head import read_head
from evident.evidence.snapshot.records import PageContent, PageLink

_SCRIPT = re.compile(r"<script(?![^<>]*ld\+json)", re.IGNORECASE)
_PLACES: dict[Literal["menu", "footer"], str] = {
    "menu": NAVIGATION_LINKS,
    "footer": "footer a, [role=contentinfo] a",
}


def read_html_page(html: str, url: str) -> PageContent:
    tree = parse_readable(html)
    base = find_base_url(tree, url)
    passages = cut_passages(read_blocks(tree.body)) if tree.body else ()
    return PageContent(
        main_heading=" ".join(h1.text().split()) if (h1 := tree.css_first("h1")) else "",
        head=read_head(tree, html, base),
        title=read_title(tree),
        language=(tree.root and tree.root.attributes.get("lang")) or "",
        passages=passages,
        links=tuple(dict.fromkeys(_read_links(tree, base))),
        has_scripts=bool(_SCRIPT.search(html)),
        is_cut=len(passages) == MOST_PASSAGES,
    )


def _read_links(tree: LexborHTMLParser, base: str) -> Iterator[PageLink]:
    places = {node.mem_id: place for place, css in _PLACES.items() for node in tree.css(css)}
    for node in tree.css("a[href], area[href]")[:MAX_LINKS]:
        if url := web_url(node.attrs["href"] or "", base):
            yield PageLink(url.href, read_link_text(node), places.get(node.mem_id, "main"))
    for node in tree.css("iframe[src], frame[src], embed[src], object[data]")[:MAX_LINKS]:
        if url := web_url(node.attrs.get("src") or node.attrs.get("data") or "", base):
            yield PageLink(url.href, node.attrs.get("title") or "", "frame")
