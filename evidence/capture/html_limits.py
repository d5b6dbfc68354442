"""Limits on a page's size, and a test of whether its markup is sure to be cheap to parse."""

import re
from collections import Counter

from evident.evidence.errors import Refusal

MAX_NODES = 500_000
# A parser's time grows with the square of a page's depth: about a second, at this many tags.
_MOST_CHEAP_TAGS = 12_000
_MOST_CHEAP_CHARACTERS = 2_000_000
_MOST_COPIED_BYTES = 64 * 1024 * 1024
_NODE_BYTES = 200  # measured in Lexbor, for an element or an attribute
_MOST_REOPENED = 3  # the most identical tags that a parser reopens

# This reads an attribute as HTML's tokenizer does, and never backtracks.
_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?"""
_FORMATTING = re.compile(
    r"<(a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])"
    rf"((?:{_ATTRIBUTE})*+)(\s*+>[^<]*+</\1>)?",
    re.IGNORECASE | re.ASCII,
)
_SEPARATOR = re.compile(r"""[\s/"']+""")


def too_large_error(cause: str) -> Refusal:
    return Refusal(
        "page_too_large", f"The page {cause}, which is Evident's limit.", "review a smaller page."
    )


def too_many_nodes_error() -> Refusal:
    return too_large_error(f"has more than {MAX_NODES:,} nodes")


def require_few_nodes(markup: bytes) -> None:
    """Estimates the nodes from the tags, which are about as many, and raises if over the limit."""
    if markup.count(b"<") > MAX_NODES:
        raise too_many_nodes_error()


def is_cheap_to_parse(html: str) -> bool:
    """Returns whether the markup is sure to be cheap to parse.

    A formatting tag that is left open is copied into each later block, so 20 KB can become 1 GB.
    """
    tags = html.count("<") - html.count("</")
    if tags > _MOST_CHEAP_TAGS or len(html) > _MOST_CHEAP_CHARACTERS:
        return False
    left_open: Counter[tuple[str, str]] = Counter()
    for name, attributes, closing in _FORMATTING.findall(html):
        if "<" in attributes:  # The match may begin in a comment, and so hide real tags.
            return False
        if not closing:
            left_open[name.lower(), attributes] += 1
    link = styles = 0
    for (name, attributes), times in left_open.items():
        size = len(attributes) + _NODE_BYTES * len(_SEPARATOR.split(attributes))
        if name == "a":  # A link closes the one before it.
            link = max(link, size)
        else:
            styles += size * min(times, _MOST_REOPENED)
    return tags * (link + styles) <= _MOST_COPIED_BYTES
