"""The moves that a scan can make, such as going to a page by its links or using a control.

A strategy (`rule_strategy.py` or `model_strategy.py`) chooses the moves. The navigator makes them
within the run's limits, and keeps track of what was missed or left out.
"""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence

import anyio

from evident.daemon.runs.run_browser import OnFailure, RunBrowser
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
from evident.evidence.capture.urls import Url, page_key, parse
from evident.evidence.errors import Fault, problem_of
from evident.evidence.navigation import not_followed
from evident.evidence.navigation.frontier import Frontier, PageNode
from evident.evidence.navigation.not_followed import ControlOutcome
from evident.evidence.search.query import Objective
from evident.sandbox.grant import Grant
from evident.sandbox.urls import is_worth_exploring, upgrade_to_https, why_not_followed

NO_STEPS = "It was skipped to save steps for other pages."
_FIRST_SCOUTING_SHARE = 0.7  # The rest is kept for links that only rendered pages have.
_LATER_SCOUTING_SHARE = 0.4
_STEPS_PER_PAGE = 2
_MOST_MISSES = 6
_MOST_BOT_WALLS = 2
_MOST_RETAKES = 3
_LISTED_UNVISITED = 40
_LISTED_HANDOFFS = 40
_LISTED_CONTROLS = 300


class Navigator:
    def __init__(self, browser: RunBrowser, crawler: Crawler, grant: Grant) -> None:
        self.browser = browser
        self.active_run = browser.active_run
        self.objective = Objective(self.active_run.plan.objective)
        self.frontier = Frontier(self.objective, self._may_follow)
        self.control_outcomes: dict[tuple[str, ControlIdentity], ControlOutcome] = {}
        self.default_outcome = not_followed.NOT_CHOSEN
        self.misses: list[MissedPage] = []
        self._crawler = crawler
        self._grant = grant
        self._plan = self.active_run.plan
        self._budget = self.active_run.budget
        self._current_step: Step | None = None  # It is None when the tab's state is unknown.
        self._obeys_robots = False

    async def open_entry_page(self) -> None:
        """Opens the page that the scan starts from, and raises its fault if it fails."""
        start = Open(url=self._plan.url, assertions=_expect_url(self._plan.url), purpose="Start")
        entry = await self.browser.run_steps([start], OnFailure.DISCARD)
        if entry.fault:
            raise problem_of(entry.fault)
        self.objective = Objective(self._plan.objective, entry.head.language)
        self.frontier = Frontier(self.objective, self._may_follow)
        await self._note_arrival(entry)

    async def read_site_files(self) -> None:
        entry = self.active_run.steps[0]
        await self._crawler.read_site_files(entry.url, self.frontier)
        # A robots.txt that disallows even the entry page is probably a preview site's. It then
        # limits only the scouting, and not the pages that are rendered.
        self._obeys_robots = self._crawler.is_allowed(entry.url)

    async def scout(self) -> None:
        """Reads the next share of page sources."""
        share = _LATER_SCOUTING_SHARE if self._crawler.scouted else _FIRST_SCOUTING_SHARE
        await self._crawler.read_pages(self.frontier, share)

    async def release_browser(self) -> None:
        """Gives the browser back to the pool. The next move opens another."""
        self._current_step = None
        await self.browser.release()

    def build_survey(self) -> Survey:
        """Returns the record of what the scan scouted, missed and did not follow."""
        steps = self.active_run.steps
        visited = tuple(dict.fromkeys(parse(step.url).document for step in steps if not step.fault))
        unvisited = self.frontier.rank_unvisited()
        handoffs = not_followed.list_handoffs(
            steps, lambda url: self._grant.covers(upgrade_to_https(url)), self.active_run.command
        )
        controls = not_followed.list_controls(steps, self.control_outcomes, self.default_outcome)
        return Survey(
            crawler_bars=self._crawler.robots.find_blocked_crawlers(visited),
            scouted=tuple(self._crawler.scouted),
            scout_note=self._crawler.note,
            robots_read=self._crawler.robots_read,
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
        return list(filter(self._is_pending, self._plan.visit))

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

    def has_room(self) -> bool:
        """Returns whether the scan may visit another page, and records any limit it has reached."""
        if not self._budget.left("pages"):
            self.active_run.limits_reached.add("pages")
        elif self._budget.left("steps") < _STEPS_PER_PAGE:
            self.active_run.limits_reached.add("steps")
        return not self.active_run.limits_reached and len(self.misses) < _MOST_MISSES

    def can_spare(self, steps: int) -> bool:
        """Returns whether enough steps would be left for the remaining pages."""
        return self._budget.left("steps") - steps >= _STEPS_PER_PAGE * self._budget.left("pages")

    async def go_to(
        self,
        target: str,
        *,
        then: Sequence[str] = (),
        purpose: str = "",
        on_arrival: Callable[[Step], Awaitable[None]] | None = None,
    ) -> None:
        """Goes to `target` by clicking links, or else by opening its address.

        Links are used only if the pages on the way leave enough of the budget for those in `then`.
        """
        path = self.frontier.find_path(
            target, self._current_step.url if self._current_step else target
        )
        later = {page_key(url) for url in (*self.requested_pages, *then) if self._is_pending(url)}
        spare_pages = self._budget.left("pages") - len(later - {page_key(target)})
        if path and len(path.hrefs) <= min(max(1, spare_pages), self._budget.left("steps") - 1):
            start = path.start
            for href in path.hrefs:
                is_allowed = self._is_allowed(href)
                step = await self._click(start, href, purpose) if is_allowed else None
                if step is None or step.fault:
                    break
                start = step.url
                if on_arrival:
                    await on_arrival(step)
        if self._is_pending(target) and self._budget.left("pages") and self._budget.left("steps"):
            step = await self.take(Open(url=target, purpose="No link to it could be clicked"))
            if on_arrival and not step.fault:
                await on_arrival(step)
        self.frontier.rule_out(target)

    def is_at(self, url: str) -> bool:
        return self._current_step is not None and page_key(self._current_step.url) == page_key(url)

    async def go_back(self, url: str) -> bool:
        """Returns to a visited page if steps can be spared, and says whether it is there."""
        if self.is_at(url):
            return True
        return self.can_spare(2) and not (await self.take(ReturnTo(url=url))).fault

    def find_control(self, control: Control) -> Control | None:
        """Returns the control with exactly this identity on the page as it now is."""
        latest = self._current_step.controls if self._current_step else ()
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
            if self._current_step and any(
                e.box and e.text == element.text for e in self._current_step.elements
            ):
                continue  # The last picture shows this one too.
            is_out_of_budget = self._budget.left("steps") < 2 or self.active_run.limits_reached - {
                "pages"
            }
            if cited.altered or is_out_of_budget:
                continue
            is_there = (
                self._current_step
                and not self._current_step.altered
                and self._current_step.url == cited.url
            )
            if is_there or not (await self.take(ReturnTo(url=cited.url))).fault:
                shown = (Assertion(kind="visible_text", expected=element.text[:200]),)
                offset = max(0, element.top - 200)
                await self.take(
                    Scroll(offset=offset, assertions=shown, purpose="Picture a citation")
                )

    async def take(self, action: BrowserAction) -> Step:
        """Takes a step. A page that fails is recorded as missed, and the scan goes on.

        This raises only if the browser has died, or the site keeps showing a bot wall.
        """
        step = await self.browser.run_steps([action], OnFailure.DISCARD)
        if step.http_status is not None:
            await self._note_arrival(step)
        if not (fault := step.fault):
            return step
        if fault.code not in ELEMENT_FAULTS:
            self._current_step = None
            self.misses.append(MissedPage(step.requested_url, fault))
            self.frontier.rule_out(step.requested_url)
        if sum(miss.fault.code == "bot_wall" for miss in self.misses) > _MOST_BOT_WALLS:
            raise problem_of(fault)
        return step

    async def _click(self, start: str, href: str, purpose: str) -> Step | None:
        """Clicks a link on the page `start`. Returns None if it could not be clicked."""
        click = FollowHref(href=href, assertions=_expect_url(href), purpose=purpose)
        if self._current_step and self.is_at(start):
            was_altered = self._current_step.altered
            step = await self.take(click)
            if not _is_link_fault(step.fault):
                return step
            if not was_altered:  # Reloading helps only if a control has covered the link.
                return None
        if self._budget.left("steps") < 2 or (await self.take(ReturnTo(url=start))).fault:
            return None
        step = await self.take(click)
        return None if _is_link_fault(step.fault) else step

    async def _note_arrival(self, step: Step) -> None:
        self._current_step = step
        await anyio.to_thread.run_sync(self.frontier.add_step, step)

    def _is_pending(self, url: str) -> bool:
        """Returns whether the page has been neither visited nor missed."""
        missed = (page_key(miss.url) for miss in self.misses)
        return not self.frontier.is_visited(url) and page_key(url) not in missed

    def _is_allowed(self, url: str) -> bool:
        return not self._obeys_robots or url in self._plan.visit or self._crawler.is_allowed(url)

    def _may_follow(self, url: Url) -> bool:
        unfollowed = why_not_followed(url, follow_query_links=self._grant.follow_query_links)
        return (
            self._grant.covers(upgrade_to_https(url)) and not unfollowed and is_worth_exploring(url)
        )


def _expect_url(url: str) -> tuple[Assertion]:
    return (Assertion(kind="url_equals", expected=url[:2000]),)


def _is_link_fault(fault: Fault | None) -> bool:
    return fault is not None and fault.code in LINK_FAULTS
