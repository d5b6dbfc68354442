"""The walk that needs no model: render the entry page, scout, then click along the best paths."""

import anyio

from actors.renderer.messages import Judge
from daemon.workflows.journey import Journey
from daemon.workflows.scouting import Scouting
from evidence import accounting
from evidence.curiosity import worth_opening
from evidence.itinerary import Itinerary
from evidence.objective import Objective
from evidence.pages import Url, page_key, parse
from evidence.plan import (
    ActivateControl,
    Assertion,
    BrowserAction,
    FollowHref,
    Open,
    ReturnTo,
    Scroll,
)
from evidence.problem import Fault, problem_of
from evidence.review import unpictured
from evidence.step import Step
from evidence.survey import Miss, Survey
from sandbox.grant import Grant
from sandbox.urls import is_worth_exploring, secured, why_not_followed

_FIRST_SCOUTING = 0.7  # the rest is for links that only rendered pages turn out to have
_LATER_SCOUTING = 0.4
_SAMPLES_ON_ENTRY = 4
_SAMPLES_ELSEWHERE = 2
_STEPS_PER_PAGE = 2
_MOST_MISSES = 6
_MOST_WALLS = 2
_MOST_RETAKES = 3
_LISTED_UNVISITED = 40


class Explorer:
    def __init__(self, journey: Journey, scouting: Scouting, grant: Grant) -> None:
        self._journey = journey
        self._scouting = scouting
        self._grant = grant
        self._flight = journey.flight
        self._plan = journey.flight.plan
        self._budget = journey.flight.budget
        self._objective = Objective(self._plan.objective)
        self._itinerary = Itinerary(self._objective, self._may_follow)
        self._here: Step | None = None  # None after a failure, when the tab's state is unknown
        self._misses: list[Miss] = []
        self._unresolved: dict[tuple[str, str], str] = {}
        self._heeds_robots = False

    async def explore(self) -> None:
        entry = await self._enter()
        await self._scouting.read_site_files(entry.url, self._itinerary)
        # A robots.txt that bars even the page we were sent to is a preview's, and bars only the
        # scout.
        self._heeds_robots = await self._scouting.is_welcome(entry.url)
        await self._open_controls(entry, _SAMPLES_ON_ENTRY, menus=True)
        await self._scouting.advance(self._itinerary, _FIRST_SCOUTING)
        while (target := await self._next_page()) and self._has_room():
            await self._walk_to(target)
            await self._scouting.advance(self._itinerary, _LATER_SCOUTING)
        self._flight.survey = await self.survey()
        await self._picture_what_is_cited()

    async def survey(self) -> Survey:
        steps = self._flight.steps
        visited = tuple(dict.fromkeys(parse(step.url).document for step in steps if not step.fault))
        return Survey(
            crawler_bars=await self._scouting.crawler_bars(visited),
            scouted=tuple(self._scouting.scouted),
            scout_note=self._scouting.note,
            robots_read=self._scouting.robots_read,
            unvisited=tuple(place.url for place in self._itinerary.to_visit()[:_LISTED_UNVISITED]),
            misses=tuple(self._misses),
            handoffs=accounting.handoffs(steps, lambda url: self._grant.covers(secured(url))),
            controls=accounting.controls(steps, self._unresolved),
        )

    async def _enter(self) -> Step:
        entry = await self._journey.take(
            Open(url=self._plan.url, purpose="Start"), keep_failed=False
        )
        if entry.fault:
            raise problem_of(entry.fault)
        self._objective = Objective(self._plan.objective, entry.head.language)
        self._itinerary = Itinerary(self._objective, self._may_follow)
        await self._arrived(entry)
        return entry

    async def _next_page(self) -> str | None:
        if asked_for := next(filter(self._is_pending, self._plan.visit), None):
            return asked_for
        for place in await anyio.to_thread.run_sync(self._itinerary.to_visit):
            if await self._is_welcome(place.url):
                return place.url
            self._itinerary.rule_out(place.url)
        return None

    def _has_room(self) -> bool:
        if not self._budget.left("pages"):
            self._flight.limits_reached.add("pages")
        elif self._budget.left("steps") < _STEPS_PER_PAGE:
            self._flight.limits_reached.add("steps")
        return not self._flight.limits_reached and len(self._misses) < _MOST_MISSES

    async def _walk_to(self, target: str) -> None:
        """By real links where there are some and the budget allows; otherwise by its address."""
        route = self._itinerary.route(target, self._here.url if self._here else target)
        spare_pages = self._budget.left("pages") - sum(
            url != target and not self._itinerary.is_visited(url) for url in self._plan.visit
        )
        if route and len(route.hrefs) <= min(spare_pages, self._budget.left("steps") - 1):
            start = route.start
            for href in route.hrefs:
                step = await self._click(start, href) if await self._is_welcome(href) else None
                if step is None or step.fault:
                    break
                start = step.url
                await self._look_around(step)
        if self._is_pending(target) and self._budget.left("pages") and self._budget.left("steps"):
            step = await self._take(Open(url=target, purpose="No link to it could be clicked"))
            await self._look_around(step)
        self._itinerary.rule_out(target)

    async def _click(self, start: str, href: str) -> Step | None:
        """None if the link could not be clicked."""
        click = FollowHref(
            href=href, assertions=(Assertion(kind="url_equals", expected=href[:2000]),)
        )
        if self._here and page_key(self._here.url) == page_key(start):
            was_altered = self._here.altered
            step = await self._take(click)
            if not _is_about_the_link(step.fault):
                return step
            if not was_altered:  # a control may have covered it; otherwise reloading is no use
                return None
        if self._budget.left("steps") < 2 or (await self._take(ReturnTo(url=start))).fault:
            return None
        step = await self._take(click)
        return None if _is_about_the_link(step.fault) else step

    async def _look_around(self, step: Step) -> None:
        if not step.fault:
            matters = not self._objective.terms or self._itinerary.is_relevant(step.url)
            await self._open_controls(step, _SAMPLES_ELSEWHERE if matters else 0, menus=False)

    async def _open_controls(self, page: Step, samples: int, *, menus: bool) -> None:
        """One control to each observed state, and only while the latest inventory still has it."""
        for wanted in worth_opening(page, self._objective, samples=samples, menus=menus):
            latest = self._here.controls if self._here else ()
            found = next((c for c in latest if c.identity == wanted.identity), None)
            if found is None:
                reason = "It had changed or gone by its turn."
            elif self._budget.left("steps") <= _STEPS_PER_PAGE * self._budget.left("pages"):
                reason = "The steps left were kept for other pages."
            elif found.active:
                continue
            else:
                opened = (Assertion(kind="control_active", expected=True),)
                step = await self._take(ActivateControl(control=found.identity, assertions=opened))
                reason = step.fault.detail if step.fault else ""
            self._unresolved[page_key(page.url), wanted.selector] = reason

    async def _picture_what_is_cited(self) -> None:
        steps = self._flight.steps
        if all(element.box for step in steps for element in step.elements):
            return
        judged = await self._flight.actors.renderer.ask(Judge(self._flight.run()))
        for number, index in unpictured(judged, steps)[:_MOST_RETAKES]:
            cited, element = steps[number], steps[number].elements[index]
            if self._here and any(e.box and e.text == element.text for e in self._here.elements):
                continue  # the last retake caught this one too
            if (
                cited.altered
                or self._budget.left("steps") < 2
                or self._flight.limits_reached - {"pages"}
            ):
                continue
            is_there = self._here and not self._here.altered and self._here.url == cited.url
            if is_there or not (await self._take(ReturnTo(url=cited.url))).fault:
                shown = (Assertion(kind="visible_text", expected=element.text[:200]),)
                offset = max(0, element.top - 200)
                await self._take(
                    Scroll(offset=offset, assertions=shown, purpose="Picture a citation")
                )

    async def _take(self, action: BrowserAction) -> Step:
        """A page that fails is the site's affair, and the walk goes on. Our own failure ends it."""
        step = await self._journey.take(action, keep_failed=False)
        if step.http_status is not None:
            await self._arrived(step)
        if not (fault := step.fault):
            return step
        if fault.code == "browser_died":
            raise problem_of(fault)
        if not (_is_about_the_link(fault) or fault.code.startswith("control_")):
            self._here = None
            self._misses.append(Miss(step.requested_url, fault))
            self._itinerary.rule_out(step.requested_url)
        if sum(miss.fault.state == "blocked" for miss in self._misses) > _MOST_WALLS:
            raise problem_of(fault)
        return step

    async def _arrived(self, step: Step) -> None:
        self._here = step
        await anyio.to_thread.run_sync(self._itinerary.rendered, step)

    def _is_pending(self, url: str) -> bool:
        missed = (page_key(miss.url) for miss in self._misses)
        return not self._itinerary.is_visited(url) and page_key(url) not in missed

    async def _is_welcome(self, url: str) -> bool:
        return (
            not self._heeds_robots
            or url in self._plan.visit
            or await self._scouting.is_welcome(url)
        )

    def _may_follow(self, url: Url) -> bool:
        unfollowed = why_not_followed(url, follow_query_links=self._grant.follow_query_links)
        return self._grant.covers(secured(url)) and not unfollowed and is_worth_exploring(url)


def _is_about_the_link(fault: Fault | None) -> bool:
    return fault is not None and fault.code.startswith("link_")
