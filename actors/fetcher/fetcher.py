"""The fetcher actor. It keeps a `SiteReader` for each run that has opened one."""

from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from functools import partial

from evident.actors.fetcher import messages as m
from evident.actors.fetcher.cited_pages import read_reference
from evident.actors.fetcher.crawl_page import crawl_page, picture_pdf
from evident.actors.fetcher.probe_address import list_declared_pages, probe_address
from evident.actors.fetcher.reader import SiteReader
from evident.actors.fetcher.sitemaps import list_sitemap_pages
from evident.actors.resolver.messages import build_host_resolver
from evident.actors.runtime.actor import ActorDied
from evident.actors.runtime.message import Handler, Mailbox
from evident.evidence.capture.budget import Budget
from evident.evidence.capture.urls import Url, parse
from evident.evidence.errors import Problem
from evident.sandbox.grant import Grant
from evident.sandbox.network import Network
from evident.sandbox.transport import Transport


@asynccontextmanager
async def fetcher(resolver: Mailbox, network: Network) -> AsyncIterator[Handler]:
    readers: dict[str, SiteReader] = {}

    def transport_for(run_id: str, grant: Grant, budget: Budget) -> Transport:
        return Transport(grant, budget, build_host_resolver(resolver, run_id, grant), network)

    async def handle(request: m.FetcherRequest) -> object:
        if isinstance(request, m.ReadReference):
            return await read_reference(request, partial(transport_for, request.run_id))
        if isinstance(request, m.OpenReader):
            budget = Budget(request.lease)
            transport = transport_for(request.run_id, request.grant, budget)
            readers[request.reader_id] = SiteReader(
                transport, budget, request.max_source_bytes, request.locale, request.max_pdf_bytes
            )
            return None
        if not (reader := readers.get(request.reader_id)):
            raise ActorDied("fetcher")  # The reader was lost when the actor restarted.
        match request:
            case m.ReadSource():
                return await _build_reply(reader, reader.read(parse(request.url)))
            case m.CrawlPage():
                return await _build_reply(
                    reader, crawl_page(reader, parse(request.url), request.known)
                )
            case m.PicturePdf():
                return await _build_reply(
                    reader, picture_pdf(reader, parse(request.url), request.pages)
                )
            case m.ReadSiteFiles():
                return await _read_site_files(reader, parse(request.url))
            case m.ProbeAddress():
                return await _build_reply(reader, probe_address(reader, parse(request.url)))
            case m.FingerprintAddress():
                return await _build_reply(
                    reader, reader.fingerprint(parse(request.url), request.accept)
                )
            case m.ListDeclaredPages():
                return await _build_reply(reader, list_declared_pages(reader, parse(request.url)))
            case m.CloseReader():
                await readers.pop(request.reader_id).transport.aclose()
                return reader.transport.log.traffic, reader.budget.lease_report

    try:
        yield handle
    finally:
        for reader in readers.values():
            await reader.transport.aclose()


async def _read_site_files(reader: SiteReader, site: Url) -> m.SitemapAndRobots:
    rules = await reader.read_rules(site)
    pages = await list_sitemap_pages(reader, site, rules.robots.sitemaps)
    return m.SitemapAndRobots(tuple(pages), rules.robots_text, rules.is_known)


async def _build_reply(reader: SiteReader, read: Awaitable[m.Value]) -> m.FetchReply[m.Value]:
    """Returns the value or its fault, with what has been spent, since a failed read spends too."""
    try:
        value = await read
    except Problem as problem:
        return m.FetchReply(reader.budget.lease_report, fault=problem.fault)
    return m.FetchReply(reader.budget.lease_report, value)
