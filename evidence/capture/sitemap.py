"""Finds a sitemap's locations with a pattern, since an XML parser would expand its entities."""

import codecs
import html
import re
import zlib
from itertools import islice
from typing import NamedTuple

MAX_LOCATIONS = 50_000  # These two are the protocol's limits for one file.
MAX_BYTES = 50 * 1024 * 1024
_COMMENT = rb"<!--.*?(?:-->|\Z)"  # The patterns match a comment so as to skip what is in it.
_ELEMENT = re.compile(_COMMENT + rb"|<(?:\w{1,20}:)?(\w{1,20})", re.DOTALL)
# These are the forms of XML, RSS and Atom. An address that is cut off or too long does not match.
_LOCATION = re.compile(
    _COMMENT + rb"|<(?:(?!image:|video:)\w{1,20}:)?(?P<tag>loc|link)>\s*+"
    rb"(?:<!\[CDATA\[(?P<literal>[^<>]{1,2048})\]\]>|(?P<text>[^<]{1,2048}+)<)"
    rb"|<link\s[^<>]{0,200}?href=(?P<quoted>\"[^\"<>\s]{1,2048}+\"|'[^'<>\s]{1,2048}+')",
    re.IGNORECASE | re.DOTALL,
)
_ENTITY = re.compile(r"&#?\w{1,8};")  # HTML would also decode the "&reg" of "&region=eu".
_LINE = re.compile(rb"^[ \t]*+(https?://\S{1,2048})[ \t\r]*+$", re.MULTILINE)
_BULK = re.compile(r"post|blog|news|article|product|tag|categor|author|image|video")


class Sitemap(NamedTuple):
    is_index: bool
    locations: list[str]


def read_sitemap(body: bytes) -> Sitemap:
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, MAX_BYTES)
        except zlib.error:
            body = b""
    body = body.removeprefix(codecs.BOM_UTF8)
    opening = body[:4096].lstrip().lower()
    elements = set(_ELEMENT.findall(opening))
    is_feed = bool(elements & {b"rss", b"feed"})
    if b"<html" in opening and not is_feed:  # The site answers every address with a page.
        return Sitemap(False, [])
    if not opening.startswith(b"<"):
        lines = islice(_LINE.finditer(body), MAX_LOCATIONS)
        return Sitemap(False, [line[1].decode(errors="replace") for line in lines])
    found = (
        each
        for each in _LOCATION.finditer(body)
        if each.lastgroup and (is_feed or (each["tag"] or b"").lower() == b"loc")
    )
    locations = list(map(_decode_location, islice(found, MAX_LOCATIONS)))
    return Sitemap(b"sitemapindex" in elements, locations)


def _decode_location(found: re.Match[bytes]) -> str:
    if found["literal"]:
        return found["literal"].strip().decode(errors="replace")
    text = (found["text"] or found["quoted"][1:-1]).strip().decode(errors="replace")
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def is_bulk(address: str) -> bool:
    """Tells whether a sitemap's name says that it lists posts or products, which can wait."""
    return bool(_BULK.search(address.rpartition("/")[2].lower()))
