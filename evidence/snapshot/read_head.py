"""Reads what a page's source declares about it, as the browser's probe does for a rendered page."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from evident.evidence.capture.step import Head
from evident.evidence.capture.urls import web_url

_MOST_BLOCKS, _LONGEST_BLOCK, _LONGEST_VALUE, _DEEPEST = 20, 100_000, 2000, 4
_JSON_LD = re.compile(
    rf"(?is)<script[^<>]{{0,200}}ld\+json[^<>]{{0,200}}>(.{{0,{_LONGEST_BLOCK}}}?)</script"
)


def read_head(tree: LexborHTMLParser, html: str, base: str) -> Head:
    """Reads the declarations. `tree` has no scripts, so the JSON-LD is taken from `html`."""

    def list_contents(*names: str) -> list[str]:
        metas = tree.css(", ".join(f"meta[name={name} i]" for name in names))
        return [_shorten(meta.attributes.get("content")) for meta in metas]

    link = tree.css_first("link[rel~=canonical i][href]")
    canonical = link and web_url(link.attrs["href"] or "", base)
    items = tree.css("[itemscope]:not([itemprop])")[: 10 * _MOST_BLOCKS]
    priced = (item for item in items if item.css_first("[itemprop=price], [itemprop=lowPrice]"))
    starts = islice(re.finditer(r"(?i)<script[^<>]{0,200}ld\+json", html), _MOST_BLOCKS)
    blocks = (_JSON_LD.match(html, start.start()) for start in starts)
    descriptions = list_contents("description")
    return Head(
        description=next(filter(None, descriptions), ""),
        has_empty_description="" in descriptions,
        canonical=canonical.href if canonical else "",
        robots=", ".join(list_contents("robots", "googlebot", "bingbot")),
        main_headings=len(tree.css("h1, [role=heading][aria-level='1']")),
        json_ld=tuple(block[1].strip() for block in blocks if block),
        microdata=tuple(json.dumps(_read_item(item)) for item in islice(priced, _MOST_BLOCKS)),
    )


def _read_item(item: LexborNode, depth: int = 0) -> dict[str, object]:
    fields: defaultdict[str, list[object]] = defaultdict(list)
    fields["@type"].append((item.attributes.get("itemtype") or "").rpartition("/")[2])
    for part in _list_properties(item) if depth <= _DEEPEST else ():
        given = part.attributes
        text = given.get("content") or given.get("href") or part.text()
        value = _read_item(part, depth + 1) if "itemscope" in given else _shorten(text)
        fields[given["itemprop"] or ""].append(value)
    return {name: values if values[1:] else values[0] for name, values in fields.items()}


def _list_properties(item: LexborNode) -> Iterator[LexborNode]:
    waiting = list(item.iter())[::-1]
    while waiting:
        if "itemprop" in (node := waiting.pop()).attributes:
            yield node
        if "itemscope" not in node.attributes:
            waiting += list(node.iter())[::-1]


def _shorten(text: str | None) -> str:
    return " ".join((text or "").split())[:_LONGEST_VALUE]
