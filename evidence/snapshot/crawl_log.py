"""What a crawl has read and left out, and how many clicks each page is from the entry page."""

import math
from collections import deque
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from evident.evidence.capture.urls import document_key, is_route, page_key, parse
from evident.evidence.snapshot.coverage import count_coverage
from evident.evidence.snapshot.crawl_queue import WORTH, QueuedPage
from evident.evidence.snapshot.page_kinds import PageKind, classify_page
from evident.evidence.snapshot.records import (
    Coverage,
    LeftOutReason,
    ListedPage,
    PageLink,
    SitePage,
)

_THIN_TEXT = 1000  # characters
_LONGEST_APP_TEXT = 20_000  # A longer text at two addresses is a copy of a page.
_MOST_THIN = 3  # pages


class _ReadPage(NamedTuple):
    url: str
    document: str
    needs_scripts: bool
    is_thin: bool  # It has scripts, and so little text that they may add more.


class CrawlLog:
    """Records a crawl's pages by their keys. An alias is another address of the same page."""

    def __init__(self, entry: str, found: Mapping[str, QueuedPage]) -> None:
        self.cut_short: list[str] = []  # The pages of which only the start was read.
        self._entry = page_key(entry)
        self._found = found
        self._read: dict[str, _ReadPage] = {}
        self._left_out: dict[str, LeftOutReason] = {}
        self._aliases: dict[str, str] = {}
        self._first_with_body: dict[str, str] = {}
        # Each link costs one click, and a frame costs none.
        self._links: dict[str, dict[str, int]] = {}
        self._framed_by: dict[str, str] = {}

    def add_page(self, requested: str, page: SitePage, document: str) -> str:
        """Records a page, and returns the address by which it is known."""
        url, content = page.version.url, page.content
        self.add_alias(requested, url)
        first = self._first_with_body.setdefault(page.version.sha256, url)
        # An app serves one source for all its routes, and its scripts then draw different pages.
        may_be_app = content.has_scripts and content.own_length < _LONGEST_APP_TEXT
        is_route_of_app = may_be_app and document_key(first) != document_key(url)
        if page_key(first) != page_key(url) and not is_route_of_app:
            self.add_alias(url, first)
            return first if document_key(first) == document_key(url) else url
        is_thin = content.has_scripts and content.own_length < _THIN_TEXT
        read = _ReadPage(url, document, content.needs_scripts or is_route_of_app, is_thin)
        if self._read.setdefault(page_key(url), read) is read and content.is_cut:
            self.cut_short.append(url)
        return url

    def add_alias(self, alias: str, url: str) -> None:
        key, target = page_key(alias), self._resolve(page_key(url))
        if key != target and key not in self._read:
            self._aliases[key] = target

    def add_links(self, url: str, links: Iterable[PageLink]) -> None:
        costs = self._links.setdefault(self._resolve(page_key(url)), {})
        for link in links:
            key, is_frame = page_key(link.href), link.place == "frame"
            costs[key] = min(costs.get(key, 1), int(not is_frame))
            if is_frame:
                self._framed_by.setdefault(key, url)

    def leave_out(self, url: str, reason: LeftOutReason) -> None:
        self._left_out[page_key(url)] = reason

    def is_framed(self, url: str) -> bool:
        return page_key(url) in self._framed_by

    def get_document(self, url: str) -> str | None:
        page = self._read.get(self._resolve(page_key(url)))
        return page.document if page else None

    def list_script_pages(self) -> list[str]:
        """Returns the pages that only a browser can read, with those that matter most first."""
        pages = {key: page.url for key, page in self._read.items() if page.needs_scripts}
        with_fragment = {key: page.url for key, page in self._found.items() if "#" in page.url}
        pages |= {key: url for key, url in with_fragment.items() if is_route(parse(url).fragment)}
        own = (key for key in pages if key not in self._framed_by and self._kind(key) != "account")
        return [pages[key] for key in sorted(own, key=lambda key: -WORTH[self._kind(key)])]

    def list_thin_pages(self) -> list[str]:
        """Returns the first pricing and help pages whose scripts may load plans or answers."""
        thin = {key: page.url for key, page in self._read.items() if page.is_thin}
        own = (key for key in thin if key not in self._framed_by)
        return [thin[key] for key in own if self._kind(key) in ("pricing", "help")][:_MOST_THIN]

    def list_pages(self, rendered: Mapping[str, str]) -> tuple[ListedPage, ...]:
        """Lists the pages, with those that matter most to a buyer first.

        `rendered` has, by address, the document with the text that only the browser showed.
        """
        clicks = self._count_clicks()
        documents = [*((p.url, p.document) for p in self._read.values()), *rendered.items()]
        pages = (
            ListedPage(
                url, document, self._kind(key), clicks.get(key), self._framed_by.get(key, "")
            )
            for url, document in documents
            for key in [self._resolve(page_key(url))]
        )
        return tuple(sorted(pages, key=_order_by_worth))

    def measure_coverage(
        self, rendered: Collection[str], repeats: Collection[str], unreached: LeftOutReason
    ) -> Coverage:
        """Counts the pages. `unreached` is why some were found and never requested."""
        shown = {self._resolve(page_key(url)) for url in rendered}
        scripted = set(map(page_key, self.list_script_pages()))
        read, lost = list[PageKind](), list[tuple[LeftOutReason, PageKind]]()
        for key in {*map(self._resolve, self._found), *self._read, *shown}:
            kind = self._kind(key)
            if key in scripted and key not in shown:
                lost.append((self._left_out.get(key, "needs_scripts"), kind))
            elif key in self._read or key in shown:
                read.append(kind)
            else:
                reason = self._left_out.get(key, "repeats" if key in repeats else unreached)
                lost.append((reason, kind))
        unread_kinds = {(reason, kind) for reason, kind in set(lost) if kind not in read}
        return count_coverage(len(read), len(shown), sorted(why for why, _ in lost), unread_kinds)

    def _count_clicks(self) -> dict[str, int]:
        clicks: dict[str, int] = {}
        waiting = deque([(self._entry, 0)])
        while waiting:
            key, count = waiting.popleft()
            if (key := self._resolve(key)) in clicks:
                continue
            clicks[key] = count
            for linked, cost in self._links.get(key, {}).items():
                if linked not in clicks:
                    (waiting.append if cost else waiting.appendleft)((linked, count + cost))
        return clicks

    def _kind(self, key: str) -> PageKind:
        if key == self._resolve(self._entry):
            return "other"
        if key in self._found:
            return self._found[key].kind
        return classify_page(self._read[key].url) if key in self._read else "other"

    def _resolve(self, key: str) -> str:
        while key in self._aliases:
            key = self._aliases[key]
        return key


def _order_by_worth(page: ListedPage) -> tuple[bool, float, float]:
    return page.clicks != 0, -WORTH[page.kind], math.inf if page.clicks is None else page.clicks
