"""Works out from a folder's files how its site is meant to be hosted."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from evident.evidence.capture.sitemap import read_sitemap
from evident.evidence.capture.urls import Url, parse, site_of, web_url
from evident.sandbox.addresses import is_loopback
from evident.sandbox.folder.page_files import PAGE_SUFFIXES, find_index, find_page_or_file
from evident.sandbox.grant import FOLDER_ORIGIN

_MOST_BYTES = 1 << 20
_DEEPEST_BASE = 3
_MOST_WORDS_IN_A_SHELL = 30
_MOST_FOLDERS_SEARCHED = 200
# Hosts and build tools ask for these files, which are not pages of the site.
_NOT_A_PAGE = re.compile(r"\d{3}|offline|stats|report|google\w+|yandex_\w+|pinterest-\w+")


class FolderLayout(NamedTuple):
    base_path: str = ""  # The path that the build was made for, such as "/handbook".
    # Where the site is published, each as a host without `www.`, and then the path of its top.
    homes: frozenset[str] = frozenset()
    is_single_page: bool = False  # It is an app that routes in the browser.

    def localize(self, url: Url) -> Url | None:
        """Returns the folder's address for a URL of the published site, or None for another URL."""
        address = site_of(url) + url.path
        for home in self.homes:
            if f"{address}/".startswith(f"{home}/"):
                path = self.base_path + (address.removeprefix(home) or "/")
                return parse(FOLDER_ORIGIN + path + url.query + url.fragment)
        return None


def read_layout(root: Path) -> FolderLayout:
    if not (index := find_index(root)):
        return FolderLayout()
    page = LexborHTMLParser(_read_start(index))
    references = [
        node.attributes.get("href") or node.attributes.get("src") or ""
        for node in page.css("base[href], link[href], script[src], img[src], a[href]")
    ]
    base_path = _find_base_path(root, references)
    homes = frozenset(_find_homes(root, page, base_path))
    return FolderLayout(base_path, homes, _is_single_page(root, index, page))


def _find_base_path(root: Path, references: list[str]) -> str:
    """Returns the prefix without which most of the home page's references name its files."""
    paths = {
        unquote(url.path)
        for reference in references
        if (url := web_url(reference, FOLDER_ORIGIN)) and url.origin == FOLDER_ORIGIN
    }
    votes: Counter[str] = Counter()
    for path in paths - {"/"}:
        parts = path.strip("/").split("/")
        if find_page_or_file(root, path):
            votes[""] += 1
            continue
        # A lone `/docs/` is left out, since any missing page would seem to be the folder itself.
        for depth in range(1, min(len(parts), _DEEPEST_BASE + 1)):
            if find_page_or_file(root, "/".join(parts[depth:])):
                # A few links may just be stale, but a build tool wrote the paths of its code.
                votes["/" + "/".join(parts[:depth])] += 3 if path.endswith((".js", ".css")) else 1
                break
    base, count = max(votes.items(), key=lambda vote: vote[1], default=("", 0))
    return parse(base, FOLDER_ORIGIN).path if base and count > max(2, votes[""]) else ""


def _find_homes(root: Path, page: LexborHTMLParser, base_path: str) -> Iterator[str]:
    """Yields the addresses that the site gives as its own: in CNAME, its head and its sitemap."""
    named = [f"https://{host}/" for host in _read_start(root / "CNAME").split()[:1]]
    for node in page.css("link[rel=canonical], meta[property='og:url']"):
        named.append(node.attributes.get("href") or node.attributes.get("content") or "")
    listed = read_sitemap(_read_start(root / "sitemap.xml").encode()).locations
    for url in filter(None, map(web_url, [*named, *sorted(listed, key=len)[:1]])):
        if not is_loopback(url.host):
            # A home page may name `/en/` or `/home.html` as its address, and those are inside.
            is_inside = find_page_or_file(root, unquote(url.path).removeprefix(base_path))
            top = base_path if is_inside else re.sub(r"/(?:[^/]*\.\w+)?$", "", url.path)
            yield site_of(url) + top


def _is_single_page(root: Path, index: Path, page: LexborHTMLParser) -> bool:
    """Detects an app that routes in the browser. Elsewhere a fallback would hide broken links."""
    if (root / "404.html").is_file() or not page.css_first("script"):
        return False
    page.strip_tags(["script", "style", "noscript", "template"])
    words = page.body.text(separator=" ").split() if page.body else []
    # An app's shell is empty, and it may still have a few static pages beside it.
    is_a_shell = len(words) <= _MOST_WORDS_IN_A_SHELL and not page.css_first("a[href]")
    others = (file for file in list_page_files(root, _MOST_FOLDERS_SEARCHED) if file != index)
    return len(list(islice(others, 4))) <= (3 if is_a_shell else 0)


def list_page_files(root: Path, most_folders: int | None = None) -> Iterator[Path]:
    folders = [root]
    for folder in islice(folders, most_folders):
        with suppress(OSError):
            for entry in folder.iterdir():
                if entry.name.startswith(".") or entry.name == "node_modules":
                    continue
                if entry.is_dir() and not entry.is_symlink():
                    folders.append(entry)
                elif entry.suffix in PAGE_SUFFIXES and not (
                    folder == root and _NOT_A_PAGE.fullmatch(entry.stem)
                ):
                    yield entry


def _read_start(file: Path) -> str:
    with suppress(OSError), file.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(_MOST_BYTES)
    return ""
