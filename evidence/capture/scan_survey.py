"""What a scan records besides its steps: the sources that it read, and what it did not visit."""

from typing import Annotated, Literal

from msgspec import Struct

from evident.evidence.audience import ClientSees, Diagnostic, Private, Public
from evident.evidence.capture.step import Hop, Transfer
from evident.evidence.errors import Fault

# Runs of release 0.1.0 have "answers" in place of both "search" and "user_fetch".
CrawlerPurpose = Literal["search", "user_fetch", "training", "answers"]


class SourceLink(Struct, frozen=True):
    href: Public[str]
    text: Public[str]
    in_navigation: bool = False
    block: Public[int | None] = None  # Only older runs set it.


class Source(Struct, frozen=True, kw_only=True):
    """A page as a reader that runs no script gets it. Its text may be hidden from visitors."""

    requested_url: str
    url: str
    status: int
    transfer: Transfer
    redirects: tuple[Hop, ...] = ()
    readable: bool = False
    is_cut_short: bool = False
    title: str = ""
    text: str = ""
    blocks: tuple[str, ...] = ()
    headings: tuple[int, ...] = ()
    links: tuple[SourceLink, ...] = ()


class BlockedCrawler(Struct, frozen=True):
    """A crawler that robots.txt blocks from some pages."""

    crawler: Public[str]
    operator: Public[str]
    purpose: CrawlerPurpose
    urls: Public[tuple[str, ...]]
    quote: Public[str]  # the lines of robots.txt that block it


class CrawledPage(Struct, frozen=True):
    """The result of requesting a page's source. Settings and stored data call this scouting."""

    url: Public[str]
    status: Public[int | None]
    reason: Annotated[str, ClientSees("It was not read.")] = ""
    is_soft_404: bool = False  # a “not found” page, whatever its status says
    is_another_page: bool = False  # such as an error, a sign-in form or a bot challenge
    redirect: Public[str] = ""  # where it ended, if that is another address


class Handoff(Struct, frozen=True):
    """A link out of the run's scope."""

    url: Public[str]
    text: Public[str]
    step: Public[int]
    grant_command: Private[str] = ""  # set when the host is the site's own help or documentation


class MissedPage(Struct, frozen=True):
    url: Public[str]
    fault: Fault


class ControlRecord(Struct, frozen=True):
    """What happened to a control that the scan saw."""

    step: Public[int]
    text: Public[str]
    outcome: Literal["changed", "already_active", "no_change", "skipped", "barred", "unresolved"]
    reason: Diagnostic[str] = ""


class SurveyTotals(Struct, frozen=True):
    """The full counts for the lists of a survey, which keep only their first entries."""

    unvisited: Public[int]
    handoffs: Public[int]
    controls: Public[dict[str, int]]  # by outcome


class Survey(Struct, frozen=True, kw_only=True):
    scouted: tuple[CrawledPage, ...] = ()
    # why scouting was off or cut short
    scout_note: Annotated[str, ClientSees("Not every page's source was read.")] = ""
    robots_read: bool = False
    crawler_bars: tuple[BlockedCrawler, ...] = ()
    unvisited: Public[tuple[str, ...]] = ()
    misses: tuple[MissedPage, ...] = ()
    handoffs: tuple[Handoff, ...] = ()
    controls: tuple[ControlRecord, ...] = ()
    totals: SurveyTotals | None = None
