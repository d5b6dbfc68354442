"""Empty pages, each in a new context. One is made ahead of need, while the browser is idle."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import NamedTuple

import anyio
from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Page, ProxySettings

from evident.actors.browser import probe
from evident.evidence.capture.actions import Viewport
from evident.sandbox import user_agent
from evident.sandbox.jail import DEAD_PROXY

_REHEARSAL_SECONDS = 10
_CLOSE_SECONDS = 5


class ContextShape(NamedTuple):
    viewport: Viewport
    mobile: bool


class EmptyPage(NamedTuple):
    context: BrowserContext
    page: Page
    cdp: CDPSession
    frame_id: str


class EmptyPages:
    def __init__(self, browser: Browser, *, is_jailed: bool) -> None:
        self.browser = browser
        self._is_jailed = is_jailed
        self._spare: tuple[ContextShape, EmptyPage] | None = None
        self._stocking = anyio.Lock()
        self._waiting: set[anyio.CancelScope] = set()
        browser.once("disconnected", self._give_up)

    @contextmanager
    def while_connected(self) -> Iterator[None]:
        """Playwright never answers some of the calls that are under way when a browser dies."""
        with anyio.CancelScope() as scope:
            self._waiting.add(scope)
            try:
                yield
            finally:
                self._waiting.remove(scope)
        if scope.cancelled_caught:
            raise Error("The browser has been closed")

    async def take(self, shape: ContextShape) -> EmptyPage:
        async with self._stocking:
            if self._spare and self._spare[0] == shape:
                (_, blank), self._spare = self._spare, None
                # Its process may have died while it waited.
                with suppress(Error):
                    async with _closed_on_failure(blank.context):
                        await blank.cdp.send("Page.getFrameTree")
                        return blank
        return await self._open(shape)

    async def restock(self, shape: ContextShape, *, for_audit: bool) -> None:
        """The next run is likely to resemble the last. If it does not, it opens its own page."""
        with suppress(Error), anyio.move_on_after(_REHEARSAL_SECONDS):
            async with self._stocking:
                if not self._is_jailed or (self._spare and self._spare[0] == shape):
                    return
                if outdated := self._spare:
                    self._spare = None
                    await outdated[1].context.close()
                self._spare = shape, (blank := await self._open(shape))
            await _rehearse(blank, for_audit=for_audit)

    def _give_up(self, _: Browser) -> None:
        for scope in self._waiting:
            scope.cancel()

    async def _open(self, shape: ContextShape) -> EmptyPage:
        # Ours has the dead proxy among its flags.
        proxy: ProxySettings = {"server": DEAD_PROXY, "bypass": "<-loopback>"}
        context = await self.browser.new_context(
            viewport={"width": shape.viewport.width, "height": shape.viewport.height},
            is_mobile=shape.mobile,
            has_touch=shape.mobile,
            user_agent=user_agent.browser_agent(self.browser.version, mobile=shape.mobile),
            locale="en-US",
            timezone_id="UTC",
            reduced_motion="reduce",
            accept_downloads=False,
            proxy=None if self._is_jailed else proxy,
        )
        context.on("page", lambda page: page.once("crash", _close_crashed))
        async with _closed_on_failure(context):
            if not self._is_jailed:
                await context.add_init_script(probe.source("unjailed.js"))
            return await blank_in(context)


async def blank_in(context: BrowserContext) -> EmptyPage:
    page = await context.new_page()
    cdp = await context.new_cdp_session(page)
    frame_id = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    return EmptyPage(context, page, cdp, frame_id)


async def _close_crashed(page: Page) -> None:
    """A command to a crashed page is never answered; one to a closed page fails at once."""
    with suppress(Error):
        await page.close()


@asynccontextmanager
async def _closed_on_failure(context: BrowserContext) -> AsyncIterator[None]:
    try:
        yield
    except BaseException:
        with anyio.move_on_after(_CLOSE_SECONDS, shield=True), suppress(Error):
            await context.close()
        raise


async def _rehearse(blank: EmptyPage, *, for_audit: bool) -> None:
    """V8 keeps what it compiles for a blank page, and fonts stay loaded, for the page after it."""
    world = await blank.cdp.send("Page.createIsolatedWorld", {"frameId": blank.frame_id})
    audit = [probe.axe_source()] if for_audit else []
    for script in (probe.bundle(), *audit, probe.source("rehearsal.js")):
        await blank.cdp.send(
            "Runtime.evaluate",
            {"expression": script, "contextId": world["executionContextId"], "awaitPromise": True},
        )
