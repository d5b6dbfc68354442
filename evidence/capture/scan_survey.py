"""What a scan learned beside its steps: page sources it scouted, and what it left alone."""

from typing import Literal

from msgspec import Struct

from evident.evidence.capture.step import Hop, Transfer
from evident.evidence.errors import Fault


class SourceLink(Struct, frozen=True):
    href: str
    text: str
    in_navigation: bool = False
    block: int | None = None


class Source(Struct, frozen=True, kw_only=True):
    """A page as a reader that runs no script gets it. Nobody is known to see this text."""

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


class CrawlerBar(Struct, frozen=True):
    crawler: str
    operator: str
    purpose: Literal["answers", "training"]
    urls: tuple[str, ...]
    quote: str  # the lines of robots.txt that bar it


class Scouted(Struct, frozen=True):
    url: str
    status: int | None
    reason: str = ""
    is_soft_404: bool = False  # a “not found” page, whatever its status says
    is_another_page: bool = False  # such as an error, a sign-in form or a bot challenge
    redirect: str = ""  # where it ended, if that is another address


class Handoff(Struct, frozen=True):
    """A link out of the run's scope."""

    url: str
    text: str
    step: int
    grant_command: str = ""  # set when the host is the site's own help or documentation


class MissedPage(Struct, frozen=True):
    url: str
    fault: Fault


class ControlAccount(Struct, frozen=True):
    step: int
    text: str
    outcome: Literal["changed", "already_active", "no_change", "skipped", "barred", "unresolved"]
    reason: str = ""


class Totals(Struct, frozen=True):
    """How many there were of what a survey lists only the first of."""

    unvisited: int
    handoffs: int
    controls: dict[str, int]  # by outcome


class Survey(Struct, frozen=True, kw_only=True):
    scouted: tuple[Scouted, ...] = ()
    scout_note: str = ""  # why scouting was off or cut short
    robots_read: bool = False
    crawler_bars: tuple[CrawlerBar, ...] = ()
    unvisited: tuple[str, ...] = ()
    misses: tuple[MissedPage, ...] = ()
    handoffs: tuple[Handoff, ...] = ()
    controls: tuple[ControlAccount, ...] = ()
    totals: Totals | None = None
