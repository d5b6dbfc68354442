from typing import ClassVar

from msgspec import Struct

from evident.actors.runtime.message import Request
from evident.evidence.answers.records import Reference
from evident.evidence.capture.budget import Amounts, LeaseReport
from evident.evidence.capture.request_log import Traffic
from evident.evidence.capture.scan_survey import CrawlerBar, Source
from evident.evidence.errors import Fault
from evident.sandbox.grant import Grant


class OpenReader(Request[None], frozen=True):
    run_id: str
    grant: Grant
    lease: Amounts
    max_source_bytes: int


class Reading(Struct, frozen=True):
    account: LeaseReport
    source: Source | None = None
    fault: Fault | None = None


class Read(Request[Reading], frozen=True):
    """One request for a page that a plan names. A redirect is reported, not followed."""

    deadline: ClassVar[float] = 60
    run_id: str
    url: str


class Scout(Request[Reading], frozen=True):
    """A page of our own choosing, so robots.txt and the host's pace apply."""

    deadline: ClassVar[float] = 120
    run_id: str
    url: str


class SitemapAndRobots(Struct, frozen=True):
    sitemap: tuple[str, ...]
    robots_read: bool


class ReadSiteFiles(Request[SitemapAndRobots], frozen=True):
    """The robots.txt and sitemap of the site that `url` is on."""

    deadline: ClassVar[float] = 120
    run_id: str
    url: str


class ListCrawlerBars(Request[tuple[CrawlerBar, ...]], frozen=True):
    run_id: str
    urls: tuple[str, ...]


class IsWelcome(Request[bool], frozen=True):
    """Whether robots.txt, if it was read, lets Evident read this page."""

    run_id: str
    url: str


class Referenced(Struct, frozen=True):
    reference: Reference
    account: LeaseReport
    traffic: Traffic


class ReadReference(Request[Referenced], frozen=True):
    """A page that a model named, as it typed it. It needs no open reader."""

    deadline: ClassVar[float] = 90
    run_id: str
    url: str
    grant: Grant  # the run's, from which the page's own is drawn
    lease: Amounts
    max_bytes: int


class CloseReader(Request[tuple[Traffic, LeaseReport]], frozen=True):
    run_id: str


FetcherRequest = (
    OpenReader
    | Read
    | Scout
    | ReadSiteFiles
    | ListCrawlerBars
    | IsWelcome
    | CloseReader
    | ReadReference
)
