"""One context in one of the pool's browsers.

This is the only code in the daemon that opens a browser session, sends it steps and closes it. It
stores nothing, so it serves a run's own site (`run_browser.py`), competitors' pages and the doctor.
"""

import math
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

import anyio
from msgspec.structs import replace

from evident.actors.browser.messages import (
    NO_FOCUS,
    AwaitText,
    BrowserChoice,
    CapturedStep,
    CloseSession,
    Examine,
    GateExamination,
    ListServed,
    OpenSession,
    PictureFocus,
    TakeStep,
)
from evident.actors.browser.pool import BrowserPool
from evident.actors.runtime.actor import retry_after_crash
from evident.actors.runtime.message import Mailbox
from evident.evidence.capture.actions import BrowserAction, Open
from evident.evidence.capture.budget import Amounts, Lease
from evident.evidence.capture.isolation import Isolation
from evident.evidence.capture.request_log import Traffic
from evident.evidence.errors import Problem
from evident.evidence.gate.health.records import ServedResponse
from evident.evidence.run_plan import Plan
from evident.sandbox.grant import Grant


@dataclass
class BrowserSession:
    """An open session. What each step spends is reported to the session's lease."""

    isolation: Isolation
    _worker: Mailbox
    _options: OpenSession
    _lease: Lease

    async def take(
        self,
        action: BrowserAction,
        focus: PictureFocus = NO_FOCUS,
        then_open: Open | None = None,
        *,
        as_new_visitor: bool = False,
    ) -> CapturedStep:
        """Takes one step. The page of `then_open`, which must be the next, starts to load early."""
        run_id, visit = self._options.run_id, self._options.visit
        request = TakeStep(run_id, action, visit, focus, then_open, as_new_visitor)
        captured = await self._worker.ask(request)
        self._lease.report(captured.lease_report.spent)
        return captured

    async def await_text(self, phrases: Sequence[str]) -> CapturedStep | None:
        """Lets the open page's timers run. Returns None if no phrase appears and nothing fails."""
        request = AwaitText(self._options.run_id, tuple(phrases), self._options.visit)
        if captured := await self._worker.ask(request):
            self._lease.report(captured.lease_report.spent)
        return captured

    async def examine(self, wanted: Examine) -> GateExamination:
        """Pictures and audits the open page for the gate."""
        return await self._worker.ask(replace(wanted, visit=self._options.visit))

    async def list_served(self) -> tuple[ServedResponse, ...]:
        return await self._worker.ask(ListServed(self._options.run_id, self._options.visit))


@asynccontextmanager
async def open_browser(
    pool: BrowserPool,
    options: OpenSession,
    lease: Lease,
    traffic: list[Traffic],
    *,
    report_progress: Callable[[str], None] = lambda _: None,
    longest_queue: float = math.inf,
) -> AsyncIterator[BrowserSession]:
    """Queues for a browser, and opens a session that may spend up to the limits of `lease`.

    When the session closes, its request log is appended to `traffic`.
    """

    def report_place(place: int) -> None:
        report_progress(f"Waiting for a browser, number {place} in the queue")

    async def close(worker: Mailbox) -> None:
        with anyio.CancelScope(shield=True):
            requests, account = await worker.ask(CloseSession(options.run_id, options.visit))
        traffic.append(requests)
        lease.report(account.spent)

    async with pool.reserve_worker(report_place, longest_queue) as worker:
        report_progress("Opening the browser")
        try:
            opening = partial(worker.ask, replace(options, lease=lease.limits))
            yield BrowserSession(await retry_after_crash(opening), worker, options, lease)
        except BaseException:
            with suppress(Problem):  # The first error is the one to report.
                await close(worker)
            raise
        await close(worker)


def session_options(
    plan: Plan, browser: BrowserChoice, grant: Grant, max_bytes: int, pictured_height: int
) -> OpenSession:
    """Returns the options for a session of this plan. `open_browser` fills in the lease."""
    return OpenSession(
        run_id=plan.run_id,
        browser=browser,
        grant=grant,
        lease=Amounts(),
        setup=plan.setup,
        objective=plan.objective,
        max_response_bytes=max_bytes,
        pictured_height=pictured_height,
    )
