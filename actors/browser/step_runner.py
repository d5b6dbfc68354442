"""Carries out the steps of one tab, each within a time limit, and has each of them recorded."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import anyio
from anyio.abc import TaskGroup
from msgspec.structs import replace

from evident.actors.browser import probe
from evident.actors.browser.capture.gate import examine
from evident.actors.browser.capture.late_changes import await_change
from evident.actors.browser.capture.read_page import read_texts
from evident.actors.browser.contexts import EmptyPages
from evident.actors.browser.devtools.interface import (
    BrowserContext,
    CommandFailed,
    TargetClosed,
    TargetCrashed,
)
from evident.actors.browser.emulation import ContextShape
from evident.actors.browser.frame import PageMoved
from evident.actors.browser.interact import links
from evident.actors.browser.interact.controls import use_control
from evident.actors.browser.messages import (
    CapturedStep,
    Examine,
    GateExamination,
    OpenSession,
    PictureFocus,
)
from evident.actors.browser.network.shared import SharedResources
from evident.actors.browser.settle_page import settle
from evident.actors.browser.step_recorder import StepProgress, StepRecorder, build_empty_step
from evident.actors.browser.tab import Tab, browser_died_error
from evident.evidence.capture import actions as plan
from evident.evidence.capture.assertions import judge_assertions
from evident.evidence.capture.budget import Budget
from evident.evidence.capture.urls import page_key, parse, web_url
from evident.evidence.errors import Overdue, OwnFault, Problem, Refusal
from evident.evidence.gate.health.records import ServedResponse
from evident.evidence.wrong_page.redirects import page_path
from evident.sandbox.urls import upgrade_to_https, why_not_followed, without_secrets

STEP_SECONDS = 60
# A dev server may compile a page and its scripts when they are asked for.
_LOCAL_STEP_SECONDS = 120
_EXAMINING_SECONDS = 150
_SHARES = {"top": 0.0, "middle": 0.5, "bottom": 1.0}
# A page with fewer characters than this, which tried to redirect, has no content of its own.
_LEAST_OWN_CONTENT = 200


class StepRunner:
    def __init__(
        self,
        options: OpenSession,
        empty_pages: EmptyPages,
        resources: SharedResources,
        budget: Budget,
        tasks: TaskGroup,
    ) -> None:
        self.options = options
        self._empty_pages = empty_pages
        self._shape = ContextShape.of(options.setup)
        self._budget = budget
        self._tasks = tasks
        self._resources = resources
        self._shared: BrowserContext | None = None
        self._tab: Tab | None = None
        self._recorder = StepRecorder(options, resources, budget)

    async def take(
        self,
        action: plan.BrowserAction,
        focus: PictureFocus,
        on_read: Callable[[bool], None] = lambda _: None,
    ) -> CapturedStep:
        """Carries out an action and captures the result.

        `on_read` is told whether the page has real content, before any picture is taken.
        """
        progress = StepProgress(self._tab.url if self._tab else "", on_read)
        try:
            with self._time_limited():
                await self._act(action, progress)
                step, pictures = await self._recorder.capture(
                    self._current, action, progress, focus
                )
        except Problem as problem:
            step, pictures = replace(build_empty_step(action, progress), fault=problem.fault), ()
        step = replace(step, assertions=judge_assertions(action.assertions, step))
        return CapturedStep(step, pictures, self._budget.lease_report)

    async def await_text(self, phrases: Sequence[str]) -> CapturedStep | None:
        """Advances time until a phrase shows in a new place or the page fails, and captures it."""
        tab, document = self._current, self._recorder.document
        assert document
        progress = StepProgress(tab.url, lambda _: None)
        action = plan.Scroll(offset=0)  # As after a scroll, only the screen is pictured.
        try:
            with self._time_limited():
                if (waited := await await_change(tab, phrases, document.waited)) is None:
                    return None
                document.waited, self._recorder.is_altered = waited, True
                step, pictures = await self._recorder.capture(
                    self._current, action, progress, PictureFocus(tuple(phrases))
                )
        except Problem as problem:
            step, pictures = replace(build_empty_step(action, progress), fault=problem.fault), ()
        purpose = f"See what the page shows after {document.waited:.0f} s"
        step = replace(step, action="wait", purpose=purpose)
        if elsewhere := tab.interceptor.tried_to_leave_for:
            step = replace(step, doubt=f"{step.url} soon redirects its visitors to {elsewhere}.")
        return CapturedStep(step, pictures, self._budget.lease_report)

    async def examine(self, wanted: Examine) -> GateExamination:
        self._recorder.is_altered = True  # The audit's key presses may open menus.
        with self._time_limited(_EXAMINING_SECONDS):
            return await examine(self._current, wanted)

    def list_served(self) -> tuple[ServedResponse, ...]:
        return self._current.interceptor.load.weight.list_served()

    async def drop_cookies(self) -> None:
        self._resources.cookies = []
        with suppress(Problem), self._time_limited():  # A tab that has failed is replaced anyway.
            await self._current.send("Network.clearBrowserCookies")

    def share_context_with(self, other: "StepRunner") -> None:
        """Opens the next tab in the other's context, so that both share the site's storage."""
        self._shared = None if self._tab else other._current.context

    async def close_tab(self, *, keep_context: bool = False) -> None:
        tab, self._tab, self._recorder.is_altered = self._tab, None, False
        if tab:
            await tab.close(keep_context=keep_context)

    @contextmanager
    def _time_limited(self, seconds: int | None = None) -> Iterator[None]:
        """Limits a step's time, and turns every kind of failure into a Problem."""
        seconds = seconds or (_LOCAL_STEP_SECONDS if self.options.grant.local else STEP_SECONDS)
        try:
            with anyio.fail_after(seconds):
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
        except (TargetClosed, TargetCrashed):
            raise browser_died_error() from None
        except CommandFailed as failure:
            cause = str(failure).splitlines()[0]
            raise OwnFault("browser_failed", f"The browser refused a command ({cause}).") from None

    async def _act(self, action: plan.BrowserAction, progress: StepProgress) -> None:
        match action:
            case plan.Open(url=url) | plan.ReturnTo(url=url):
                await self._open(url, progress)
            case plan.FollowLink():
                await self._follow(links.LinkQuery(selector=action.selector), progress)
            case plan.FollowHref():
                target = web_url(action.href, self._current.url)
                await self._follow(
                    links.LinkQuery(target.href if target else action.href), progress
                )
            case plan.ActivateControl():
                await self._use_control(action.control, progress)
            case plan.FocusHeading():
                height = self._shape.viewport.height
                await links.scroll_to_heading(self._current, action.heading, height)
                await settle(self._current)
            case plan.Scroll():
                share = _SHARES.get(action.position or "")
                await self._current.tell("scrollTo", {"top": action.offset, "share": share})
                await settle(self._current)

    async def _open(self, url: str, progress: StepProgress) -> None:
        progress.requested_url, progress.navigation.cause = url, "address"
        tab = self._tab
        if tab and (tab.broken or tab.has_used_control or self._recorder.is_altered):
            if not (tab.broken or self._has_own_choices):
                await self._save_cookies()
            await self.close_tab()
        tab = self._tab = self._tab or await self._open_tab()
        with tab.interceptor.allow_navigation(progress.navigation):
            await links.go_to(tab, url)
            await self._arrive(progress)

    async def _open_tab(self) -> Tab:
        options, shared, self._shared = self.options, self._shared, None
        pages, shape = self._empty_pages, self._shape
        empty = await (pages.open_in(shared, shape) if shared else pages.take(shape))
        seed = options.seed if options.setup.network == "data" else None
        script = probe.build_page_script(seed=seed, start_ms=options.start_ms)
        tab = await Tab.open(empty, self._resources, self._tasks, script, touch=self._shape.mobile)
        if not shared:
            await tab.restore_cookies()
        return tab

    async def _save_cookies(self) -> None:
        """Keeps the tab's cookies for the run's next browser context."""
        if self._current.mode == "data":
            self._resources.cookies = await self._current.read_cookies()

    @property
    def _has_own_choices(self) -> bool:
        """Whether a control may have set cookies that later pages must not get."""
        return self._current.has_used_control and not self.options.setup.keeps_choices

    async def _use_control(self, control: plan.ControlIdentity, progress: StepProgress) -> None:
        tab = self._current
        if not tab.has_used_control:
            await self._save_cookies()
        was, progress.used = tab.url, await use_control(tab, control, progress.navigation)
        self._recorder.is_altered |= progress.used.was_used
        if page_key(tab.url) == page_key(was):
            return
        progress.requested_url = tab.url
        progress.has_left_page = page_path(tab.url) != page_path(was)
        if progress.has_left_page and progress.used.refusal and tab.mode == "data":
            # An app has changed its route, and could not load it while it was cut off.
            await self._open(self._check_link(tab.url, progress), progress)
            progress.used = progress.used._replace(refusal="", text_changed=True)

    async def _follow(self, wanted: links.LinkQuery, progress: StepProgress) -> None:
        tab = self._current
        listed = [link for link in self._recorder.links if wanted.names(link)]
        if listed and all(link.opens for link in listed):
            return await self._open(self._check_link(listed[0].opens, progress), progress)
        located = await links.find_link(tab, wanted)
        if href := located.href or wanted.href:
            self._check_link(href, progress)
        if located.point is None and not tab.has_used_control:
            await self._save_cookies()  # A menu may have to be opened.
        located = await links.reach_link(tab, wanted, located)
        url = self._check_link(located.href, progress)
        assert located.point
        if page_key(url) != page_key(tab.url) and (reason := await self._why_not_clicked()):
            progress.notes.append(f"The page was opened by its address, because {reason}.")
            return await self._open(url, progress)
        progress.navigation.cause = "link"
        with tab.interceptor.allow_navigation(progress.navigation):
            await links.click_link(tab, wanted, located.point, located.href)
            await self._arrive(progress)

    async def _why_not_clicked(self) -> str:
        """Returns why the next page needs a new browser context, or an empty string."""
        tab = self._current
        if tab.interceptor.transfers.is_cut_off:
            return "a control on the last page could otherwise have sent requests to the site"
        if self._has_own_choices and await tab.read_cookies() != self._resources.cookies:
            return "a choice on the last page would otherwise have changed this one"
        return ""

    def _check_link(self, href: str, progress: StepProgress) -> str:
        progress.requested_url = shown = without_secrets(href)
        transport = self._resources.transport
        try:
            if not (url := web_url(href)):
                raise Refusal("unsupported_scheme", f"The link to {shown} is not a web page.")
            transport.grant.permit(upgrade_to_https(url), "page")
            if why := why_not_followed(url, follow_query_links=transport.grant.follow_query_links):
                raise Refusal("link_not_followed", f"The link to {shown} is not followed: {why}.")
        except Refusal as refusal:
            transport.log_request(href, "refused", "document", refusal.detail)
            raise
        return upgrade_to_https(url).href

    async def _arrive(self, progress: StepProgress) -> None:
        tab, navigation = self._current, progress.navigation
        await settle(tab)
        if tab.interceptor.load.has_stale_script:  # The dev server cannot tell the page to reload.
            navigation.arrived_at = None
            await links.go_to(tab, parse(tab.url).document)
            await settle(tab)
        if problem := navigation.problem:
            has_landed = any(hop.by == "page" for hop in navigation.hops)
            if not has_landed or len("".join(await read_texts(tab))) < _LEAST_OWN_CONTENT:
                raise problem
            progress.notes.append(f"The page tried to redirect the visitor. {problem.detail}")

    @property
    def _current(self) -> Tab:
        if self._tab is None:
            raise OwnFault("no_page", "No page is open.", "begin with an `open` step.")
        return self._tab
