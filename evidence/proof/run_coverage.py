"""Decides whether a run covered the folder and the pages that a claim names."""

import re
from collections.abc import Sequence
from functools import lru_cache

from evident.evidence.proof.records import RunReceipt, RunTopic
from evident.evidence.proof.reply.named_locations import find_page_names, find_routes

Receipts = Sequence[RunReceipt]
_PATH_ENDING = re.compile(r"(?:/index)?\.(?:html?|php)$|/$")
_HOME = re.compile(r"(?:/[a-z]{2}(?:-[a-z]{2})?)?(?:/home)?")
_STEM = 4
# Each row has the names that a reply, a URL or a title may use for the same page.
_PAGE_SYNONYMS = (
    ("pricing", "plans"),
    ("signup", "register", "join"),
    ("login", "signin"),
    ("cart", "basket"),
    ("returns", "refunds"),
    ("shipping", "delivery"),
)


def is_of_named_folder(folders: Sequence[str], receipt: RunReceipt) -> bool:
    named = (f"/{folder.strip('/')}/" for folder in folders)
    read = f"{receipt.site}/"
    return any(name in read or name.startswith(read) for name in named)


def filter_by_named_pages(words: str, receipts: Receipts) -> list[RunReceipt]:
    """Returns the runs of the pages that the words name, or none if one page has no run.

    If the words name no page, it returns all the runs.
    """
    groups = [
        [r for r in receipts if _covers_route(r.paths, route)] for route in find_routes(words)
    ] or [
        [r for r in receipts if _covers_page(r.paths, f"{r.site} {r.about}", name)]
        for name in find_page_names(words)
    ]
    return [r for r in receipts if all(groups) and (not groups or any(r in g for g in groups))]


def is_on_a_named_page(words: str, topic: RunTopic) -> bool:
    """Tells whether the topic is on a page that the words name.

    It is also true if the words name no page, or the topic has none.
    """
    routes, names = _find_named_pages(words)
    found = [_covers_route(topic.paths, route) for route in routes] or [
        _covers_page(topic.paths, topic.titles, name) for name in names
    ]
    return any(found) or not (found and topic.paths)


@lru_cache(maxsize=8)
def _find_named_pages(words: str) -> tuple[list[str], list[str]]:
    return find_routes(words), find_page_names(words)


def _covers_route(paths: Sequence[str], route: str) -> bool:
    """Tells whether one of the paths is the route or is under it."""
    return any(
        f"{_normalize_path(path)}/".startswith(f"{_normalize_path(route)}/") for path in paths
    )


def _covers_page(paths: Sequence[str], titles: str, name: str) -> bool:
    if name in ("home", "front", "index"):
        return any(_HOME.fullmatch(_normalize_path(path)) for path in paths)
    name = name.replace("-", "")
    names = next((synonyms for synonyms in _PAGE_SYNONYMS if name in synonyms), (name,))
    seen = f"{paths} {titles}".lower()
    return any(each.removesuffix("s")[:_STEM] in seen for each in names)


def _normalize_path(path: str) -> str:
    return _PATH_ENDING.sub("", path.lower())
