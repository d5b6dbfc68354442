"""One side of a gate: a page of the build under test, or of its base, and the way to load it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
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
from evident.daemon.tools.gate.changed_targets import find_lost_places
from evident.evidence.capture.actions import Open
from evident.evidence.capture.step import STILL_LOADING, Step
from evident.evidence.capture.urls import parse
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
    build: Build
    builds: Builds
    load: Callable[[], Awaitable[Step | NotLoaded]]  # Each call loads the page in a new context.

    async def find_dead_ends(self, links: Sequence[str], page: Step) -> tuple[dict[str, str], int]:
        """Returns what is wrong at each link that leads nowhere, and how many were not followed."""
        dead_ends, unchecked = await self.build.addresses.find_dead_ends(links, page)
        # The browser checks the places on the page itself.
        here = parse(page.url).document
        elsewhere = (link for link in links if link.partition("#")[0] != here)
        is_head = self.build is self.builds.head
        lost = await find_lost_places(self.builds, elsewhere) if is_head else []
        return dict.fromkeys(lost, "is no longer a place on that page") | dead_ends, unchecked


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
        yield PageSide(browser, build, builds, partial(load, browser))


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
