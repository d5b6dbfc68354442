"""A run's browser, and the one loop that takes steps in it and stores them.

Every tool that renders its own site goes through `RunBrowser.run_steps`. The tools differ only in
the actions that they give it, and in what a failed step means to them (`OnFailure`).
"""

from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import datetime
from enum import Enum, auto
from itertools import count
from typing import NamedTuple

import anyio
from msgspec.structs import replace

from evident.actors.browser.messages import CapturedStep, Examine, GateExamination, PictureFocus
from evident.daemon.runs.active_run import ActiveRun, SiteAccess
from evident.daemon.runs.browser_session import BrowserSession, open_browser, session_options
from evident.evidence.capture.actions import BrowserAction, Open
from evident.evidence.capture.budget import Amounts
from evident.evidence.capture.step import Step
from evident.evidence.capture.step_faults import BROWSER_DIED
from evident.evidence.capture.urls import page_key, short_name
from evident.evidence.errors import Problem, problem_of
from evident.evidence.gate.health.records import ServedResponse
from evident.evidence.run_specs import PageSetup
from evident.evidence.text.normalize import clip

# How far down a page is pictured, in pixels. Text that matches the objective, or that is being
# checked, is pictured wherever it is.
BROWSE_HEIGHT = 20_000
SCAN_HEIGHT = 8000
CHECK_HEIGHT = 1600
GATE_HEIGHT = 0  # The gate takes its own pictures.


class OnFailure(Enum):
    """What happens when a step fails. If the browser has died, its fault is always raised."""

    RAISE = auto()  # Store the step, and raise its fault.
    STOP = auto()  # Store the step, and return it without taking the rest.
    DISCARD = auto()  # As STOP, but a step that never got its page is not stored.
    CONTINUE = auto()  # Store the step, and take the rest.


class BrowserUse(NamedTuple):
    """How one of a run's browsers differs from what the run's plan gives."""

    setup: PageSetup | None = None
    access: SiteAccess | None = None
    share: Amounts | None = None  # what it may spend, if other browsers are open beside it
    stores_steps: bool = True


AS_PLANNED = BrowserUse()
# A run may have several sessions open. The pages that its AI answers cite have positive numbers.
_visits = count(-1, -1)


class RunBrowser:
    """Opens a browser at the run's first step, and again at the first step after a release."""

    def __init__(
        self,
        active_run: ActiveRun,
        max_bytes: int,
        pictured_height: int,
        use: BrowserUse = AS_PLANNED,
    ) -> None:
        self.active_run = active_run
        self.setup = use.setup or active_run.plan.setup
        self.last_step: Step | None = None
        self.actions: list[BrowserAction] = []  # Those that succeeded, so they can be replayed.
        self.pages: set[str] = set()  # The key of each page that has been reached.
        _, grant, browser = use.access or active_run.access
        assert browser
        options = session_options(active_run.plan, browser, grant, max_bytes, pictured_height)
        self._options = replace(
            options,
            command=active_run.command,
            setup=self.setup,
            visit=next(_visits),
            wants_spare=not use.share,
            compacts_pictures=pictured_height == SCAN_HEIGHT,
        )
        self._use = use
        self._session: BrowserSession | None = None
        self._cleanup = AsyncExitStack()

    async def run_steps(
        self,
        actions: Iterable[BrowserAction],
        on_failure: OnFailure,
        *,
        look_for: Sequence[str] = (),
        check: Callable[[BrowserAction], None] = lambda _: None,
        is_brief: bool = False,
        fresh: bool = False,
        as_new_visitor: bool = False,
    ) -> Step:
        """Takes the actions in order. Returns the last step, or the run's last if none was taken.

        `actions` may be a generator that chooses each action from the steps stored so far. Text in
        `look_for` is kept and pictured wherever it is, and with `is_brief` only that and the first
        screen are pictured. `check` may raise to refuse an action at its turn. With `fresh`, the
        steps get a new browser context, with nothing left by earlier ones.
        With `as_new_visitor`, they only start with no cookies.
        """
        if fresh:
            await self.release()
        step, focus = None, PictureFocus(tuple(look_for), is_brief)
        for number, action in enumerate(actions):
            check(action)
            session = self._session = self._session or await self._open()
            then_open, is_first = _page_to_preload(actions, number), number == 0
            captured = await session.take(
                action, focus, then_open, as_new_visitor=as_new_visitor and is_first
            )
            step = self.last_step = await self._keep(action, captured, on_failure)
            if step.fault and (on_failure is OnFailure.RAISE or step.fault.code == BROWSER_DIED):
                raise problem_of(step.fault)
            if step.fault and on_failure is not OnFailure.CONTINUE:
                break
        if step or self._use.stores_steps:
            return step or self.active_run.steps[-1]
        assert self.last_step
        return self.last_step

    async def await_text(self, phrases: Sequence[str]) -> Step | None:
        """Lets the open page's timers run, and stores a step if a phrase appears or it fails."""
        assert self._session
        if not (captured := await self._session.await_text(phrases)):
            return None
        self.active_run.limits_reached.update(captured.lease_report.exhausted)
        return await self.active_run.record_step(captured.step, captured.pictures)

    async def examine(self, wanted: Examine) -> GateExamination:
        """Pictures and audits the open page for the gate."""
        assert self._session
        return await self._session.examine(wanted)

    async def list_served(self) -> tuple[ServedResponse, ...]:
        """Lists the site's own responses to the open page."""
        assert self._session
        return await self._session.list_served()

    def pin_pages(self, start: datetime, *, seed: int) -> None:
        """Sets the pages' clock and random numbers, from the next step that is `fresh`."""
        self._options = replace(self._options, start_ms=int(start.timestamp() * 1000), seed=seed)

    async def release(self) -> None:
        """Gives the browser back to the pool, and its unspent lease back to the budget."""
        self._session = None
        with anyio.CancelScope(shield=True):
            await self._cleanup.aclose()

    async def _open(self) -> BrowserSession:
        """Opens a session with all of the budget that no other spender has reserved."""
        run = self.active_run
        with run.clock.stopped():  # Time in the queue does not count against the run.
            share = self._use.share or run.plan.limits.for_reading
            lease = self._cleanup.enter_context(run.budget.lease(share))
            opening = open_browser(
                run.actors.browsers,
                self._options,
                lease,
                run.traffic,
                report_progress=run.report_progress if self._use.stores_steps else lambda _: None,
                longest_queue=run.longest_queue,
            )
            try:
                session = await self._cleanup.enter_async_context(opening)
            except BaseException:
                lease.settle()
                raise
        run.isolation = session.isolation
        return session

    async def _keep(
        self, action: BrowserAction, captured: CapturedStep, on_failure: OnFailure
    ) -> Step:
        """Charges the step to the run, and stores it unless it is to be discarded."""
        run, step = self.active_run, captured.step
        run.limits_reached.update(captured.lease_report.exhausted)
        if step.http_status is None and on_failure is OnFailure.DISCARD:
            return step
        if not self._use.stores_steps:
            return replace(step, fault=step.fault and step.fault.with_command(run.command))
        if step.http_status is not None and page_key(step.url) not in self.pages:
            self.pages.add(page_key(step.url))
            # A control can turn out to open another page when the budget has none left.
            run.budget.spend("pages", min(1, run.budget.left("pages")))
        if not step.fault:
            self.actions.append(action)
        step = await run.record_step(step, captured.pictures)
        run.report_progress(f"Step {len(run.steps) - 1}: {_describe(step)}")
        return step


@asynccontextmanager
async def use_browser(
    active_run: ActiveRun,
    *,
    max_bytes: int,
    pictured_height: int,
    use: BrowserUse = AS_PLANNED,
) -> AsyncIterator[RunBrowser]:
    """Gives the run a browser on demand, and releases it at the end."""
    run_browser = RunBrowser(active_run, max_bytes, pictured_height, use)
    try:
        yield run_browser
    except BaseException:
        with suppress(Problem):  # The first error is the one to report.
            await run_browser.release()
        raise
    await run_browser.release()


def _page_to_preload(actions: Iterable[BrowserAction], number: int) -> Open | None:
    """Returns the next action, if it is known already and it and this one both open a page."""
    match actions[number : number + 2] if isinstance(actions, Sequence) else ():
        case [Open(), Open() as following]:
            return following
    return None


def _describe(step: Step) -> str:
    if step.change:
        return f"opened “{clip(step.change.control.text, 60)}”"
    return clip(short_name(step.url) if step.http_status else step.url, 80)
