"""Whether a run looked at the folder and the page that a claim names."""

import re
from collections.abc import Sequence
from functools import lru_cache

from evident.evidence.proof.records import RunReceipt, RunTopic
from evident.evidence.proof.reply.named_locations import pages_in, routes_in

Receipts = Sequence[RunReceipt]
_DECORATION = re.compile(r"(?:/index)?\.(?:html?|php)$|/$")
_HOME = re.compile(r"(?:/[a-z]{2}(?:-[a-z]{2})?)?(?:/home)?")
_STEM = 4
# What people call a page, and what else its address or title may call it.
_ALIKE = (
    ("pricing", "plans"),
    ("signup", "register", "join"),
    ("login", "signin"),
    ("cart", "basket"),
    ("returns", "refunds"),
    ("shipping", "delivery"),
)


def read_one_of(folders: Sequence[str], receipt: RunReceipt) -> bool:
    named = (f"/{folder.strip('/')}/" for folder in folders)
    read = f"{receipt.site}/"
    return any(name in read or name.startswith(read) for name in named)


def of_the_pages(words: str, receipts: Receipts) -> list[RunReceipt]:
    """None, unless every page that is named has one."""
    groups = [[r for r in receipts if _opened(r.paths, route)] for route in routes_in(words)] or [
        [r for r in receipts if _saw(r.paths, f"{r.site} {r.about}", name)]
        for name in pages_in(words)
    ]
    return [r for r in receipts if all(groups) and (not groups or any(r in g for g in groups))]


def is_on_a_named_page(words: str, topic: RunTopic) -> bool:
    """True also where the words name no page, or the topic has none."""
    routes, names = _pages_named(words)
    found = [_opened(topic.paths, route) for route in routes] or [
        _saw(topic.paths, topic.titles, name) for name in names
    ]
    return any(found) or not (found and topic.paths)


@lru_cache(maxsize=8)
def _pages_named(words: str) -> tuple[list[str], list[str]]:
    return routes_in(words), pages_in(words)


def _opened(paths: Sequence[str], route: str) -> bool:
    """A route may stand for all that is under it."""
    return any(f"{_bare(path)}/".startswith(f"{_bare(route)}/") for path in paths)


def _saw(paths: Sequence[str], titles: str, name: str) -> bool:
    if name in ("home", "front", "index"):
        return any(_HOME.fullmatch(_bare(path)) for path in paths)
    name = name.replace("-", "")
    names = next((alike for alike in _ALIKE if name in alike), (name,))
    seen = f"{paths} {titles}".lower()
    return any(each.removesuffix("s")[:_STEM] in seen for each in names)


def _bare(path: str) -> str:
    return _DECORATION.sub("", path.lower())
