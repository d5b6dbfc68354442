"""Reads the items that a page declares in JSON-LD and in microdata."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from evident.evidence.capture.step import Head

_DEEPEST = 12
# The values under these keys are not about the page's own offer.
_OTHER_THINGS = frozenset({
    "shippingDetails", "shippingRate", "hasMerchantReturnPolicy", "isRelatedTo", "isSimilarTo",
    "isAccessoryOrSparePartFor", "isConsumableFor", "itemListElement", "review", "addOn",
    "eligibleTransactionVolume",
})  # fmt: skip
_WRAPPING = re.compile(r"(?:/[/*] ?)?(?:<!\[CDATA\[|\]\]>|^<!--|-->$)(?: ?\*/)?")


class DeclaredItem(NamedTuple):
    fields: dict[str, Any]
    name: str  # its own name, or that of the nearest item above it that has one
    source: str
    path: tuple[str, ...]  # the keys that lead to it

    @property
    def types(self) -> list[str]:
        given = self.fields.get("@type")
        return [t for t in (given if isinstance(given, list) else [given]) if isinstance(t, str)]

    def quote(self, field: str) -> str:
        """Returns the field as the page writes it, or nothing unless it has one plain value."""
        if not isinstance(value := self.fields.get(field), str):
            return ""
        escaped = re.escape(value)
        written = re.search(rf'"{field}"\s*:\s*(?:"{escaped}"|{escaped}(?![\d.]))', self.source)
        return written[0] if written else value


def parse_json_ld(source: str) -> object:
    """Returns None if it is not JSON. Numbers stay as they were written, so they can be quoted."""
    try:
        return json.loads(_WRAPPING.sub("", source), strict=False, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        return None


def list_declared_items(head: Head) -> Iterator[DeclaredItem]:
    for source in (*head.json_ld, *head.microdata):
        yield from _visit(parse_json_ld(source), "", source, (), 0)


def _visit(
    value: object, name: str, source: str, path: tuple[str, ...], depth: int
) -> Iterator[DeclaredItem]:
    if depth > _DEEPEST:
        return
    if isinstance(value, list):
        for inner in value:
            yield from _visit(inner, name, source, path, depth + 1)
    elif isinstance(value, dict):
        name = value["name"] if isinstance(value.get("name"), str) else name
        yield DeclaredItem(value, name, source, path)
        for key in value:
            if key not in _OTHER_THINGS:
                yield from _visit(value[key], name, source, (*path, key), depth + 1)
