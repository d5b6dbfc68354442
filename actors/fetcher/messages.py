"""The fetcher's requests and replies."""

from typing import ClassVar, Generic, TypeVar

from msgspec import Struct

from evident.actors.runtime.message import Request
from evident.evidence.answers.records import Reference
from evident.evidence.capture.budget import Amounts, LeaseReport
from evident.evidence.capture.request_log import Traffic
from evident.evidence.capture.scan_survey import Source
from evident.evidence.errors import Fault
from evident.evidence.gate.site.records import ProbedAddress
from evident.evidence.snapshot.records import PageContent, PageVersion, PicturedPdfPage
from evident.sandbox.grant import Grant


class OpenReader(Request[None], frozen=True):
    """Opens a reader, which may spend up to `lease`. A run's first reader has the run's id."""

    reader_id: str
    run_id: str
    grant: Grant
    lease: Amounts
    max_source_bytes: int
    locale: str = ""  # If it is empty, the reader asks for no language.
    max_pdf_bytes: int = 0


Value = TypeVar("Value")


class FetchReply(Struct, Generic[Value], frozen=True):
    """What was read, or the reason why it was not, with what has been spent so far."""

    lease_report: LeaseReport
    value: Value | None = None
    fault: Fault | None = None


class ReadSource(Request[FetchReply[Source]], frozen=True):
    """Reads a page that a plan names, in one request. A redirect is reported, not followed."""

    deadline: ClassVar[float] = 60
    reader_id: str
    url: str


class CrawledSource(Struct, frozen=True):
    """A crawled address. It has no content if it is unchanged, an error, or no page or PDF."""

    status: int
    version: PageVersion
    content: PageContent | None = None
    is_unchanged: bool = False
    why_unreadable: str = ""


class CrawlPage(Request[FetchReply[CrawledSource]], frozen=True):
    """Reads a page that Evident chose, so robots.txt and the rate limit apply."""

    deadline: ClassVar[float] = 120
    reader_id: str
    url: str
    known: PageVersion | None = None  # If it is given, the request is conditional.


class PicturePdf(Request[FetchReply[list[PicturedPdfPage]]], frozen=True):
    deadline: ClassVar[float] = 120
    reader_id: str
    url: str
    pages: tuple[int, ...]


class SitemapAndRobots(Struct, frozen=True):
    sitemap: tuple[str, ...]
    robots_text: str  # Empty if the site has no robots.txt.
    robots_read: bool  # False if it is not known whether the site has one.


class ReadSiteFiles(Request[SitemapAndRobots], frozen=True):
    """Reads the robots.txt and sitemap of the site that `url` is on."""

    deadline: ClassVar[float] = 120
    reader_id: str
    url: str


class ProbeAddress(Request[FetchReply[ProbedAddress]], frozen=True):
    """Asks what is at an address, for the gate. On a public site robots.txt applies."""

    deadline: ClassVar[float] = 120
    reader_id: str
    url: str


class FingerprintAddress(Request[FetchReply[str]], frozen=True):
    """Requests what a page of another build has loaded, and returns the response's fingerprint."""

    deadline: ClassVar[float] = 120
    reader_id: str
    url: str
    accept: str


class ListDeclaredPages(Request[FetchReply[list[str]]], frozen=True):
    """Lists the pages in the reader's folder, or in the sitemaps of the site that `url` is on."""

    deadline: ClassVar[float] = 120
    reader_id: str
    url: str


class ReferenceReply(Struct, frozen=True):
    reference: Reference
    lease_report: LeaseReport
    traffic: Traffic


class ReadReference(Request[ReferenceReply], frozen=True):
    """Reads a page that a model named, given as the model wrote it. It needs no open reader."""

    deadline: ClassVar[float] = 90
    run_id: str
    url: str
    grant: Grant  # The run's grant, from which the page's own is derived.
    lease: Amounts
    max_bytes: int


class CloseReader(Request[tuple[Traffic, LeaseReport]], frozen=True):
    """Closes a reader, and returns its request log and what it spent."""

    reader_id: str


FetcherRequest = (
    OpenReader
    | ReadSource
    | CrawlPage
    | PicturePdf
    | ReadSiteFiles
    | ProbeAddress
    | FingerprintAddress
    | ListDeclaredPages
    | CloseReader
    | ReadReference
)
