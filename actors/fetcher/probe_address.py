"""Finds a site's pages for the gate, and asks what the site answers at an address."""

from pathlib import Path

import anyio

from evident.actors import parse_documents
from evident.actors.fetcher.reader import SiteReader
from evident.actors.fetcher.sitemaps import list_sitemap_pages
from evident.evidence.capture.urls import Url
from evident.evidence.gate.site.records import ProbedAddress
from evident.sandbox.folder.static_site import StaticSite
from evident.sandbox.urls import without_secrets


async def probe_address(reader: SiteReader, url: Url) -> ProbedAddress:
    """An address of the site that a folder is published as is looked up in the folder."""
    response = await reader.probe(await reader.transport.localize(url) or url)
    is_page = response.is_html and response.status < 300
    outline = await parse_documents.outline_for_gate(response, url) if is_page else None
    address = without_secrets(response.url.document)
    return ProbedAddress(address, response.status, response.transfer.sha256, outline)


async def list_declared_pages(reader: SiteReader, site: Url) -> list[str]:
    """Returns the pages in the folder that is being read, or else those in the site's sitemaps."""
    if folder := reader.transport.grant.folder:
        return await anyio.to_thread.run_sync(StaticSite(Path(folder)).list_addresses)
    rules = await reader.read_rules(site)
    return await list_sitemap_pages(reader, site, rules.robots.sitemaps)
