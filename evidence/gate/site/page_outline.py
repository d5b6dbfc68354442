"""Reads from a page's source its links, assets and template, and checksums of its parts."""

import hashlib
import re
import zlib
from collections.abc import Iterator
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from evident.evidence.capture.html_source import extract_outline, find_base_url
from evident.evidence.capture.urls import Url, parse, web_url
from evident.evidence.gate.site.records import PageOutline
from evident.evidence.wrong_page.records import NOT_FOUND, PageFeatures
from evident.evidence.wrong_page.substitute_pages import PageText, find_substitute_fault

_LAYOUT = "header, nav, main, article, aside, footer, form, script[src], link[rel=stylesheet]"
_ASSET_ATTRIBUTES = (
    ("[src]", "src"),
    ("link[rel~=stylesheet], link[rel~=modulepreload], image, use", "href"),
    ("video", "poster"),
    ("object", "data"),
)
_SRCSET_ADDRESS = re.compile(r"([^\s,]\S*)(?<!,)(?:\s[^,]*)?")
_CSS_ADDRESS = re.compile(r"""url\(\s*+["']?([^\s"'()]+)""")
_MOST_ASSETS = 500
_DOCUMENT_TAG = re.compile(r"<(?:!doctype|html|head|body|title)\b", re.IGNORECASE)


def outline_page(html: str, requested_url: str, url: str) -> PageOutline:
    outline = extract_outline(html, url)
    linked = {link.text for link in outline.links}
    headings = [outline.blocks[at] for at in outline.headings[:1] if at < len(outline.blocks)]
    lines = [line for line in outline.blocks if line not in linked]
    page = PageText(requested_url, url, 200, outline.title, headings, lines)
    fault = find_substitute_fault(page, PageFeatures())
    pieces = html.replace(parse(url).origin, "").encode(errors="replace").split(b"<")
    tree = LexborHTMLParser(html)
    return PageOutline(
        links=tuple(dict.fromkeys(link.href for link in outline.links)),
        assets=_list_assets(tree, url),
        places=_list_places(tree),
        template=_hash_layout(tree),
        # A piece is hashed with the one before it, so that a move or a repeat shows too.
        pieces=frozenset(map(zlib.crc32, map(bytes.__add__, [b"", *pieces], pieces))),
        is_document=bool(_DOCUMENT_TAG.search(html)),
        says_not_found=bool(fault and fault.code == NOT_FOUND),
    )


def has_place(page: PageOutline, link: Url) -> bool:
    """Tells whether the page's source has the place that the link's fragment names."""
    name = link.fragment.removeprefix("#").partition(":~:")[0]
    return name in ("", "top") or name in page.places or unquote(name) in page.places


def _list_places(tree: LexborHTMLParser) -> frozenset[str]:
    ids = [node.attrs["id"] for node in tree.css("[id]")]
    names = [node.attrs["name"] for node in tree.css("a[name]")]
    return frozenset(filter(None, [*ids, *names]))


def _list_assets(tree: LexborHTMLParser, url: str) -> tuple[str, ...]:
    base = find_base_url(tree, url)
    written = [
        each for each in dict.fromkeys(_find_asset_addresses(tree)) if each and each[0] != "#"
    ]
    assets = filter(None, (web_url(each, base) for each in written[:_MOST_ASSETS]))
    return tuple(dict.fromkeys(asset.document for asset in assets))


def _find_asset_addresses(tree: LexborHTMLParser) -> Iterator[str]:
    for selector, attribute in _ASSET_ATTRIBUTES:
        yield from (node.attrs.get(attribute) or "" for node in tree.css(selector))
    for node in tree.css("[srcset]"):
        yield from _SRCSET_ADDRESS.findall(node.attrs["srcset"] or "")
    for node in tree.css("style, [style]"):
        css = node.text() if node.tag == "style" else node.attrs["style"]
        yield from _CSS_ADDRESS.findall(css or "")


def _hash_layout(tree: LexborHTMLParser) -> str:
    """Hashes which landmarks, scripts and style sheets the page has, without any numbers."""
    parts = set()
    for node in tree.css(_LAYOUT):
        file = node.attrs.get("src") or node.attrs.get("href") or ""
        first_class = (node.attrs.get("class") or "").partition(" ")[0]
        parts.add(re.sub(r"\d+", "", f"{node.tag} {first_class} {file.rpartition('/')[2]}"))
    return hashlib.sha256("\n".join(sorted(parts)).encode(errors="replace")).hexdigest()[:16]
