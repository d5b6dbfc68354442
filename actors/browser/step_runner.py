"""Carries out the steps of one tab, and captures the page after each."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import anyio
from anyio.abc import TaskGroup
from msgspec.structs import replace
from playwright.async_api import BrowserContext, Error

from evident.actors.browser import actions
from evident.actors.browser.capture.gate import examine
from evident.actors.browser.capture.late_changes import await_change
from evident.actors.browser.capture.page import CaptureOptions, capture
from evident.actors.browser.capture.screenshots import Camera
from evident.actors.browser.contexts import ContextShape, EmptyPages, open_empty_page
from evident.actors.browser.interceptor import Navigation, SharedResources
from evident.actors.browser.messages import Captured, Examine, GateExamination, OpenSession
from evident.actors.browser.prepare_page import Document
from evident.actors.browser.settle_page import settle, wait_for_slow_start
from evident.actors.browser.tab import PageMoved, Tab, browser_gone
from evident.evidence.capture import actions as plan
from evident.evidence.capture.assertions import judge_assertions
from evident.evidence.capture.budget import Budget
from evident.evidence.capture.step import ControlChange, Element, Step
from evident.evidence.capture.urls import page_key, web_url
from evident.evidence.errors import Overdue, OwnFault, Problem, Refusal
from evident.evidence.run import now
from evident.evidence.search.step_limits import newly_shown
from evident.evidence.wrong_page.records import UNREADY, PageVerdict, Signs
from evident.sandbox.urls import secured, why_not_followed, without_secrets

STEP_SECONDS = 60
_EXAMINING_SECONDS = 150
_SHARES = {"top": 0.0, "middle": 0.5, "bottom": 1.0}
# A page with fewer characters than this, which tried to redirect, has no content of its own.
_LEAST_OWN_CONTENT = 200


@dataclass
class _Progress:
    """What is known of a step so far, which is recorded even if the step fails."""

    requested_url: str
    on_read: Callable[[bool], None]
    navigation: Navigation = field(default_factory=Navigation)
    used: actions.ControlUse | None = None
    notes: list[str] = field(default_factory=list)


class StepRunner:
    def __init__(
        self,
        wanted: OpenSession,
        empty_pages: EmptyPages,
        resources: SharedResources,
        budget: Budget,
        tasks: TaskGroup,
    ) -> None:
        self.wanted = wanted
        self._empty_pages = empty_pages
        self._shape = ContextShape(wanted.viewport, wanted.mobile)
        self._budget = budget
        self._tasks = tasks
        self._resources = resources
        self._shared: BrowserContext | None = None
        self._tab: Tab | None = None
        self._document: Document | None = None  # The page that was last prepared for reading.
        self._altered = False

    async def take(
        self,
        action: plan.BrowserAction,
        look_for: Sequence[str] = (),
        on_read: Callable[[bool], None] = lambda _: None,
    ) -> Captured:
        """Carries out an action and captures the result.

        `on_read` is told whether the page has real content, before any picture is taken.
        """
        progress = _Progress(self._tab.url if self._tab else "", on_read)
        try:
            with self._time_limited():
                await self._act(action, progress)
                step, pictures = await self._capture(action, progress, look_for)
        except Problem as problem:
            step, pictures = replace(self._empty_step(action, progress), fault=problem.fault), ()
        step = replace(step, assertions=judge_assertions(action.assertions, step))
        return Captured(step, pictures, self._budget.account)

    async def await_text(self, phrases: Sequence[str]) -> Captured | None:
        """Advances time until a phrase shows in a new place or the page fails, and captures it."""
        tab, document = self._current, self._document
        assert document
        progress = _Progress(tab.url, lambda _: None)
        action = plan.Scroll(offset=0)  # As after a scroll, only the screen is pictured.
        try:
            with self._time_limited():
                if (waited := await await_change(tab, phrases, document.waited)) is None:
                    return None
                document.waited, self._altered = waited, True
                step, pictures = await self._capture(action, progress, phrases)
        except Problem as problem:
            step, pictures = replace(self._empty_step(action, progress), fault=problem.fault), ()
        purpose = f"See what the page shows after {document.waited:.0f} s"
        step = replace(step, action="wait", purpose=purpose)
        if elsewhere := tab.interceptor.tried_to_leave_for:
            step = replace(step, doubt=f"{step.url} soon redirects its visitors to {elsewhere}.")
        return Captured(step, pictures, self._budget.account)

    async def examine(self, wanted: Examine) -> GateExamination:
        self._altered = True  # The audit's key presses may open menus.
        with self._time_limited(_EXAMINING_SECONDS):
            return await examine(self._current, wanted)

    def join(self, other: "StepRunner") -> None:
        """Opens the next tab in the other's context, so that both share the site's storage."""
        self._shared = None if self._tab else other._current.context

    async def leave(self, *, keep_context: bool = False) -> None:
        tab, self._tab, self._altered = self._tab, None, False
        if tab:
            await tab.close(keep_context=keep_context)

    @contextmanager
    def _time_limited(self, seconds: int = STEP_SECONDS) -> Iterator[None]:
        """Limits a step's time, and turns every kind of failure into a Problem."""
        try:
            with anyio.fail_after(seconds), self._empty_pages.while_connected():
                yield
        except TimeoutError:
            late = Overdue("step_timeout", f"The page was not ready within {seconds} s.")
            if self._tab:
                self._tab.broken = late
            raise late from None
        except PageMoved:
            raise OwnFault(
                "page_moved", "The page replaced itself while it was being read."
            ) from None
        except Error as error:
            cause = error.message.splitlines()[0]
            if (
                not self._empty_pages.browser.is_connected()
                or "closed" in cause
                or "crashed" in cause
            ):
                raise browser_gone() from None
            raise OwnFault("browser_failed", f"The browser refused a command ({cause}).") from None

    async def _act(self, action: plan.BrowserAction, progress: _Progress) -> None:
        match action:
            case plan.Open(url=url) | plan.ReturnTo(url=url):
                await self._open(url, progress)
            case plan.FollowLink():
                await self._follow(actions.LinkQuery(selector=action.selector), progress)
            case plan.FollowHref():
                target = web_url(action.href, self._current.url)
                await self._follow(
                    actions.LinkQuery(href=target.href if target else action.href), progress
                )
            case plan.ActivateControl():
                progress.used = await actions.use_control(
                    self._current, action.control, self.wanted.network
                )
                self._altered |= progress.used.pressed
            case plan.FocusHeading():
                await actions.scroll_to_heading(
                    self._current, action.heading, self.wanted.viewport.height
                )
                await settle(self._current)
            case plan.Scroll():
                share = _SHARES.get(action.position or "")
                await self._current.tell("scrollTo", {"top": action.offset, "share": share})
                await settle(self._current)

    async def _open(self, url: str, progress: _Progress) -> None:
        progress.requested_url = url
        if self._tab and (self._tab.broken or self._tab.interceptor.is_cut_off or self._altered):
            await self.leave()
        if self._tab is None:
            shared, self._shared = self._shared, None
            empty = await (
                open_empty_page(shared) if shared else self._empty_pages.take(self._shape)
            )
            self._tab = await Tab.open(
                empty, self._resources, self._tasks, touch=self.wanted.mobile
            )
        with _navigating(self._tab, progress.navigation):
            await actions.go_to(self._tab, url)
            await self._arrive(progress)

    async def _follow(self, wanted: actions.LinkQuery, progress: _Progress) -> None:
        tab = self._current
        aim = await actions.find_link(tab, wanted)
        if href := aim.href or wanted.href:
            self._check_link(href, progress)
        aim = await actions.reach_link(tab, wanted, aim, self.wanted.network)
        url = self._check_link(aim.href, progress)
        assert aim.point
        if tab.interceptor.is_cut_off and page_key(url) != page_key(tab.url):
            progress.notes.append(
                "The page was opened by its address, because a control on the last page could "
                "otherwise have sent requests to the site."
            )
            return await self._open(url, progress)
        with _navigating(tab, progress.navigation):
            await actions.click_link(tab, aim.point, aim.href)
            await self._arrive(progress)

    def _check_link(self, href: str, progress: _Progress) -> str:
        progress.requested_url = shown = without_secrets(href)
        transport = self._resources.transport
        try:
            if not (url := web_url(href)):
                raise Refusal("unsupported_scheme", f"The link to {shown} is not a web page.")
            transport.grant.permit(secured(url), "page")
            if why := why_not_followed(url, follow_query_links=transport.grant.follow_query_links):
                raise Refusal("link_not_followed", f"The link to {shown} is not followed: {why}.")
        except Refusal as refusal:
            transport.note(href, "refused", "document", refusal.detail)
            raise
        return secured(url).href

    async def _arrive(self, progress: _Progress) -> None:
        tab, navigation = self._current, progress.navigation
        await settle(tab)
        if problem := navigation.problem:
            has_landed = any(hop.by == "page" for hop in navigation.hops)
            if not has_landed or len("".join(await actions.visible_text(tab))) < _LEAST_OWN_CONTENT:
                raise problem
            progress.notes.append(f"The page tried to redirect the visitor. {problem.detail}")

    async def _capture(
        self, action: plan.BrowserAction, progress: _Progress, look_for: Sequence[str]
    ) -> tuple[Step, tuple[bytes, ...]]:
        """Captures the page. A new page that is not ready gets more time and a second capture."""
        earlier = self._document
        step, pictures = await self._capture_once(action, progress, look_for)
        if self._document is earlier or not (step.fault and step.fault.code in UNREADY):
            return step, pictures
        with _navigating(self._current, progress.navigation):
            await wait_for_slow_start(self._current)
        self._document = None
        return await self._capture_once(action, progress, look_for)

    async def _capture_once(
        self, action: plan.BrowserAction, progress: _Progress, look_for: Sequence[str]
    ) -> tuple[Step, tuple[bytes, ...]]:
        tab, height = self._current, self.wanted.pictured_height
        if not (response := tab.interceptor.document) or not web_url(tab.url):
            raise OwnFault("no_page", "The browser showed no page.", "check the address.")
        camera = Camera(tab, self._budget)
        if (document := self._document) and document.is_shown_in(tab):
            await document.overlays.check_after_control(tab)
        else:
            document = Document(tab, response)
            self._altered = progress.used is not None and progress.used.pressed
            await document.prepare(camera, self._resources, progress.notes, is_for_gate=not height)
        is_new, self._document = document is not self._document, document
        empty = replace(self._empty_step(action, progress), text_truncated=document.is_endless)

        def judge(title: str, elements: Sequence[Element], signs: Signs) -> PageVerdict:
            verdict = document.judge(empty.requested_url, title, elements, signs)
            progress.on_read(not verdict.fault)
            return verdict

        # A page that the run returns to has been pictured already.
        whole = is_new and (not isinstance(action, plan.ReturnTo) or bool(action.assertions))
        options = CaptureOptions(
            objective=self.wanted.objective,
            expected=[
                *(str(a.expected) for a in action.assertions if a.kind == "visible_text"),
                *look_for,
            ],
            pictured_height=height if whole else None,
            # A screenshot beyond the viewport ends phone emulation.
            in_bands=not self.wanted.mobile,
            source=document.source,
            judge=judge,
            overlay_text=document.overlays.elements,
            earlier_text=progress.used.earlier_text if progress.used else None,
            notes=progress.notes,
        )
        step = await capture(tab, camera, options, empty)
        step = replace(
            step,
            http_status=response.status,
            transfer=response.transfer,
            head=replace(step.head, robots_header=response.header("x-robots-tag")),
            altered=self._altered,
            change=_change(action, progress.used, step),
        )
        return step, tuple(camera.pictures)

    def _empty_step(self, action: plan.BrowserAction, progress: _Progress) -> Step:
        return Step(
            action=action.name,
            purpose=action.purpose,
            requested_url=without_secrets(progress.requested_url),
            url=without_secrets(progress.requested_url),
            redirects=tuple(progress.navigation.hops),
            taken_at=now(),
        )

    @property
    def _current(self) -> Tab:
        if self._tab is None:
            raise OwnFault("no_page", "No page is open.", "begin with an `open` step.")
        return self._tab


@contextmanager
def _navigating(tab: Tab, navigation: Navigation) -> Iterator[None]:
    """Allows the tab to load a document inside this block."""
    tab.interceptor.navigation = navigation
    try:
        yield
    finally:
        tab.interceptor.navigation = None


def _change(
    action: plan.BrowserAction, used: actions.ControlUse | None, step: Step
) -> ControlChange | None:
    if used is None or not isinstance(action, plan.ActivateControl):
        return None
    if not used.pressed:
        return ControlChange(action.control, used.before, used.after, "already_active")
    now_shown = [element.text for element in step.elements if element.landmark != "overlay"]
    shown = tuple(newly_shown(used.earlier_text, now_shown))
    declared = action.control.kind in plan.SEMANTIC_KINDS and bool(used.after)
    changed = declared or used.text_changed
    return ControlChange(
        action.control,
        used.before,
        used.after,
        "changed" if changed else "no_change",
        shown,
        "\n".join(step.elements[index].text for index in shown),
    )
