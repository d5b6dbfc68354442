"""Finds a sitemap's locations with a pattern, since an XML parser would expand its entities."""

import html
import re
import zlib
from itertools import islice
from typing import NamedTuple

MAX_LOCATIONS = 5_000
_MAX_BYTES = 8 * 1024 * 1024
_LOCATION = re.compile(rb"<loc>\s*+(?:<!\[CDATA\[)?\s*+([^<\]\s]{1,2048})", re.IGNORECASE)


class Sitemap(NamedTuple):
    is_index: bool
    locations: list[str]


def read_sitemap(body: bytes) -> Sitemap:
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, _MAX_BYTES)
        except zlib.error:
            body = b""
    found = [location[1] for location in islice(_LOCATION.finditer(body), MAX_LOCATIONS)]
    return Sitemap(
        b"<sitemapindex" in body[:4096], [html.unescape(f.decode(errors="replace")) for f in found]
    )
