"""One side of a gate: a page of the build under test, or of its base, and the way to load it."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import NamedTuple

from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.run_browser import (
    GATE_HEIGHT,
    BrowserUse,
    OnFailure,
    RunBrowser,
    use_browser,
)
from evident.daemon.tools.gate.builds import Build, Builds
from evident.daemon.tools.gate.site_addresses import SiteAddresses
from evident.evidence.capture.actions import Open
from evident.evidence.capture.step import STILL_LOADING, Step
from evident.evidence.errors import Fault, SiteFault
from evident.evidence.gate.records import GateSpec
from evident.evidence.wrong_page.records import BLANK, ERROR_PAGE, GONE_STATUSES, NOT_FOUND
from evident.evidence.wrong_page.redirects import redirected_elsewhere

REDIRECTED = "redirected"


class NotLoaded(NamedTuple):
    """Says why a page cannot be gated."""

    fault: Fault
    step: Step

    @property
    def is_missing(self) -> bool:
        """Tells whether the site has no page at that address."""
        code = self.step.fault.code if self.step.fault else self.fault.code
        return self.step.http_status in GONE_STATUSES or code in (NOT_FOUND, REDIRECTED)

    @property
    def is_missing_route(self) -> bool:
        """Tells whether the page says “not found” although its request succeeded."""
        return self.step.http_status == 200 and self.fault.code == NOT_FOUND

    @property
    def is_broken(self) -> bool:
        """Tells whether the site answered with a page that does not work."""
        return bool(self.step.http_status) and self.fault.state == "error"


class PageSide(NamedTuple):
    browser: RunBrowser
    addresses: SiteAddresses
    load: Callable[[], Awaitable[Step | NotLoaded]]  # Each call loads the page in a new context.
    roots: tuple[str, ...]  # The addresses that are written as paths, so that two builds compare.


@asynccontextmanager
async def open_side(
    active_run: ActiveRun,
    builds: Builds,
    build: Build,
    use: BrowserUse,
    load: Callable[[RunBrowser], Awaitable[Step | NotLoaded]],
) -> AsyncIterator[PageSide]:
    """Gives one of the builds a browser, in which `load` opens its page."""
    most = active_run.settings.max_response_bytes
    async with use_browser(
        active_run, max_bytes=most, pictured_height=GATE_HEIGHT, use=use
    ) as browser:
        yield PageSide(browser, build.addresses, partial(load, browser), builds.roots)


async def load_page(
    browser: RunBrowser, url: str, spec: GateSpec, *, allow_error: bool
) -> Step | NotLoaded:
    """Opens a page. A blank one is still gated, since it may have changed or break a rule."""
    step = await browser.run_steps([Open(url=url)], OnFailure.STOP, fresh=True)
    if STILL_LOADING in step.degraded:  # The machine may only have been busy.
        step = await browser.run_steps([Open(url=url)], OnFailure.STOP, fresh=True)
    if "health" in spec.aspects and has_dev_overlay(step):
        return step
    if fault := step.fault:
        is_error = (step.http_status or 0) >= 400 or fault.code in (NOT_FOUND, ERROR_PAGE)
        if not (fault.code == BLANK or (allow_error and is_error)):
            return NotLoaded(fault, step)
    redirect = redirected_elsewhere(step)
    return NotLoaded(SiteFault(REDIRECTED, redirect).fault, step) if redirect else step


def has_dev_overlay(step: Step) -> bool:
    return any(error.kind == "overlay" for error in step.errors)
