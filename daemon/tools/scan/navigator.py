"""The moves that a scan can make, such as going to a page by its links or using a control.

A strategy (`rule_strategy.py` or `model_strategy.py`) chooses the moves. The navigator makes them
within the run's limits, and keeps track of what was missed or left out.
"""

from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import anyio

from evident.daemon.runs.fetcher_session import FetcherSession
from evident.daemon.runs.run_browser import OnFailure, RunBrowser
from evident.daemon.tools.scan.build_snapshot import SnapshotBuilder
from evident.daemon.tools.scan.crawl import Crawler
from evident.evidence.capture.actions import (
    ActivateControl,
    Assertion,
    BrowserAction,
    ControlIdentity,
    FollowHref,
    Open,
    ReturnTo,
    Scroll,
)
from evident.evidence.capture.scan_survey import MissedPage, Survey, SurveyTotals
from evident.evidence.capture.step import Control, Step
from evident.evidence.capture.step_faults import ELEMENT_FAULTS, LINK_FAULTS
from evident.evidence.capture.urls import Url, document_key, page_key, parse
from evident.evidence.errors import Fault, problem_of
from evident.evidence.navigation import not_followed
from evident.evidence.navigation.frontier import Frontier, PageNode
from evident.evidence.navigation.not_followed import ControlOutcome
from evident.evidence.search.query import Objective
from evident.sandbox.grant import Grant
from evident.sandbox.urls import (
    is_worth_exploring,
    upgrade_to_https,
    why_not_followed,
)

NO_STEPS = "It was skipped to save steps for other pages."
_STEPS_PER_PAGE = 2
_MOST_MISSES = 6
_MOST_BOT_WALLS = 2
_MOST_RETAKES = 3
_LISTED_UNVISITED = 40
_LISTED_HANDOFFS = 40
_LISTED_CONTROLS = 300


class Navigator:
    def __init__(self, browser: RunBrowser, reader: FetcherSession, grant: Grant) -> None:
        self.browser = browser
        self.active_run = browser.active_run
        self.frontier = Frontier(Objective(None), self._may_follow)
        self.crawler = Crawler(reader, self.frontier, self._may_read)
        self.snapshots = SnapshotBuilder(self.active_run, self.crawler)
        self.control_outcomes: dict[tuple[str, ControlIdentity], ControlOutcome] = {}
        self.default_outcome = not_followed.NOT_CHOSEN
        self.misses: list[MissedPage] = []
        self._grant = grant
        self._plan = self.active_run.plan
        self._budget = self.active_run.budget
        self.current_step: Step | None = None  # It is None when the tab's state is unknown.
        self._obeys_robots = False
        self._phrases: defaultdict[str, list[str]] = defaultdict(list)  # by document key

    async def open_entry_page(self) -> None:
        """Opens the page that the scan starts from, and raises its fault if it fails."""
        start = Open(url=self._plan.url, assertions=_expect_url(self._plan.url), purpose="Start")
        entry = await self.browser.run_steps([start], OnFailure.DISCARD)
        if entry.fault:
            raise problem_of(entry.fault)
        first_question = next(iter(self._plan.questions), None)
        self.frontier.objective = Objective(first_question, entry.head.language)
        await self._note_arrival(entry)

    async def read_site_files(self) -> None:
        await self.crawler.read_site_files()
        # A robots.txt that disallows even the entry page is probably a preview site's. It then
        # limits only the crawl, and not the pages that are rendered.
        self._obeys_robots = self.crawler.is_allowed(self.crawler.entry_url)

    @property
    def objective(self) -> Objective:
        return self.frontier.objective

    @property
    def pages_left(self) -> int:
        """How many more pages the strategy may choose. Pages that hold evidence may follow them."""
        for_evidence = max(0, self._plan.limits.pages - self.active_run.settings.review_max_pages)
        return max(0, self._budget.left("pages") - for_evidence)

    def look_for(self, url: str, phrase: str) -> None:
        """Has the phrase pictured, however far down it is, whenever its page is captured."""
        self._phrases[document_key(url)].append(phrase)

    def forget_phrases(self) -> None:
        self._phrases.clear()

    async def release_browser(self) -> None:
        """Gives the browser back to the pool. The next move opens another."""
        self.current_step = None
        await self.browser.release()

    def build_survey(self, also_read: Sequence[str] = ()) -> Survey:
        """Returns the record of what the scan crawled, missed and did not follow.

        It lists the crawlers that robots.txt blocks from the visited pages or from `also_read`.
        """
        steps = self.active_run.steps
        visited = tuple(dict.fromkeys(parse(step.url).document for step in steps if not step.fault))
        unvisited = self.frontier.rank_unvisited()
        handoffs = not_followed.list_handoffs(steps, self._is_granted, self.active_run.command)
        controls = not_followed.list_controls(steps, self.control_outcomes, self.default_outcome)
        return Survey(
            crawler_bars=self.crawler.robots.find_blocked_crawlers(
                dict.fromkeys([*visited, *also_read])
            ),
            scouted=tuple(self.crawler.scouted),
            scout_note=self.crawler.note,
            robots_read=self.crawler.robots_read,
            unvisited=tuple(page.url for page in unvisited[:_LISTED_UNVISITED]),
            misses=tuple(self.misses),
            handoffs=handoffs[:_LISTED_HANDOFFS],
            controls=controls[:_LISTED_CONTROLS],
            totals=SurveyTotals(
                len(unvisited), len(handoffs), dict(Counter(c.outcome for c in controls))
            ),
        )

    @property
    def requested_pages(self) -> list[str]:
        """The pages that the caller named, and that are still to be visited."""
        return list(filter(self.is_pending, self._plan.visit))

    async def rank_pages(self, most: int) -> list[PageNode]:
        """Returns the pages that the scan may visit next, best first."""
        allowed: list[PageNode] = []
        for page in await anyio.to_thread.run_sync(self.frontier.rank_unvisited):
            if len(allowed) == most:
                break
            if self._is_allowed(page.url):
                allowed.append(page)
            else:
                self.frontier.rule_out(page.url)
        return allowed

    def has_room(self, *, for_evidence: bool = False) -> bool:
        """Returns whether the scan may visit another page, and records any limit it has reached."""
        if not self._budget.left("pages"):
            self.active_run.limits_reached.add("pages")
        elif self._budget.left("steps") < _STEPS_PER_PAGE:
            self.active_run.limits_reached.add("steps")
        is_stopped = self.active_run.limits_reached or len(self.misses) >= _MOST_MISSES
        return not is_stopped and (for_evidence or self.pages_left > 0)

    def has_steps(self) -> bool:
        """Returns whether the scan may still go back to a page and take a step there."""
        return self._budget.left("steps") >= 2 and not self.active_run.limits_reached - {"pages"}

    def can_spare(self, steps: int) -> bool:
        """Returns whether enough steps would be left for the remaining pages."""
        return self._budget.left("steps") - steps >= _STEPS_PER_PAGE * self.pages_left

    def find_first_visit(self, url: str) -> Step | None:
        """Returns the step in which the page first loaded, if it has."""
        loaded = (step for step in self.active_run.steps if not (step.fault or step.pdf_page))
        key = document_key(url)
        return next((s for s in loaded if key in map(document_key, (s.url, s.requested_url))), None)

    async def go_to(
        self,
        target: str,
        *,
        then: Sequence[str] = (),
        purpose: str = "",
        on_arrival: Callable[[Step], Awaitable[None]] | None = None,
        for_evidence: bool = False,
        is_brief: bool = False,
    ) -> None:
        """Goes to `target` by clicking links, or else by opening its address.

        Links are used only if the pages on the way leave enough of the budget for those in `then`.
        With `is_brief`, only the first screen and the page's phrases are pictured. That is also so
        for the pages on the way to evidence.
        """
        path = self.frontier.find_path(
            target, self.current_step.url if self.current_step else target
        )
        later = {page_key(url) for url in (*self.requested_pages, *then) if self.is_pending(url)}
        pages_left = self._budget.left("pages") if for_evidence else self.pages_left
        spare_pages = pages_left - len(later - {page_key(target)})
        if path and len(path.hrefs) <= min(max(1, spare_pages), self._budget.left("steps") - 1):
            start = path.start
            for href in path.hrefs:
                is_allowed = self._is_allowed(href)
                is_on_the_way = for_evidence and href != path.hrefs[-1]
                click = partial(self._click, is_brief=is_brief or is_on_the_way)
                step = await click(start, href, purpose) if is_allowed else None
                if step is None or step.fault:
                    break
                start = step.url
                if on_arrival:
                    await on_arrival(step)
        if self.is_pending(target) and self._budget.left("pages") and self._budget.left("steps"):
            opening = Open(url=target, purpose="No link to it could be clicked")
            step = await self.take(opening, is_brief=is_brief)
            if on_arrival and not step.fault:
                await on_arrival(step)
        self.frontier.rule_out(target)

    def is_at(self, url: str) -> bool:
        return self.current_step is not None and page_key(self.current_step.url) == page_key(url)

    async def go_back(self, url: str, *, unaltered: bool = False) -> bool:
        """Returns to a visited page if steps can be spared, and says whether it is there."""
        if self.is_at(url) and not (unaltered and self.current_step and self.current_step.altered):
            return True
        return self.can_spare(2) and not (await self.take(ReturnTo(url=url))).fault

    def find_control(self, control: Control) -> Control | None:
        """Returns the control with exactly this identity on the page as it now is."""
        latest = self.current_step.controls if self.current_step else ()
        return next((c for c in latest if c.identity == control.identity), None)

    async def use_control(self, url: str, control: Control, purpose: str = "") -> str:
        """Activates a control of the current page. Returns the reason if it could not."""
        if not (found := self.find_control(control)):
            reason = "It changed or disappeared before it could be used."
        elif not self.can_spare(1):
            reason = NO_STEPS
        elif found.active:
            return ""
        else:
            opened = (Assertion(kind="control_active", expected=True),)
            action = ActivateControl(control=found.identity, assertions=opened, purpose=purpose)
            reason = fault.detail if (fault := (await self.take(action)).fault) else ""
        if reason:
            self.control_outcomes[page_key(url), control.identity] = ControlOutcome(
                "unresolved", reason
            )
        return reason

    async def picture_citations(self, unpictured: Sequence[tuple[int, int]]) -> None:
        """Goes back to picture cited elements, each given as its step's number and its index."""
        for number, index in unpictured[:_MOST_RETAKES]:
            cited = self.active_run.steps[number]
            element = cited.elements[index]
            if self.current_step and any(
                e.box and e.text == element.text for e in self.current_step.elements
            ):
                continue  # The last picture shows this one too.
            if cited.altered or not self.has_steps():
                continue
            is_there = (
                self.current_step
                and not self.current_step.altered
                and self.current_step.url == cited.url
            )
            if is_there or not (await self.take(ReturnTo(url=cited.url))).fault:
                shown = (Assertion(kind="visible_text", expected=element.text[:200]),)
                offset = max(0, element.top - 200)
                await self.take(
                    Scroll(offset=offset, assertions=shown, purpose="Picture a citation")
                )

    async def take(self, action: BrowserAction, *, is_brief: bool = False) -> Step:
        """Takes a step. A page that fails is recorded as missed, and the scan goes on.

        This raises only if the browser has died, or the site keeps showing a bot wall.
        """
        look_for = self._phrases.get(document_key(self._find_target(action)), ())
        step = await self.browser.run_steps(
            [action], OnFailure.DISCARD, look_for=look_for, is_brief=is_brief
        )
        if step.http_status is not None:
            await self._note_arrival(step)
        if not (fault := step.fault):
            return step
        if fault.code not in ELEMENT_FAULTS:
            self.current_step = None
            self.misses.append(MissedPage(step.requested_url, fault))
            self.frontier.rule_out(step.requested_url)
        if sum(miss.fault.code == "bot_wall" for miss in self.misses) > _MOST_BOT_WALLS:
            raise problem_of(fault)
        return step

    async def _click(self, start: str, href: str, purpose: str, *, is_brief: bool) -> Step | None:
        """Clicks a link on the page `start`. Returns None if it could not be clicked."""
        click = FollowHref(href=href, assertions=_expect_url(href), purpose=purpose)
        if self.current_step and self.is_at(start):
            was_altered = self.current_step.altered
            step = await self.take(click, is_brief=is_brief)
            if not _is_link_fault(step.fault):
                return step
            if not was_altered:  # Reloading helps only if a control has covered the link.
                return None
        if self._budget.left("steps") < 2 or (await self.take(ReturnTo(url=start))).fault:
            return None
        step = await self.take(click, is_brief=is_brief)
        return None if _is_link_fault(step.fault) else step

    def _find_target(self, action: BrowserAction) -> str:
        """Returns the address of the page that the action is expected to end on."""
        if isinstance(action, Open | ReturnTo):
            return action.url
        if isinstance(action, FollowHref):
            return action.href
        return self.current_step.url if self.current_step else self._plan.url

    async def _note_arrival(self, step: Step) -> None:
        self.current_step = step
        await anyio.to_thread.run_sync(self.frontier.add_step, step)

    def is_pending(self, url: str) -> bool:
        """Returns whether the page has been neither visited nor missed."""
        missed = (page_key(miss.url) for miss in self.misses)
        return not self.frontier.is_visited(url) and page_key(url) not in missed

    def may_visit(self, url: str) -> bool:
        return (
            self.is_pending(url) and self._is_allowed(url) and not self.frontier.is_ruled_out(url)
        )

    def _is_allowed(self, url: str) -> bool:
        return not self._obeys_robots or url in self._plan.visit or self.crawler.is_allowed(url)

    def _may_follow(self, url: Url) -> bool:
        unfollowed = why_not_followed(url, follow_query_links=self._grant.follow_query_links)
        return not unfollowed and self._is_granted(url) and is_worth_exploring(url)

    def _may_read(self, url: Url) -> bool:
        """Tells whether the crawl may read it. A PDF may have a query, which is often a version."""
        if url.is_pdf:
            return self._is_granted(url) and not why_not_followed(url, follow_query_links=True)
        return self._may_follow(url)

    def _is_granted(self, url: Url) -> bool:
        return self._grant.covers(upgrade_to_https(url))


def _expect_url(url: str) -> tuple[Assertion]:
    return (Assertion(kind="url_equals", expected=url[:2000]),)


def _is_link_fault(fault: Fault | None) -> bool:
    return fault is not None and fault.code in LINK_FAULTS
