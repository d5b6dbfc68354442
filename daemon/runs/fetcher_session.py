"""A run's use of the fetcher, which reads page sources without a browser."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import anyio

from evident.actors.fetcher.messages import (
    CloseReader,
    FetchReply,
    OpenReader,
    Value,
)
from evident.actors.runtime.message import Request
from evident.daemon.runs.active_run import ActiveRun
from evident.evidence.capture.budget import Amounts, Lease
from evident.evidence.errors import Problem
from evident.sandbox.grant import Grant


@dataclass
class FetcherSession:
    active_run: ActiveRun
    lease: Lease
    id: str

    async def read(self, request: Request[FetchReply[Value]]) -> FetchReply[Value]:
        """Reads one page, and charges it to the session's lease."""
        reading = await self.active_run.actors.fetcher.ask(request)
        self.lease.report(reading.lease_report.spent)
        return reading


@asynccontextmanager
async def open_reader(
    active_run: ActiveRun, grant: Grant, share: Amounts, max_bytes: int, *, name: str = ""
) -> AsyncIterator[FetcherSession]:
    """Opens a session that may spend up to `share`, and adds its requests to the run's log.

    A `name` tells it from another that the run has open.
    """
    run_id, fetcher = active_run.plan.run_id, active_run.actors.fetcher
    setup = active_run.plan.setup
    locale = setup.locale if setup.viewport else ""  # The crawler reads what the browser will show.
    max_pdf_bytes = active_run.settings.max_response_bytes
    with active_run.budget.lease(share) as lease:
        try:
            await fetcher.ask(
                OpenReader(
                    run_id + name, run_id, grant, lease.limits, max_bytes, locale, max_pdf_bytes
                )
            )
            yield FetcherSession(active_run, lease, run_id + name)
        finally:
            with anyio.CancelScope(shield=True), suppress(Problem):
                traffic, account = await fetcher.ask(CloseReader(run_id + name))
                active_run.traffic.append(traffic)
                lease.report(account.spent)
