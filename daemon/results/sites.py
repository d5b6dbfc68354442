"""The results about sites: their memory, the list of them, and relinking a moved folder."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType

from evident.daemon.results.base import UNTRUSTED, ToolResult, Untrusted
from evident.daemon.results.fields import Shortening, about
from evident.evidence.findings.records import Author, Priority
from evident.evidence.history.relinked import RelinkedSite
from evident.evidence.history.run_listing import RunListing
from evident.evidence.history.site_memory import MemoryItem
from evident.evidence.register.records import FindingEdit, FindingStatus, ReviewPoint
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


class ListedFinding(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    title: str
    status: FindingStatus
    priority: Priority
    author: Author
    pages: tuple[str, ...]
    detail: str = ""  # why it has that status
    change: str = ""
    first_seen: str
    last_seen: str
    source_run: str  # The last run that raised it.
    times_returned: int = 0
    original_title: str | UnsetType = UNSET
    revisions: tuple[FindingEdit, ...] = ()


RegisterListing = Annotated[
    tuple[ListedFinding, ...],
    about("Every finding that the site has had, with its status, and the open ones first."),
    Shortening(share=2, dispensable=("revisions", "first_seen", "last_seen", "change", "pages")),
]


class FindingsResult(ToolResult, frozen=True, kw_only=True):
    site: SiteName
    findings: RegisterListing
    edited: Annotated[tuple[str, ...], about("The ids of the findings that the call changed.")]


class MemoryResult(ToolResult, frozen=True, kw_only=True):
    """The action `recall`."""

    site: SiteName
    goal: Annotated[str | None, about("The site's saved goal, if it has one.")]
    audience: Annotated[str | None, about("The site's saved audience, if it has one.")]
    items: Annotated[tuple[MemoryItem, ...], about("What is remembered now.")]
    revisions: Annotated[tuple[MemoryItem, ...], about("Earlier versions of those items.")]
    tests: Annotated[tuple[TestBrief, ...], about("The site's saved tests, each with its results.")]
    findings: RegisterListing = ()
    reviews: Annotated[tuple[RunListing, ...], about("The site's latest reviews, newest first.")]
    untrusted: Untrusted = UNTRUSTED


class Remembered(ToolResult, frozen=True, kw_only=True):
    """The action `remember`."""

    site: SiteName
    item: Annotated[MemoryItem, about("The item as it was stored.")]
    tests_to_confirm: Annotated[
        tuple[str, ...],
        about("The ids of saved tests that this change puts in doubt. Save each again."),
    ]


class Forgotten(ToolResult, frozen=True, kw_only=True):
    """The action `forget`."""

    site: SiteName
    forgotten: Annotated[int, about("How many items were forgotten.")]
    note: Annotated[str, about("What forgetting means for the site's earlier reviews.")] = (
        "Earlier reviews are no longer recalled. Their runs stay until they are deleted."
    )


class ClientNamed(ToolResult, frozen=True, kw_only=True):
    site: SiteName


class SiteRow(Struct, frozen=True):
    site: str
    name: str  # The client's name, or else the business's.
    goal: str | None
    last_review: RunListing | None
    report_path: str | None
    open_findings: int
    trend: tuple[ReviewPoint, ...]
    tests: int  # A check of a checks file counts as one, and has an empty `test_id`.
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
