"""The store's messages about each site's memory and saved tests."""

from typing import ClassVar

from msgspec import Struct

from evident.actors.runtime.message import Request
from evident.evidence.errors import Fault
from evident.evidence.history.relinked import RelinkedSite
from evident.evidence.history.run_listing import RunListing
from evident.evidence.history.site_memory import MemoryItem
from evident.evidence.verify.records import SavedTest, SavedTestResult, TestEntry


class SiteRecord(Struct, frozen=True):
    """Everything that is remembered about one site."""

    site: str
    items: tuple[MemoryItem, ...]  # Every revision of each item.
    reviews: tuple[RunListing, ...]  # The newest few scans since anything was last forgotten.
    tests: tuple[TestEntry, ...]
    fault: Fault | None = None  # Its file cannot be read, and `site` is the file's name.


class Recall(Request[SiteRecord], frozen=True):
    site: str


class ListSites(Request[tuple[SiteRecord, ...]], frozen=True):
    pass


class SaveMemoryItem(Request[MemoryItem], frozen=True):
    """Stores the item as the next revision of its key, and replies with it."""

    site: str
    item: MemoryItem


class Forget(Request[int], frozen=True):
    """Forgets an item or a test, or the whole site if `key` is None. Replies with the count."""

    site: str
    key: str | None


class SaveTest(Request[None], frozen=True):
    test: SavedTest


class FindTest(Request[TestEntry], frozen=True):
    """Finds a saved test by its id, or by a unique prefix of it."""

    test_id: str


class SaveResult(Request[None], frozen=True):
    test_id: str
    result: SavedTestResult


class ListNeededRuns(Request[dict[str, str]], frozen=True):
    """Replies with those of these runs that saved tests depend on, each with the reason."""

    run_ids: tuple[str, ...]


class Relink(Request[tuple[RelinkedSite, ...]], frozen=True):
    """Moves a site's data from one folder to another. Both paths are absolute."""

    deadline: ClassVar[float] = 600
    old: str
    new: str


SiteRequest = (
    Recall
    | ListSites
    | SaveMemoryItem
    | Forget
    | SaveTest
    | FindTest
    | SaveResult
    | ListNeededRuns
    | Relink
)
