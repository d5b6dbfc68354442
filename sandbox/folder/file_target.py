"""What a run may read when its target is one HTML file, and not the folder that holds it.

It may read that page, the pages that its links and frames lead to, and display assets. Links are
taken from the files on disk, so a script cannot add one. The browser and the fetcher each work this
out for themselves, and get the same answer.
"""

import re
import threading
from collections import deque
from contextlib import suppress
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

from evident.evidence.capture.request_log import FOLDER_NOT_NAMED
from evident.evidence.capture.urls import Url, parse, web_url
from evident.evidence.errors import Refusal
from evident.sandbox.folder import static_site
from evident.sandbox.folder.page_files import PAGE_SUFFIXES
from evident.sandbox.page_policy import DISPLAY_KINDS
from evident.sandbox.response import Response

# Chrome adds ".download" to the scripts that it saves, and wget keeps a query in the name.
_ASSET = re.compile(
    r"\.(?:css|[mc]?js|a?png|jpe?g|jfif|gif|webp|avif|svg|ico|cur|bmp|woff2?|[ot]tf|eot)"
    r"(?:\.download|\?.*)?\Z",
    re.IGNORECASE,
)
_ASSET_KINDS = {*DISPLAY_KINDS, "other"}  # "other" is an SVG sprite or an icon
_SITE_FILE_KINDS = ("robots", "sitemap")
_REFRESH = re.compile(r"""url\s*=\s*["']?([^"']+)""", re.IGNORECASE)
_MOST_BYTES_SEARCHED = 64 * 1024 * 1024


class FileTarget:
    def __init__(self, root: Path, page: Url) -> None:
        self._root = root.resolve()
        self._origin = page.origin
        named = self._root / unquote(page.path).lstrip("/")
        self._saved_assets = named.with_name(f"{named.stem}_files")
        self._pages = {named.resolve()}
        self._linked_paths = {unquote(page.path)}
        self._unsearched = deque([(page, named)])
        self._bytes_left = _MOST_BYTES_SEARCHED
        self._searching = threading.Lock()

    def serve(self, url: Url, *, kind: str, max_bytes: int) -> Response:
        found = static_site.locate_file(self._root, url)
        if found and self._may_read(found.file, kind):
            return static_site.build_response(url, found, max_bytes)
        # Otherwise "not found" would tell a script which files are there.
        if not found and self._may_miss(url, kind):
            return static_site.build_response(url, None, max_bytes)
        raise Refusal(
            FOLDER_NOT_NAMED,
            f"{url.path} is not served, because a file target gets only its display assets and "
            "the pages that it links to.",
            "name the folder to include its other files.",
        )

    def _may_read(self, file: Path, kind: str) -> bool:
        real = file.resolve()
        if kind in _ASSET_KINDS and self._is_asset(real):
            return True
        return real in self._pages or (_is_html(real) and self._search_for(real))

    def _may_miss(self, url: Url, kind: str) -> bool:
        """Returns whether the request may be told that its file does not exist."""
        path = unquote(url.path)
        if kind in _ASSET_KINDS:
            return self._is_asset(self._root / path.lstrip("/"))
        return kind in _SITE_FILE_KINDS or self._search_for(path)

    def _is_asset(self, file: Path) -> bool:
        """Also accepts files with no extension in the folder in which a browser saves assets."""
        is_saved = file.parent == self._saved_assets and not file.suffix
        return is_saved or bool(_ASSET.search(file.name))

    def _search_for(self, wanted: Path | str) -> bool:
        """Follows links until one leads to this file, or has this URL path."""
        with self._searching:
            while not (wanted in self._pages or wanted in self._linked_paths):
                if not (self._unsearched and self._bytes_left > 0):
                    return False
                self._follow_links(*self._unsearched.popleft())
            return True

    def _follow_links(self, url: Url, file: Path) -> None:
        source = static_site.build_response(url, static_site.StaticFile(file), self._bytes_left)
        self._bytes_left -= len(source.body)
        for link in _links_in(source.text(), url):
            if link.origin != self._origin or (path := unquote(link.path)) in self._linked_paths:
                continue
            self._linked_paths.add(path)
            with suppress(Refusal):
                found = static_site.locate_file(self._root, link)
                if found and _is_html(real := found.file.resolve()) and real not in self._pages:
                    self._pages.add(real)
                    self._unsearched.append((found.moved_to or link, found.file))


def are_different_files(one: str, other: str) -> bool:
    """Tells whether two targets in one folder are different files, and neither is the folder."""
    paths = {unquote(parse(one).path), unquote(parse(other).path)}
    return len(paths) == 2 and "/" not in paths


def _is_html(file: Path) -> bool:
    return file.suffix.lower() in PAGE_SUFFIXES


def _links_in(html: str, url: Url) -> list[Url]:
    finder = _LinkFinder()
    with suppress(AssertionError):  # the parser raises this at a malformed `<![` section
        finder.feed(html)
    base = web_url(finder.bases[0], url.href) if finder.bases else None
    return [link for href in finder.hrefs if (link := web_url(href, (base or url).href))]


class _LinkFinder(HTMLParser):
    """Finds links without building a tree, so deep markup costs no more than flat markup."""

    def __init__(self) -> None:
        super().__init__()
        self.hrefs: list[str] = []
        self.bases: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in reversed(attrs)}
        if tag in ("a", "area", "base") and "href" in values:
            (self.bases if tag == "base" else self.hrefs).append(values["href"])
        elif tag in ("iframe", "frame") and "src" in values:
            self.hrefs.append(values["src"])
        elif tag == "meta" and values.get("http-equiv", "").lower() == "refresh":
            self.hrefs += _REFRESH.findall(values.get("content", ""))[:1]
