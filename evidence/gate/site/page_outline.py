"""Reads from a page's source its links, its template, and what tells it from another build's."""

import hashlib
import re
import zlib

from selectolax.lexbor import LexborHTMLParser

from evident.evidence.capture.html_source import extract_outline
from evident.evidence.capture.urls import parse
from evident.evidence.gate.site.records import PageOutline
from evident.evidence.wrong_page.records import NOT_FOUND, PageFeatures
from evident.evidence.wrong_page.substitute_pages import PageText, find_substitute_fault

_LAYOUT = "header, nav, main, article, aside, footer, form, script[src], link[rel=stylesheet]"
_DOCUMENT_TAG = re.compile(r"<(?:!doctype|html|head|body|title)\b", re.IGNORECASE)


def outline_page(html: str, requested_url: str, url: str) -> PageOutline:
    outline = extract_outline(html, url)
    linked = {link.text for link in outline.links}
    headings = [outline.blocks[at] for at in outline.headings[:1] if at < len(outline.blocks)]
    lines = [line for line in outline.blocks if line not in linked]
    page = PageText(requested_url, url, 200, outline.title, headings, lines)
    fault = find_substitute_fault(page, PageFeatures())
    pieces = html.replace(parse(url).origin, "").encode(errors="replace").split(b"<")
    return PageOutline(
        links=tuple(dict.fromkeys(link.href for link in outline.links)),
        template=_hash_layout(html),
        # A piece is hashed with the one before it, so that a move or a repeat shows too.
        pieces=frozenset(map(zlib.crc32, map(bytes.__add__, [b"", *pieces], pieces))),
        is_document=bool(_DOCUMENT_TAG.search(html)),
        says_not_found=bool(fault and fault.code == NOT_FOUND),
    )


def _hash_layout(html: str) -> str:
    """Hashes which landmarks, scripts and style sheets the page has, without any numbers."""
    parts = set()
    for node in LexborHTMLParser(html).css(_LAYOUT):
        file = node.attrs.get("src") or node.attrs.get("href") or ""
        first_class = (node.attrs.get("class") or "").partition(" ")[0]
        parts.add(re.sub(r"\d+", "", f"{node.tag} {first_class} {file.rpartition('/')[2]}"))
    return hashlib.sha256("\n".join(sorted(parts)).encode(errors="replace")).hexdigest()[:16]
