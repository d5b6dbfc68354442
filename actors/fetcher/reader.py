"""Sends a run's requests that need no browser, over one transport."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial

from msgspec.structs import replace

from evident.actors import parse_documents
from evident.actors.fetcher.cookies import CrawlerCookies
from evident.actors.fetcher.politeness import OriginRules
from evident.evidence.capture import html_source
from evident.evidence.capture.budget import Budget
from evident.evidence.capture.scan_survey import Source
from evident.evidence.capture.step import Hop
from evident.evidence.capture.urls import Url
from evident.evidence.errors import Refusal
from evident.evidence.snapshot.records import PageVersion
from evident.sandbox import user_agent
from evident.sandbox.model_urls import check_model_url
from evident.sandbox.page_headers import build_accept_language
from evident.sandbox.response import Response
from evident.sandbox.transport import Transport
from evident.sandbox.transport_errors import MAX_REDIRECTS, too_many_redirects_error
from evident.sandbox.urls import is_worth_exploring, upgrade_to_https, without_secrets

_MAX_ROBOTS_BYTES = 4 * 1024 * 1024
_MAX_PROBED_FILE_BYTES = 256 * 1024  # A download that is larger than this is not an error page.
_LONGEST_OUTLINED = 20_000  # A source check outlines only pages with less text than this.
_ACCEPT_PAGE = "text/html,application/xhtml+xml;q=0.9,*/*;q=0.5"
_ACCEPT = {"robots": "text/plain", "sitemap": "application/xml,*/*;q=0.5"}


class SiteReader:
    def __init__(
        self,
        transport: Transport,
        budget: Budget,
        max_bytes: int,
        locale: str = "",
        max_pdf_bytes: int = 0,
    ) -> None:
        self.transport = transport
        self.budget = budget
        self._max_pdf_bytes = max_pdf_bytes
        self._max_bytes = max_bytes
        self._language = {"accept-language": build_accept_language(locale)} if locale else {}
        self._cookies = CrawlerCookies()
        self._rules = defaultdict[str, OriginRules](
            partial(OriginRules, local=transport.grant.local)
        )

    async def read(self, url: Url) -> Source:
        """Reads a page's text for a source check, without following a redirect."""
        response = await self._get(url, "source", self._max_bytes)
        hops = (_build_hop(response, to),) if (to := response.redirect) else ()
        title, text = "", ""
        if response.is_html:
            title, text = await parse_documents.extract_text(response)
        elif response.mime == "text/plain":
            text = response.text()
        # The outline shows whether a short page is an error page or a bot wall.
        source = await self._build_source(url, response, hops, skip=len(text) > _LONGEST_OUTLINED)
        return replace(
            source,
            readable=response.is_html or response.mime == "text/plain",
            is_cut_short=await parse_documents.is_cut_short(response),
            title=title,
            text=text,
        )

    async def crawl(self, url: Url, known: PageVersion | None) -> Response:
        """Requests a page within robots.txt and the rate limit, unless it is still as `known`."""
        most = self._max_pdf_bytes if url.is_pdf else self._max_bytes
        get = partial(self._get_politely, kind="scout", max_bytes=most, known=known)
        return (await _follow(url, get, upgrade_to_https))[0]

    async def probe(self, url: Url) -> Response:
        """Requests an address for the gate. A local build's robots.txt is for another host."""
        get = self._get if self.transport.grant.local else self._get_politely
        most = self._max_bytes if is_worth_exploring(url) else _MAX_PROBED_FILE_BYTES
        return (await _follow(url, partial(get, kind="scout", max_bytes=most), upgrade_to_https))[0]

    async def fingerprint(self, url: Url, accept: str) -> str:
        """Requests a page or an asset as the browser would, without following a redirect."""
        return (await self._get(url, "source", self._max_pdf_bytes, {"accept": accept})).fingerprint

    async def fetch_site_file(self, url: Url, kind: str, max_bytes: int) -> bytes:
        """Returns the body of a file such as a sitemap, which is empty if there is no such file."""
        get = partial(self._get_politely, kind=kind, max_bytes=max_bytes)
        response, _ = await _follow(url, get, upgrade_to_https)
        return response.body if response.status == 200 else b""

    async def read_rules(self, url: Url) -> OriginRules:
        """Returns the rules of the URL's origin. They are read at its first request."""
        rules = self._rules[url.origin]

        async def fetch(robots: Url) -> Response:
            get = partial(self._get_at_pace, rules, kind="robots", max_bytes=_MAX_ROBOTS_BYTES)
            return (await _follow(robots, get, upgrade_to_https))[0]

        await rules.read_once(url, fetch)
        return rules

    async def read_cited(self, url: Url) -> Source:
        """Reads a cited page as a person's click would, with no robots.txt and no retry."""
        response, hops = await _follow(
            url,
            partial(self._get, kind="reference", max_bytes=self._max_bytes),
            lambda to: check_model_url(to.href, self.transport.grant)[0],
        )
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
            await parse_documents.extract_outline(response)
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

    async def _get_politely(
        self, url: Url, kind: str, max_bytes: int, known: PageVersion | None = None
    ) -> Response:
        rules = await self.read_rules(url) if self.transport.grant.covers(url) else self._rules[""]
        if not rules.robots.allows(user_agent.TOKEN, url.href):
            refusal = Refusal("robots_txt", "robots.txt asks Evident not to read it.")
            self.transport.log_request(url.href, "refused", kind, refusal.detail)
            raise refusal
        conditions = {}
        if known and known.url == url.document:
            conditions = {"if-none-match": known.etag, "if-modified-since": known.last_modified}
        return await self._get_at_pace(rules, url, kind, max_bytes, conditions)

    async def _get_at_pace(
        self,
        rules: OriginRules,
        url: Url,
        kind: str,
        max_bytes: int,
        conditions: dict[str, str] | None = None,
    ) -> Response:
        async with rules.rate_limit.slots:
            for _ in range(2):
                await rules.rate_limit.wait_until_allowed()
                headers = {"cookie": self._cookies.build_header(url), **(conditions or {})}
                response = await self._get(url, kind, max_bytes, headers)
                self._cookies.keep(response)
                if not rules.rate_limit.should_retry(response):
                    break
        return response

    async def _get(
        self, url: Url, kind: str, max_bytes: int, more_headers: dict[str, str] | None = None
    ) -> Response:
        headers = {
            "user-agent": user_agent.CRAWLER_AGENT,
            "accept": _ACCEPT.get(kind, _ACCEPT_PAGE),
            **self._language,
            **{name: value for name, value in (more_headers or {}).items() if value},
        }
        return await self.transport.fetch(
            url, "page", kind=kind, headers=headers, max_bytes=max_bytes
        )


async def _follow(
    url: Url, get: Callable[[Url], Awaitable[Response]], check_target: Callable[[Url], Url]
) -> tuple[Response, tuple[Hop, ...]]:
    """Follows redirects. `check_target` returns the address to request for each, or raises."""
    hops: list[Hop] = []
    while to := (response := await get(url)).redirect:
        if len(hops) == MAX_REDIRECTS:
            raise too_many_redirects_error(hops[0].url)
        hops.append(_build_hop(response, to))
        url = check_target(to)
    return response, tuple(hops)


def _build_hop(response: Response, to: Url) -> Hop:
    return Hop(
        without_secrets(response.url.href), without_secrets(to.href), "http", response.status
    )
