"""The results about sites: their memory, the list of them, and relinking a moved folder."""

from typing import Annotated

from msgspec import Struct

from evident.daemon.results.base import UNTRUSTED, ToolResult, Untrusted
from evident.daemon.results.fields import about
from evident.evidence.history.relinked import RelinkedSite
from evident.evidence.history.run_listing import RunListing
from evident.evidence.history.site_memory import MemoryItem
from evident.evidence.verify.records import Outcome, SavedTestResult

SiteName = Annotated[str, about("The site's host and port, or its folder.")]


class TestBrief(Struct, frozen=True):
    test_id: str
    title: str
    expects: tuple[str, ...]
    source_run: str
    source_available: bool
    needs_confirming: bool
    outcome: Outcome | None  # This is the latest one.
    results: tuple[SavedTestResult, ...]


class MemoryResult(ToolResult, frozen=True, kw_only=True):
    """The action `recall`."""

    site: SiteName
    goal: Annotated[str | None, about("The site's saved goal, if it has one.")]
    audience: Annotated[str | None, about("The site's saved audience, if it has one.")]
    items: Annotated[tuple[MemoryItem, ...], about("What is remembered now.")]
    revisions: Annotated[tuple[MemoryItem, ...], about("Earlier versions of those items.")]
    tests: Annotated[tuple[TestBrief, ...], about("The site's saved tests, each with its results.")]
    reviews: Annotated[tuple[RunListing, ...], about("The site's latest reviews, newest first.")]
    untrusted: Untrusted = UNTRUSTED


class Remembered(ToolResult, frozen=True, kw_only=True):
    """The action `remember`."""

    site: SiteName
    item: Annotated[MemoryItem, about("The item as it was stored.")]
    tests_to_confirm: Annotated[
        tuple[str, ...],
        about("The ids of saved tests that must be confirmed again, by saving them again."),
    ]


class Forgotten(ToolResult, frozen=True, kw_only=True):
    """The action `forget`."""

    site: SiteName
    forgotten: Annotated[int, about("How many items were forgotten.")]
    note: Annotated[str, about("What forgetting means for the site's earlier reviews.")] = (
        "Earlier reviews are no longer recalled. Their runs stay until they are deleted."
    )


class SiteRow(Struct, frozen=True):
    site: str
    goal: str | None
    last_review: RunListing | None
    tests: int
    failing_tests: tuple[TestBrief, ...]
    undecided_tests: tuple[TestBrief, ...]  # Inconclusive, never verified, or to confirm again.


class SitesResult(ToolResult, frozen=True, kw_only=True):
    sites: Annotated[tuple[SiteRow, ...], about("Each site, the most recently reviewed first.")]
    unreadable: Annotated[
        tuple[str, ...], about("An error for each site's file that cannot be read.")
    ] = ()


class RelinkedSites(ToolResult, frozen=True, kw_only=True):
    sites: Annotated[
        tuple[RelinkedSite, ...], about("Each site that was moved, with what moved with it.")
    ]
