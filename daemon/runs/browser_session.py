"""A run's use of the browser and of the fetcher, each under a lease from its budget."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

import anyio

from evident.actors.browser.messages import (
    AwaitText,
    BrowserChoice,
    CloseSession,
    Examine,
    GateExamination,
    OpenSession,
    TakeStep,
)
from evident.actors.fetcher.messages import CloseReader, OpenReader, Read, Reading, Scout
from evident.actors.runtime.actor import despite_a_crash
from evident.actors.runtime.message import Mailbox
from evident.daemon.runs.active_run import ActiveRun
from evident.evidence.capture.actions import BrowserAction, Open, Viewport
from evident.evidence.capture.budget import Amounts, Lease
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key, short_name
from evident.evidence.errors import Problem
from evident.evidence.run import Plan
from evident.evidence.text.normalize import clip
from evident.sandbox.grant import Grant


class BrowserSession:
    """It takes a browser at its first step, and at the first after a rest."""

    def __init__(
        self,
        active_run: ActiveRun,
        browser: BrowserChoice,
        grant: Grant,
        max_bytes: int,
        height: int,
    ) -> None:
        self.active_run = active_run
        self.actions: list[BrowserAction] = []
        self.pages: set[str] = set()
        self._session = partial(
            session_for,
            active_run.plan,
            browser,
            grant,
            max_bytes=max_bytes,
            pictured_height=height,
        )
        self._holding = AsyncExitStack()
        self._seated: tuple[Mailbox, Lease] | None = None

    async def take(
        self,
        action: BrowserAction,
        *,
        keep_failed: bool = True,
        look_for: tuple[str, ...] = (),
        then_open: Open | None = None,
    ) -> Step:
        """Without `keep_failed`, a step that never got its page is returned but not recorded."""
        worker, lease = self._seated = self._seated or await self._acquire_browser()
        request = TakeStep(
            self.active_run.plan.run_id, action, look_for=look_for, then_open=then_open
        )
        captured = await worker.ask(request)
        self.active_run.charge(lease, captured.account)
        step = captured.step
        if step.http_status is None and not keep_failed:
            return step
        if step.http_status is not None and page_key(step.url) not in self.pages:
            self.pages.add(page_key(step.url))
            # A control can turn out to lead to another page when none is left.
            self.active_run.budget.spend("pages", min(1, self.active_run.budget.left("pages")))
        if not step.fault:  # or a replay would stop there
            self.actions.append(action)
        step = await self.active_run.record(step, captured.pictures)
        self.active_run.say(f"Step {len(self.active_run.steps) - 1}: {_told(step)}")
        return step

    async def await_text(self, phrases: Sequence[str]) -> Step | None:
        """A step of the open page, once its timers have made one of the phrases appear."""
        assert self._seated
        worker, lease = self._seated
        if not (
            captured := await worker.ask(AwaitText(self.active_run.plan.run_id, tuple(phrases)))
        ):
            return None
        self.active_run.charge(lease, captured.account)
        return await self.active_run.record(captured.step, captured.pictures)

    async def examine(self, wanted: Examine) -> GateExamination:
        assert self._seated
        return await self._seated[0].ask(wanted)

    async def rest(self) -> None:
        self._seated = None
        with anyio.CancelScope(shield=True):
            await self._holding.aclose()

    async def _acquire_browser(self) -> tuple[Mailbox, Lease]:
        """The browser is leased all that the budget has left. Queueing is not the run's time."""
        active_run = self.active_run

        def waiting(place: int) -> None:
            active_run.say(f"Waiting for a browser, number {place} in the queue")

        with active_run.clock.stopped():
            seat = active_run.actors.browsers.seat(waiting, active_run.longest_queue)
            worker = await self._holding.enter_async_context(seat)
            active_run.say("Opening the browser")
            lease = active_run.budget.lease(active_run.plan.limits.for_reading)
            closing = CloseSession(active_run.plan.run_id)
            self._holding.push_async_callback(_close, active_run, lease, worker, closing)
            active_run.isolation = await despite_a_crash(
                partial(worker.ask, self._session(lease.limits))
            )
        return worker, lease


@asynccontextmanager
async def open_journey(
    active_run: ActiveRun,
    browser: BrowserChoice,
    grant: Grant,
    *,
    max_bytes: int,
    pictured_height: int,
) -> AsyncIterator[BrowserSession]:
    journey = BrowserSession(active_run, browser, grant, max_bytes, pictured_height)
    try:
        yield journey
    except BaseException:
        with suppress(Problem):  # the first trouble is the one to report
            await journey.rest()
        raise
    await journey.rest()


def session_for(
    plan: Plan,
    browser: BrowserChoice,
    grant: Grant,
    lease: Amounts,
    *,
    max_bytes: int,
    pictured_height: int,
) -> OpenSession:
    return OpenSession(
        run_id=plan.run_id,
        browser=browser,
        grant=grant,
        lease=lease,
        viewport=plan.viewport or Viewport(),
        mobile=plan.mobile,
        network=plan.network,
        objective=plan.objective,
        max_response_bytes=max_bytes,
        pictured_height=pictured_height,
    )


@dataclass
class FetcherSession:
    active_run: ActiveRun
    lease: Lease

    async def read(self, request: Read | Scout) -> Reading:
        reading = await self.active_run.actors.fetcher.ask(request)
        self.lease.report(reading.account.spent)
        return reading


@asynccontextmanager
async def open_reader(
    active_run: ActiveRun, grant: Grant, wanted: Amounts, max_bytes: int
) -> AsyncIterator[FetcherSession]:
    run_id, fetcher = active_run.plan.run_id, active_run.actors.fetcher
    lease = active_run.budget.lease(wanted)
    try:
        await fetcher.ask(OpenReader(run_id, grant, lease.limits, max_bytes))
        yield FetcherSession(active_run, lease)
    finally:
        with suppress(Problem):
            await _close(active_run, lease, fetcher, CloseReader(run_id))


async def _close(
    active_run: ActiveRun, lease: Lease, holder: Mailbox, request: CloseSession | CloseReader
) -> None:
    with anyio.CancelScope(shield=True):
        traffic, account = await holder.ask(request)
    active_run.traffic.append(traffic)
    lease.report(account.spent)
    lease.settle()


def _told(step: Step) -> str:
    if step.change:
        return f"opened “{clip(step.change.control.text, 60)}”"
    return clip(short_name(step.url) if step.http_status else step.url, 80)
