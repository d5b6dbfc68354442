"""A run's use of the browser and of the fetcher, each under a lease from its budget."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import anyio

from actors.browser.messages import BrowserChoice, CloseSession, OpenSession, TakeStep
from actors.fetcher.messages import CloseReader, OpenReader, Read, Reading, Scout
from actors.message import Address
from daemon.flights import Flight
from evidence.budget import Amounts, Lease
from evidence.pages import page_key, short_name
from evidence.plan import BrowserAction, Viewport
from evidence.problem import Problem
from evidence.step import Step
from evidence.text import clip
from sandbox.grant import Grant


@dataclass
class Journey:
    flight: Flight
    worker: Address
    lease: Lease
    actions: list[BrowserAction] = field(default_factory=list)
    pages: set[str] = field(default_factory=set)

    async def take(self, action: BrowserAction, *, keep_failed: bool = True) -> Step:
        """Without `keep_failed`, a step that never got its page is returned but not recorded."""
        captured = await self.worker.ask(TakeStep(self.flight.plan.run_id, action))
        self.flight.charge(self.lease, captured.account)
        step = captured.step
        if step.http_status is None and not keep_failed:
            return step
        if step.http_status is not None and page_key(step.url) not in self.pages:
            self.pages.add(page_key(step.url))
            # A control can turn out to lead to another page when none is left.
            self.flight.budget.spend("pages", min(1, self.flight.budget.left("pages")))
        if not step.fault:  # or a replay would stop there
            self.actions.append(action)
        step = await self.flight.record(step, captured.pictures)
        self.flight.say(f"Step {len(self.flight.steps) - 1}: {_told(step)}")
        return step


@asynccontextmanager
async def open_journey(
    flight: Flight, browser: BrowserChoice, grant: Grant, *, max_bytes: int, pictured_height: int
) -> AsyncIterator[Journey]:
    """The browser is leased all that the budget has left."""
    plan, limits = flight.plan, flight.plan.limits
    lease = flight.budget.lease(
        Amounts(
            requests=limits.requests, body_bytes=limits.body_bytes, image_bytes=limits.image_bytes
        )
    )
    session = OpenSession(
        run_id=plan.run_id,
        browser=browser,
        grant=grant,
        lease=lease.limits,
        viewport=plan.viewport or Viewport(),
        mobile=plan.mobile,
        network=plan.network,
        objective=plan.objective,
        max_response_bytes=max_bytes,
        pictured_height=pictured_height,
    )

    def waiting(place: int) -> None:
        flight.say(f"Waiting for a browser, number {place} in the queue")

    async with flight.actors.browsers.seat(waiting) as worker:
        flight.say("Opening the browser")
        try:
            flight.isolation = await worker.ask(session)
            flight.start_clock()
            yield Journey(flight, worker, lease)
        except BaseException:
            with suppress(Problem):  # the first trouble is the one to report
                await _close(flight, lease, worker, CloseSession(plan.run_id))
            raise
        await _close(flight, lease, worker, CloseSession(plan.run_id))


@dataclass
class Reader:
    flight: Flight
    lease: Lease

    async def read(self, request: Read | Scout) -> Reading:
        reading = await self.flight.actors.fetcher.ask(request)
        self.lease.report(reading.account.spent)
        return reading


@asynccontextmanager
async def open_reader(
    flight: Flight, grant: Grant, wanted: Amounts, max_bytes: int
) -> AsyncIterator[Reader]:
    run_id, fetcher = flight.plan.run_id, flight.actors.fetcher
    lease = flight.budget.lease(wanted)
    try:
        await fetcher.ask(OpenReader(run_id, grant, lease.limits, max_bytes))
        yield Reader(flight, lease)
    finally:
        with suppress(Problem):
            await _close(flight, lease, fetcher, CloseReader(run_id))


async def _close(
    flight: Flight, lease: Lease, holder: Address, request: CloseSession | CloseReader
) -> None:
    with anyio.CancelScope(shield=True):
        traffic, account = await holder.ask(request)
    flight.traffic.append(traffic)
    lease.report(account.spent)
    lease.settle()


def _told(step: Step) -> str:
    if step.change:
        return f"opened “{clip(step.change.control.text, 60)}”"
    return clip(short_name(step.url) if step.http_status else step.url, 80)
