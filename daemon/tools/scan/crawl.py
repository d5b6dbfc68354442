"""Reads the source of a site's pages and PDFs into its snapshot, without a browser.

A page that fails is left out, and a host that objects ends the crawl. The scan goes on either way.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

import anyio

from evident.actors.fetcher.messages import CrawledSource, CrawlPage, ReadSiteFiles
from evident.actors.fetcher.rate_limit import REFUSALS
from evident.actors.runtime.actor import ActorDied
from evident.actors.runtime.gather import together
from evident.actors.store.messages import LoadKnownPages, PageToSave, SavePages
from evident.daemon.runs.fetcher_session import FetcherSession
from evident.evidence.capture.robots import Robots
from evident.evidence.capture.scan_survey import CrawledPage
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import Url, is_route, page_key, parse, web_url
from evident.evidence.errors import Fault, Problem
from evident.evidence.navigation.frontier import Frontier
from evident.evidence.snapshot.crawl_log import CrawlLog
from evident.evidence.snapshot.crawl_queue import CrawlQueue
from evident.evidence.snapshot.page_summary import find_content_fault
from evident.evidence.snapshot.records import LeftOutReason, ListedPage, PageLink, SitePage
from evident.evidence.wrong_page.records import GONE_STATUSES, NOT_FOUND
from evident.sandbox import user_agent
from evident.sandbox.urls import upgrade_to_https

_SITEMAP_BATCH = 4000  # A batch fits the cache of parsed URLs, so each is parsed once.
_AT_A_TIME = 8
_REPORTED_EVERY = 40  # pages
_SHARE_OF_TIME = 0.5  # The crawl leaves the rest of the run's seconds to the browser.
_KEPT_FOR_LATER = 0.05  # This share of the pages waits for links that only rendered pages have.
_MOST_TIMEOUTS = 3


class Crawler:
    def __init__(
        self, reader: FetcherSession, frontier: Frontier, may_read: Callable[[Url], bool]
    ) -> None:
        self._reader, self._frontier, self._may_read = reader, frontier, may_read
        self._run = run = reader.active_run
        entry = parse(run.plan.url).document
        self.site = run.plan.site_key
        self.queue = CrawlQueue(entry, run.plan.questions)
        self.log = CrawlLog(entry, self.queue.pages)
        self.scouted: list[CrawledPage] = []
        self.new_pages: list[ListedPage] = []  # These are new or changed since the last crawl.
        self.robots = Robots()
        self.robots_read = False
        self._pages_left = run.settings.read_pages
        self.note = "" if self._pages_left else "No source was read, because read_pages is 0."
        self.stopped_by: LeftOutReason = "page_limit"
        self.has_crashed = False
        self._timeouts = 0
        self._steps_seen = 0

    @property
    def entry_url(self) -> str:
        """The entry page's address, after any redirect if it has been opened."""
        return self._run.steps[0].url if self._run.steps else self._run.plan.url

    async def read_site_files(self) -> None:
        """Reads the site's robots.txt and sitemaps."""
        if not self._pages_left:
            return
        with suppress(Problem):
            request = ReadSiteFiles(self._run.plan.run_id, self.entry_url)
            files = await self._run.actors.fetcher.ask(request)
            self.robots = await anyio.to_thread.run_sync(Robots, files.robots_text)
            self.robots_read = files.robots_read
            await anyio.to_thread.run_sync(self._add_sitemap, files.sitemap)

    async def read_pages(self, *, is_last: bool = False) -> None:
        """Reads the best pages found so far, in batches, so that each batch steers the next."""
        await anyio.to_thread.run_sync(self.note_new_steps)
        kept = 0 if is_last else int(_KEPT_FOR_LATER * self._run.settings.read_pages)
        while self._pages_left > kept and (urls := self._take(self._pages_left - kept)):
            if self._run.clock.elapsed > _SHARE_OF_TIME * self._run.plan.limits.seconds:
                return self._stop("time_limit", "The crawl stopped: it had used its share of time.")
            if len(self.scouted) % _REPORTED_EVERY < len(urls):
                self._run.report_progress(f"Reading the site ({len(self.scouted):,} pages so far)")
            self._pages_left -= len(urls)
            await self._read_batch(urls)

    def note_new_steps(self) -> None:
        """Adds the links and frames of the pages that have been rendered since the last call."""
        for step in self._run.steps[self._steps_seen :]:
            if not step.fault:
                if step.redirects:
                    self.log.add_alias(step.requested_url, step.url)
                links = self._select_links(_list_links(step))
                self.queue.add_links(step.url, links, None)
                self.log.add_links(step.url, links)
        self._steps_seen = len(self._run.steps)

    def is_allowed(self, url: str) -> bool:
        """Returns whether robots.txt, if it was read, lets Evident read this page."""
        return self.robots.allows(user_agent.TOKEN, url)

    def _take(self, most: int) -> list[str]:
        """Takes the next pages to read. A `#/` route has no source, and is left to the browser."""
        while urls := self.queue.take(min(most, _AT_A_TIME)):
            if sources := [parse(u).document for u in urls if not is_route(parse(u).fragment)]:
                return sources
        return []

    async def _read_batch(self, urls: Sequence[str]) -> None:
        store, locale = self._run.actors.store, self._run.plan.setup.locale
        known = await store.ask(LoadKnownPages(self.site, locale, tuple(urls)))
        results = await together(partial(self._fetch, url, known.get(url)) for url in urls)
        # Results are recorded in the order requested, so that a scan is repeatable.
        pages: dict[str, SitePage] = {}
        for url, result in zip(urls, results, strict=True):
            if isinstance(outcome := self._assess(url, result, known.get(url)), SitePage):
                pages[url] = outcome
            else:
                self._leave_out(url, outcome)
        to_save = tuple(PageToSave(url, p.content, p.version) for url, p in pages.items())
        documents = await store.ask(SavePages(self.site, locale, to_save))
        await anyio.to_thread.run_sync(self._add_pages, pages, documents)
        for (url, page), document in zip(pages.items(), documents, strict=True):
            is_new = url not in known or known[url].content is not page.content
            if is_new and (queued := self.queue.pages.get(page_key(url))):
                self.new_pages.append(ListedPage(url, document, queued.kind, queued.depth))

    async def _fetch(self, url: str, known: SitePage | None) -> CrawledSource | Fault:
        request = CrawlPage(self._run.plan.run_id, url, known.version if known else None)
        try:
            reply = await self._reader.read(request)
        except Problem as problem:
            if isinstance(problem, ActorDied) and not self.has_crashed:
                self.has_crashed = True
                self._run.mark_incomplete(problem.fault)
            self._stop("error", f"The crawl stopped. {problem.detail}")
            return problem.fault
        result = reply.value or reply.fault
        assert result
        return result

    def _assess(
        self, url: str, result: CrawledSource | Fault, known: SitePage | None
    ) -> SitePage | LeftOutReason:
        """Records the request's result, and returns the page or the reason to leave it out."""
        if isinstance(result, Fault):
            self.scouted.append(CrawledPage(url, None, result.detail))
            return self._react_to(result)
        version = result.version
        content = known.content if known and result.is_unchanged else result.content
        fault = content and find_content_fault(url, version.url, content)
        # An app serves the same source for every route, and may have its “not found” view in it.
        rendered = (step.transfer for step in self._run.steps if not step.fault)
        if any(transfer and transfer.sha256 == version.sha256 for transfer in rendered):
            fault = None
        is_soft_404 = bool(fault and fault.code == NOT_FOUND)
        redirect = version.url if version.url != url else ""
        self.scouted.append(
            CrawledPage(
                url, result.status, result.why_unreadable, is_soft_404, bool(fault), redirect
            )
        )
        if content and not fault:
            return SitePage(version, content)
        if result.status in REFUSALS or (fault and fault.code == "bot_wall"):
            return "blocked"
        if result.status in GONE_STATUSES or is_soft_404:
            return "gone"
        if result.status >= 300:
            return "error"
        if not content:
            self._frontier.rule_out(url)
        return "unreadable" if result.why_unreadable else "not_a_page"

    def _react_to(self, fault: Fault) -> LeftOutReason:
        """Returns the reason for leaving out the page, and ends the crawl if that is needed."""
        self._timeouts += fault.state == "timeout"
        if fault.code == "robots_txt":
            self._pages_left += not self.note  # Nothing was read.
            return "robots_txt"
        if fault.state == "blocked":
            self._stop("blocked", fault.detail)
        elif fault.code.endswith("_exhausted"):
            self._stop("budget", "The crawl stopped: it had used its share of the budget.")
        elif fault.state == "timeout" and self._timeouts >= _MOST_TIMEOUTS:
            self._stop("time_limit", "The crawl stopped: the site is slow.")
        else:
            return "unreadable" if fault.code.endswith("too_large") else "error"
        return self.stopped_by

    def _leave_out(self, url: str, reason: LeftOutReason) -> None:
        self.log.leave_out(url, reason)
        if reason in ("gone", "error"):
            self._frontier.demote(url)

    def _add_pages(self, pages: Mapping[str, SitePage], documents: Sequence[str]) -> None:
        for (url, page), document in zip(pages.items(), documents, strict=True):
            self._add_page(url, page, document)

    def _add_page(self, url: str, page: SitePage, document: str) -> None:
        known_as = self.log.add_page(url, page, document)
        links = self._select_links(page.content.links)
        self.queue.add_links(url, links, page.content)
        self.log.add_links(known_as, links)
        if page.content.is_pdf or self.log.is_framed(url):
            self._frontier.rule_out(url)
        else:
            self._frontier.add_source(url, known_as, page.content)

    def _add_sitemap(self, urls: Sequence[str]) -> None:
        for start in range(0, len(urls), _SITEMAP_BATCH):
            batch = map(PageLink, urls[start : start + _SITEMAP_BATCH])
            allowed = [link.href for link in self._select_links(batch)]
            self.queue.add_sitemap(allowed)
            self._frontier.add_sitemap(allowed)

    def _select_links(self, links: Iterable[PageLink]) -> list[PageLink]:
        return [
            PageLink(upgrade_to_https(url).without_tracking().href, link.text, link.place)
            for link in links
            if (url := web_url(link.href)) and self._may_read(url)
        ]

    def _stop(self, reason: LeftOutReason, note: str) -> None:
        self._pages_left, self.stopped_by, self.note = 0, reason, note


def _list_links(step: Step) -> list[PageLink]:
    links = [
        PageLink(k.opens or k.href, k.text, "main" if k.landmark in ("main", "aside") else "menu")
        for k in step.links
    ]
    frames = dict.fromkeys(element.frame for element in step.elements if element.frame)
    return [*links, *(PageLink(frame, "", "frame") for frame in frames)]
