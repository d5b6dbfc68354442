"""The store's messages about snapshots. `site` is the name under which a site is remembered."""

from typing import ClassVar

from msgspec import Struct

from evident.actors.runtime.message import Request
from evident.evidence.questions.records import BuyerQuestion, Candidate
from evident.evidence.snapshot.records import (
    ListedPage,
    PageContent,
    PageVersion,
    SitePage,
    Snapshot,
)


class LoadKnownPages(Request[dict[str, SitePage]], frozen=True):
    """Replies with what earlier crawls read at these addresses."""

    site: str
    locale: str
    urls: tuple[str, ...]


class PageToSave(Struct, frozen=True):
    url: str  # as it was requested
    content: PageContent
    version: PageVersion | None = None  # Text that only a browser showed has none.


class SavePages(Request[tuple[str, ...]], frozen=True):
    """Stores and indexes the pages, and replies with the hash of each one's document."""

    deadline: ClassVar[float] = 120
    site: str
    locale: str
    pages: tuple[PageToSave, ...]


class LoadDocuments(Request[tuple[PageContent, ...]], frozen=True):
    site: str
    documents: tuple[str, ...]


class SaveSnapshot(Request[None], frozen=True):
    """Replaces the snapshot that began at the same page, and drops documents that none needs."""

    deadline: ClassVar[float] = 120
    site: str
    snapshot: Snapshot
    is_interrupted: bool = False  # Its scan failed or was cancelled.


class ListSnapshots(Request[tuple[Snapshot, ...]], frozen=True):
    """Replies with the site's snapshots, newest first."""

    site: str


class ListUnembedded(Request[tuple[str, ...]], frozen=True):
    """Replies with the passages that matter most and have no vector from this model yet."""

    deadline: ClassVar[float] = 120
    site: str
    pages: tuple[ListedPage, ...]
    model: str


class SaveEmbeddings(Request[None], frozen=True):
    site: str
    model: str
    vectors: dict[str, bytes]  # by the text that was embedded


class IndexQuery(Struct, frozen=True):
    question: BuyerQuestion
    most: int  # How many to find by vector. Keywords, terms and details each add a smaller number.
    vector: bytes = b""


class IndexHits(Struct, frozen=True):
    candidates: tuple[Candidate, ...]  # Those that have no vector have a similarity of 0.
    frequencies: dict[str, int]  # how many passages have each term
    passages: int


class SearchIndex(Request[tuple[IndexHits, ...]], frozen=True):
    """Finds each query's candidates among the pages, by keyword and by vector."""

    deadline: ClassVar[float] = 300
    site: str
    pages: tuple[ListedPage, ...]
    model: str
    queries: tuple[IndexQuery, ...]


SnapshotRequest = (
    LoadKnownPages
    | SavePages
    | LoadDocuments
    | SaveSnapshot
    | ListSnapshots
    | ListUnembedded
    | SaveEmbeddings
    | SearchIndex
)
