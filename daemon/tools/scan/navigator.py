"""The moves of a scan, whoever chooses them: going to a page by its links, using a control."""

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
from evident.evidence.capture.scan_survey import MissedPage, Survey, Totals
from evident.evidence.capture.step import Control, Step
from evident.evidence.capture.step_faults import ELEMENT_FAULTS, LINK_FAULTS
from evident.evidence.capture.urls import Url, page_key, parse
from evident.evidence.errors import Fault, problem_of
from evident.evidence.navigation import not_followed
from evident.evidence.navigation.frontier import Frontier, PageNode
from evident.evidence.navigation.not_followed import ControlOutcome
from evident.evidence.search.query import Objective
from evident.sandbox.grant import Grant
from evident.sandbox.urls import is_worth_exploring, secured, why_not_followed

NO_STEPS = "The steps left were kept for other pages."
_FIRST_SCOUTING = 0.7  # the rest is for links that only rendered pages turn out to have
_LATER_SCOUTING = 0.4
_STEPS_PER_PAGE = 2
_MOST_MISSES = 6
_MOST_WALLS = 2
_MOST_RETAKES = 3
_LISTED_UNVISITED = 40
_LISTED_HANDOFFS = 40
_LISTED_CONTROLS = 300


class Navigator:
    def __init__(self, browser: RunBrowser, scouting: Crawler, grant: Grant) -> None:
        self.browser = browser
        self.active_run = browser.active_run
        self.objective = Objective(self.active_run.plan.objective)
        self.itinerary = Frontier(self.objective, self._may_follow)
        self.fates: dict[tuple[str, ControlIdentity], ControlOutcome] = {}
        self.usual_fate = not_followed.PASSED_OVER
        self.misses: list[MissedPage] = []
        self._scouting = scouting
        self._grant = grant
        self._plan = self.active_run.plan
        self._budget = self.active_run.budget
        self._here: Step | None = None  # None after a failure, when the tab's state is unknown
        self._heeds_robots = False

    async def enter(self) -> None:
        start = Open(url=self._plan.url, assertions=_arrives_at(self._plan.url), purpose="Start")
        entry = await self.browser.run_steps([start], OnFailure.DISCARD)
        if entry.fault:
            raise problem_of(entry.fault)
        self.objective = Objective(self._plan.objective, entry.head.language)
        self.itinerary = Frontier(self.objective, self._may_follow)
        await self._arrived(entry)

    async def read_site_files(self) -> None:
        entry = self.active_run.steps[0]
        await self._scouting.read_site_files(entry.url, self.itinerary)
        # A robots.txt that bars even the entry page is a preview's, and bars only the scout.
        self._heeds_robots = await self._scouting.is_welcome(entry.url)

    async def scout(self) -> None:
        share = _LATER_SCOUTING if self._scouting.scouted else _FIRST_SCOUTING
        await self._scouting.advance(self.itinerary, share)

    async def rest(self) -> None:
        """Give the browser up. The next move gets another."""
        self._here = None
        await self.browser.release()

    async def survey(self) -> Survey:
        steps = self.active_run.steps
        visited = tuple(dict.fromkeys(parse(step.url).document for step in steps if not step.fault))
        unvisited = self.itinerary.to_visit()
        handoffs = not_followed.handoffs(steps, lambda url: self._grant.covers(secured(url)))
        controls = not_followed.controls(steps, self.fates, self.usual_fate)
        return Survey(
            crawler_bars=await self._scouting.crawler_bars(visited),
            scouted=tuple(self._scouting.scouted),
            scout_note=self._scouting.note,
            robots_read=self._scouting.robots_read,
            unvisited=tuple(place.url for place in unvisited[:_LISTED_UNVISITED]),
            misses=tuple(self.misses),
            handoffs=handoffs[:_LISTED_HANDOFFS],
            controls=controls[:_LISTED_CONTROLS],
            totals=Totals(
                len(unvisited), len(handoffs), dict(Counter(c.outcome for c in controls))
            ),
        )

    @property
    def asked_for(self) -> list[str]:
        """The pages that the caller named, and that are still to be visited."""
        return list(filter(self._is_pending, self._plan.visit))

    async def places(self, most: int) -> list[PageNode]:
        """Where the walk may go next, best first."""
        welcome: list[PageNode] = []
        for place in await anyio.to_thread.run_sync(self.itinerary.to_visit):
            if len(welcome) == most:
                break
            if await self._is_welcome(place.url):
                welcome.append(place)
            else:
                self.itinerary.rule_out(place.url)
        return welcome

    def has_room(self) -> bool:
        if not self._budget.left("pages"):
            self.active_run.limits_reached.add("pages")
        elif self._budget.left("steps") < _STEPS_PER_PAGE:
            self.active_run.limits_reached.add("steps")
        return not self.active_run.limits_reached and len(self.misses) < _MOST_MISSES

    def can_spare(self, steps: int) -> bool:
        return self._budget.left("steps") - steps >= _STEPS_PER_PAGE * self._budget.left("pages")

    async def walk_to(
        self,
        target: str,
        *,
        then: Sequence[str] = (),
        purpose: str = "",
        on_arrival: Callable[[Step], Awaitable[None]] | None = None,
    ) -> None:
        """By real links where that leaves pages enough for `then`; otherwise by its address."""
        route = self.itinerary.route(target, self._here.url if self._here else target)
        later = {page_key(url) for url in (*self.asked_for, *then) if self._is_pending(url)}
        spare_pages = self._budget.left("pages") - len(later - {page_key(target)})
        if route and len(route.hrefs) <= min(max(1, spare_pages), self._budget.left("steps") - 1):
            start = route.start
            for href in route.hrefs:
                is_open = await self._is_welcome(href)
                step = await self._click(start, href, purpose) if is_open else None
                if step is None or step.fault:
                    break
                start = step.url
                if on_arrival:
                    await on_arrival(step)
        if self._is_pending(target) and self._budget.left("pages") and self._budget.left("steps"):
            step = await self.take(Open(url=target, purpose="No link to it could be clicked"))
            if on_arrival and not step.fault:
                await on_arrival(step)
        self.itinerary.rule_out(target)

    def is_at(self, url: str) -> bool:
        return self._here is not None and page_key(self._here.url) == page_key(url)

    async def go_back(self, url: str) -> bool:
        if self.is_at(url):
            return True
        return self.can_spare(2) and not (await self.take(ReturnTo(url=url))).fault

    def current(self, control: Control) -> Control | None:
        """The latest inventory's control of the very same identity."""
        latest = self._here.controls if self._here else ()
        return next((c for c in latest if c.identity == control.identity), None)

    async def use(self, url: str, control: Control, purpose: str = "") -> str:
        """One control to each observed state. Returns why it was not used, if it was not."""
        if not (found := self.current(control)):
            reason = "It had changed or gone by its turn."
        elif not self.can_spare(1):
            reason = NO_STEPS
        elif found.active:
            return ""
        else:
            opened = (Assertion(kind="control_active", expected=True),)
            action = ActivateControl(control=found.identity, assertions=opened, purpose=purpose)
            reason = fault.detail if (fault := (await self.take(action)).fault) else ""
        if reason:
            self.fates[page_key(url), control.identity] = ControlOutcome("unresolved", reason)
        return reason

    async def retake(self, unpictured: Sequence[tuple[int, int]]) -> None:
        """Go back to picture these elements of these steps."""
        for number, index in unpictured[:_MOST_RETAKES]:
            cited = self.active_run.steps[number]
            element = cited.elements[index]
            if self._here and any(e.box and e.text == element.text for e in self._here.elements):
                continue  # the last retake caught this one too
            is_short = self._budget.left("steps") < 2 or self.active_run.limits_reached - {"pages"}
            if cited.altered or is_short:
                continue
            is_there = self._here and not self._here.altered and self._here.url == cited.url
            if is_there or not (await self.take(ReturnTo(url=cited.url))).fault:
                shown = (Assertion(kind="visible_text", expected=element.text[:200]),)
                offset = max(0, element.top - 200)
                await self.take(
                    Scroll(offset=offset, assertions=shown, purpose="Picture a citation")
                )

    async def take(self, action: BrowserAction) -> Step:
        """A page that fails is the site's affair, and the walk goes on. Our own failure ends it."""
        step = await self.browser.run_steps([action], OnFailure.DISCARD)
        if step.http_status is not None:
            await self._arrived(step)
        if not (fault := step.fault):
            return step
        if fault.code not in ELEMENT_FAULTS:
            self._here = None
            self.misses.append(MissedPage(step.requested_url, fault))
            self.itinerary.rule_out(step.requested_url)
        if sum(miss.fault.code == "bot_wall" for miss in self.misses) > _MOST_WALLS:
            raise problem_of(fault)
        return step

    async def _click(self, start: str, href: str, purpose: str) -> Step | None:
        """None if the link could not be clicked."""
        click = FollowHref(href=href, assertions=_arrives_at(href), purpose=purpose)
        if self._here and self.is_at(start):
            was_altered = self._here.altered
            step = await self.take(click)
            if not _is_about_the_link(step.fault):
                return step
            if not was_altered:  # a control may have covered it; otherwise reloading is no use
                return None
        if self._budget.left("steps") < 2 or (await self.take(ReturnTo(url=start))).fault:
            return None
        step = await self.take(click)
        return None if _is_about_the_link(step.fault) else step

    async def _arrived(self, step: Step) -> None:
        self._here = step
        await anyio.to_thread.run_sync(self.itinerary.rendered, step)

    def _is_pending(self, url: str) -> bool:
        missed = (page_key(miss.url) for miss in self.misses)
        return not self.itinerary.is_visited(url) and page_key(url) not in missed

    async def _is_welcome(self, url: str) -> bool:
        return (
            not self._heeds_robots
            or url in self._plan.visit
            or await self._scouting.is_welcome(url)
        )

    def _may_follow(self, url: Url) -> bool:
        unfollowed = why_not_followed(url, follow_query_links=self._grant.follow_query_links)
        return self._grant.covers(secured(url)) and not unfollowed and is_worth_exploring(url)


def _arrives_at(url: str) -> tuple[Assertion]:
    return (Assertion(kind="url_equals", expected=url[:2000]),)


def _is_about_the_link(fault: Fault | None) -> bool:
    return fault is not None and fault.code in LINK_FAULTS
