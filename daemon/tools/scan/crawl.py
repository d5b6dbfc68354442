"""Reading page sources ahead of the walk. Whatever goes wrong here, the walk goes on."""

from contextlib import suppress
from functools import partial

import anyio

from evident.actors.fetcher.messages import IsWelcome, ListCrawlerBars, ReadSiteFiles, Scout
from evident.actors.runtime.gather import together
from evident.daemon.runs.fetcher_session import FetcherSession
from evident.evidence.capture.budget import Amounts
from evident.evidence.capture.scan_survey import CrawlerBar, Scouted, Source
from evident.evidence.errors import Fault, Problem
from evident.evidence.navigation.frontier import Frontier
from evident.evidence.wrong_page.records import NOT_FOUND
from evident.evidence.wrong_page.substitute_pages import source_fault

_AT_A_TIME = 6
_SITE_FILES = 10


def scouting_lease(limits: Amounts, pages: int) -> Amounts:
    """Room for a redirect on every page, and never more than a quarter of the run's means."""
    requests = min(2 * pages + _SITE_FILES, limits.requests // 4)
    return Amounts(requests=requests, body_bytes=limits.body_bytes // 4) if pages else Amounts()


class Crawler:
    def __init__(self, reader: FetcherSession, pages: int) -> None:
        self.scouted: list[Scouted] = []
        self.note = "" if pages else "Scouting is off (scout_pages is 0)."
        self.robots_read = False
        self._reader = reader
        self._fetcher = reader.active_run.actors.fetcher
        self._run_id = reader.active_run.plan.run_id
        self._left = pages

    async def read_site_files(self, url: str, itinerary: Frontier) -> None:
        if self._left:
            with suppress(Problem):
                files = await self._fetcher.ask(ReadSiteFiles(self._run_id, url))
                self.robots_read = files.robots_read
                itinerary.listed(files.sitemap)

    async def advance(self, itinerary: Frontier, share: float) -> None:
        """Spend a share of the pages left, a few at a time, so that each few steer the next."""
        allowance = min(self._left, max(1, round(self._left * share)))
        while self._left and (urls := itinerary.to_scout(min(allowance, _AT_A_TIME))):
            self._reader.active_run.say(f"Scouting page sources ({len(self.scouted)} read)")
            allowance -= len(urls)
            self._left -= len(urls)
            results = await together(partial(self._scout, url) for url in urls)
            # In the order asked, not answered, so that one site always gives one walk.
            for url, result in zip(urls, results, strict=True):
                if isinstance(result, Source):
                    await anyio.to_thread.run_sync(itinerary.scouted, result)
                    self.scouted.append(self._scouted(url, result))
                else:
                    self.scouted.append(Scouted(url, None, result))

    async def is_welcome(self, url: str) -> bool:
        with suppress(Problem):
            return await self._fetcher.ask(IsWelcome(self._run_id, url))
        return True

    async def crawler_bars(self, urls: tuple[str, ...]) -> tuple[CrawlerBar, ...]:
        with suppress(Problem):
            return await self._fetcher.ask(ListCrawlerBars(self._run_id, urls))
        self.robots_read = False
        return ()

    async def _scout(self, url: str) -> Source | str:
        """The page's source, or why there is none."""
        try:
            reading = await self._reader.read(Scout(self._run_id, url))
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

    def _scouted(self, url: str, source: Source) -> Scouted:
        return Scouted(
            url,
            source.status,
            is_soft_404=self._is_soft_404(source),
            is_another_page=source.status < 400 and source_fault(source) is not None,
            redirect=source.url if source.redirects else "",
        )

    def _is_soft_404(self, source: Source) -> bool:
        """An app serves one source for every route, and may keep its “not found” view in it."""
        if not ((fault := source_fault(source)) and fault.code == NOT_FOUND):
            return False
        rendered = (step.transfer for step in self._reader.active_run.steps if not step.fault)
        return all(transfer.sha256 != source.transfer.sha256 for transfer in rendered if transfer)

    def _stop(self, note: str) -> None:
        self._left, self.note = 0, note
