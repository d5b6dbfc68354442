"""Reads the source of a site's pages, its robots.txt and its sitemap, over one transport."""

from contextlib import suppress

import anyio
from msgspec.structs import replace

from evident.actors import parse_html
from evident.actors.fetcher.cookies import CrawlerCookies
from evident.actors.fetcher.messages import SitemapAndRobots
from evident.actors.fetcher.rate_limit import RateLimit
from evident.evidence.capture import html_source
from evident.evidence.capture.budget import Budget
from evident.evidence.capture.robots import Robots
from evident.evidence.capture.scan_survey import Source
from evident.evidence.capture.sitemap import MAX_LOCATIONS, read_sitemap
from evident.evidence.capture.step import Hop
from evident.evidence.capture.urls import Url, parse, web_url
from evident.evidence.errors import Problem, Refusal
from evident.sandbox import user_agent
from evident.sandbox.addresses import is_loopback
from evident.sandbox.model_urls import check_model_url
from evident.sandbox.page_headers import build_accept_language
from evident.sandbox.response import Response
from evident.sandbox.transport import Transport
from evident.sandbox.transport_errors import MAX_REDIRECTS, too_many_redirects_error
from evident.sandbox.urls import upgrade_to_https, without_secrets

_MOST_SITEMAPS = 4
_LONGEST_OUTLINED = 20_000  # A source check outlines only pages with less text than this.
_ACCEPT_PAGE = "text/html,application/xhtml+xml;q=0.9,*/*;q=0.5"


class SiteReader:
    def __init__(
        self, transport: Transport, budget: Budget, max_bytes: int, locale: str = ""
    ) -> None:
        self.transport = transport
        self.budget = budget
        self._robots = Robots()
        self._robots_text = ""
        self._max_bytes = max_bytes
        self._language = {"accept-language": build_accept_language(locale)} if locale else {}
        self._cookies = CrawlerCookies()
        self._rate_limit = RateLimit(local=transport.grant.local)

    async def read(self, url: Url) -> Source:
        """Reads a page's text for a source check, without following a redirect."""
        response = await self._get(url, "source", _ACCEPT_PAGE)
        hops = (_build_hop(response, to),) if (to := response.redirect) else ()
        title, text = "", ""
        if response.is_html:
            title, text = await parse_html.extract_text(response)
        elif response.mime == "text/plain":
            text = response.text()
        # The outline shows whether a short page is an error page or a bot wall.
        source = await self._build_source(url, response, hops, skip=len(text) > _LONGEST_OUTLINED)
        return replace(
            source,
            readable=response.is_html or response.mime == "text/plain",
            is_cut_short=await parse_html.is_cut_short(response),
            title=title,
            text=text,
        )

    async def crawl(self, url: Url) -> Source:
        """Reads a page's text and links, within robots.txt and the rate limit."""
        source = await self._build_source(url, *await self._follow(url, "scout", _ACCEPT_PAGE))
        links = [
            replace(link, href=in_folder.href)
            if (in_folder := await self.transport.localize(parse(link.href)))
            else link
            for link in source.links
        ]
        return replace(source, links=tuple(links))

    async def read_cited(self, url: Url) -> Source:
        """Reads a cited page as a person's click would, with no robots.txt and no retry."""
        response, hops = await self._follow(url, "reference", _ACCEPT_PAGE, polite=False)
        source = await self._build_source(url, response, hops)
        if response.status < 300 and response.mime in ("text/plain", "text/markdown"):
            lines = (" ".join(line.split()) for line in response.text().splitlines())
            return replace(source, readable=True, blocks=tuple(filter(None, lines)))
        return source

    async def _build_source(
        self, url: Url, response: Response, hops: tuple[Hop, ...], *, skip: bool = False
    ) -> Source:
        readable = response.is_html and response.status < 300 and not skip
        page = (
            await parse_html.extract_outline(response)
            if readable
            else html_source.Outline("", (), (), ())
        )
        return Source(
            requested_url=url.href,
            url=response.url.href,
            status=response.status,
            transfer=response.transfer,
            redirects=hops,
            readable=readable,
            **page._asdict(),
        )

    async def read_site_files(self, site: Url) -> SitemapAndRobots:
        robots_read = await self._read_robots(site)
        pending = self._robots.sitemaps or [f"{site.origin}/sitemap.xml"]
        pages: list[str] = []
        for _ in range(_MOST_SITEMAPS):
            if not pending or not (url := await self._resolve_on_site(pending.pop(0), site)):
                continue
            with suppress(Problem):  # The request log has the failure, and a sitemap is optional.
                response, _ = await self._follow(url, "sitemap", "application/xml,*/*;q=0.5")
                sitemap = read_sitemap(response.body if response.status == 200 else b"")
                (pending if sitemap.is_index else pages).extend(sitemap.locations)
        found = [await self._resolve_on_site(page, site) for page in pages[:MAX_LOCATIONS]]
        return SitemapAndRobots(
            tuple(url.href for url in found if url), self._robots_text, robots_read
        )

    async def _read_robots(self, site: Url) -> bool:
        """Reads robots.txt, and returns whether its rules, or its absence, are now known."""
        try:
            response, _ = await self._follow(
                parse("/robots.txt", site.href), "robots", "text/plain"
            )
        except Problem:
            return False
        if response.status == 200 and response.body.lstrip()[:1] != b"<":
            self._robots_text = response.text()
            self._robots = await anyio.to_thread.run_sync(Robots, self._robots_text)
            self._rate_limit.slow_to(self._robots.delay(user_agent.TOKEN))
        elif response.status >= 500:  # By RFC 9309, unreachable rules forbid everything.
            self._rate_limit.stop(f"robots.txt answered HTTP {response.status}")
        return response.status in (200, 404, 410)

    async def _resolve_on_site(self, location: str, site: Url) -> Url | None:
        if not (url := web_url(location, site.href)):
            return None
        # A local build's sitemap names the production host.
        if is_loopback(site.host):
            return await self.transport.localize(url) or parse(site.origin + url.path + url.query)
        return url if self.transport.grant.covers(url := upgrade_to_https(url)) else None

    async def _follow(
        self, url: Url, kind: str, accept: str, *, polite: bool = True
    ) -> tuple[Response, tuple[Hop, ...]]:
        hops: list[Hop] = []
        while True:
            response = await (self._get_politely if polite else self._get)(url, kind, accept)
            if not (to := response.redirect):
                return response, tuple(hops)
            if len(hops) == MAX_REDIRECTS:
                raise too_many_redirects_error(hops[0].url)
            hops.append(_build_hop(response, to))
            url = (
                upgrade_to_https(to)
                if polite
                else check_model_url(to.href, self.transport.grant)[0]
            )

    async def _get_politely(self, url: Url, kind: str, accept: str) -> Response:
        if kind != "robots" and not self._robots.allows(user_agent.TOKEN, url.href):
            refusal = Refusal("robots_txt", "robots.txt asks Evident not to read it.")
            self.transport.log_request(url.href, "refused", kind, refusal.detail)
            raise refusal
        async with self._rate_limit.slots:
            for _ in range(2):
                await self._rate_limit.wait_until_allowed()
                response = await self._get(url, kind, accept, self._cookies.build_header(url))
                self._cookies.keep(response)
                if not self._rate_limit.should_retry(response):
                    break
        return response

    async def _get(self, url: Url, kind: str, accept: str, cookie: str = "") -> Response:
        headers = {"user-agent": user_agent.CRAWLER_AGENT, "accept": accept, **self._language}
        if cookie:
            headers["cookie"] = cookie
        return await self.transport.fetch(
            url, "page", kind=kind, headers=headers, max_bytes=self._max_bytes
        )


def _build_hop(response: Response, to: Url) -> Hop:
    return Hop(
        without_secrets(response.url.href), without_secrets(to.href), "http", response.status
    )
