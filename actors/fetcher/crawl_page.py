"""Reads one page or PDF for a snapshot, unless it has not changed since an earlier crawl."""

from contextlib import suppress
from email.utils import parsedate_to_datetime

import anyio
from msgspec.structs import replace

from evident.actors import parse_documents
from evident.actors.fetcher.messages import CrawledSource
from evident.actors.fetcher.reader import SiteReader
from evident.evidence.capture.urls import Url, parse
from evident.evidence.errors import SiteFault
from evident.evidence.snapshot.records import PageContent, PageLink, PageVersion, PicturedPdfPage
from evident.sandbox.response import Response
from evident.sandbox.transport import Transport
from evident.sandbox.urls import without_secrets

_NOT_MODIFIED = 304


async def crawl_page(reader: SiteReader, url: Url, known: PageVersion | None) -> CrawledSource:
    response = await reader.crawl(url, known)
    if known and response.status == _NOT_MODIFIED:
        return CrawledSource(200, known, is_unchanged=True)
    version = _describe_version(response)
    if response.status >= 300:
        return CrawledSource(response.status, version)
    if known and (known.url, known.sha256) == (version.url, version.sha256):
        return CrawledSource(response.status, version, is_unchanged=True)
    if response.is_pdf:
        if isinstance(read := await parse_documents.read_pdf(response.body), str):
            return CrawledSource(response.status, version, why_unreadable=read)
        return CrawledSource(response.status, version, read)
    if not response.is_html:
        return CrawledSource(response.status, version)
    content = await parse_documents.read_page(response)
    links = await anyio.to_thread.run_sync(_prepare_links, reader.transport, content)
    declared = response.header("x-robots-tag"), response.header("link")
    head = content.head.with_headers(*declared, version.url)
    return CrawledSource(response.status, version, replace(content, links=links, head=head))


async def picture_pdf(
    reader: SiteReader, url: Url, numbers: tuple[int, ...]
) -> list[PicturedPdfPage]:
    response = await reader.crawl(url, None)
    pictured = await parse_documents.picture_pdf(response.body, numbers)
    if isinstance(pictured, str):
        raise SiteFault("pdf_unreadable", pictured)
    return pictured


def _prepare_links(transport: Transport, content: PageContent) -> tuple[PageLink, ...]:
    """Redacts secrets, and points a link to the published site at the folder that is being read."""
    urls = (transport.find_in_folder(url := parse(link.href)) or url for link in content.links)
    return tuple(
        replace(link, href=without_secrets(url.href))
        for link, url in zip(content.links, urls, strict=True)
    )


def _describe_version(response: Response) -> PageVersion:
    """Returns what a later crawl needs for a conditional request.

    Last-Modified is left out if it is the current second, since the page may change again in it.
    """
    modified, is_past = response.header("last-modified"), False
    with suppress(ValueError, TypeError):
        is_past = parsedate_to_datetime(modified) < parsedate_to_datetime(response.header("date"))
    url, etag = without_secrets(response.url.document), response.header("etag")
    return PageVersion(url, response.transfer.sha256, etag * etag.isascii(), modified * is_past)
