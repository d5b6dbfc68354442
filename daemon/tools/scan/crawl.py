"""Scouting: reading page sources without a browser, to decide which pages a scan renders.

A failure here only stops the scouting. The scan goes on without it.
"""

from contextlib import suppress
from functools import partial

import anyio

from evident.actors.fetcher.messages import CrawlPage, ReadSiteFiles
from evident.actors.runtime.gather import together
from evident.daemon.runs.fetcher_session import FetcherSession
from evident.evidence.capture.budget import Amounts, Budget
from evident.evidence.capture.robots import Robots
from evident.evidence.capture.scan_survey import CrawledPage, Source
from evident.evidence.errors import Fault, Problem
from evident.evidence.navigation.frontier import Frontier
from evident.evidence.wrong_page.records import NOT_FOUND
from evident.evidence.wrong_page.substitute_pages import find_source_fault
from evident.sandbox import user_agent

_AT_A_TIME = 6
_SITE_FILE_REQUESTS = 10  # For robots.txt, the sitemaps and their redirects.


def size_scouting_share(budget: Budget, pages: int) -> Amounts:
    """Returns room for a redirect on every page, up to a quarter of what the budget has left."""
    if not pages:
        return Amounts()
    requests = min(2 * pages + _SITE_FILE_REQUESTS, budget.left("requests") // 4)
    return Amounts(requests=requests, body_bytes=budget.left("body_bytes") // 4)


class Crawler:
    """Reads up to `pages` page sources, and adds what it learns to the frontier."""

    def __init__(self, reader: FetcherSession, pages: int) -> None:
        self.scouted: list[CrawledPage] = []
        self.note = "" if pages else "Scouting is off (scout_pages is 0)."
        self.robots = Robots()
        self.robots_read = False
        self._reader = reader
        self._fetcher = reader.active_run.actors.fetcher
        self._run_id = reader.active_run.plan.run_id
        self._pages_left = pages

    async def read_site_files(self, url: str, frontier: Frontier) -> None:
        """Reads the site's robots.txt and sitemap."""
        if self._pages_left:
            with suppress(Problem):
                files = await self._fetcher.ask(ReadSiteFiles(self._run_id, url))
                self.robots = await anyio.to_thread.run_sync(Robots, files.robots_text)
                self.robots_read = files.robots_read
                frontier.add_sitemap(files.sitemap)

    async def read_pages(self, frontier: Frontier, share: float) -> None:
        """Reads a share of the pages left, in batches, so that each batch steers the next."""
        allowance = min(self._pages_left, max(1, round(self._pages_left * share)))
        while self._pages_left and (urls := frontier.take_for_scouting(min(allowance, _AT_A_TIME))):
            self._reader.active_run.report_progress(
                f"Scouting page sources ({len(self.scouted)} read)"
            )
            allowance -= len(urls)
            self._pages_left -= len(urls)
            results = await together(partial(self._scout, url) for url in urls)
            # Results are added in the order requested, so that a scan is repeatable.
            for url, result in zip(urls, results, strict=True):
                if isinstance(result, Source):
                    await anyio.to_thread.run_sync(frontier.add_source, result)
                    self.scouted.append(self._summarize(url, result))
                else:
                    self.scouted.append(CrawledPage(url, None, result))

    def is_allowed(self, url: str) -> bool:
        """Returns whether robots.txt, if it was read, lets Evident read this page."""
        return self.robots.allows(user_agent.TOKEN, url)

    async def _scout(self, url: str) -> Source | str:
        """Returns the page's source, or the reason why there is none."""
        try:
            reading = await self._reader.read(CrawlPage(self._run_id, url))
        except Problem as problem:
            self._stop(f"Scouting stopped. {problem.detail}")
            return problem.detail
        match fault := reading.fault:
            case Fault(state="blocked", detail=detail):
                self._stop(detail)
            case Fault(state="incomplete"):
                self._stop("Scouting stopped: it had used its share of the budget.")
            case Fault(state="timeout"):
                self._stop("Scouting stopped: the site is slow.")
        return reading.source or (fault.detail if fault else "")

    def _summarize(self, url: str, source: Source) -> CrawledPage:
        return CrawledPage(
            url,
            source.status,
            is_soft_404=self._is_soft_404(source),
            is_another_page=source.status < 400 and find_source_fault(source) is not None,
            redirect=source.url if source.redirects else "",
        )

    def _is_soft_404(self, source: Source) -> bool:
        """Returns whether the source is a “not found” page, and not that of a page that rendered.

        An app serves the same source for every route, and may have its “not found” view in it.
        """
        if not ((fault := find_source_fault(source)) and fault.code == NOT_FOUND):
            return False
        rendered = (step.transfer for step in self._reader.active_run.steps if not step.fault)
        return all(transfer.sha256 != source.transfer.sha256 for transfer in rendered if transfer)

    def _stop(self, note: str) -> None:
        self._pages_left, self.note = 0, note
