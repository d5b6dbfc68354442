"""Empty pages, each in a new context. One is made ahead of need, while the browser is idle."""

from contextlib import suppress
from typing import NamedTuple

import anyio
from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Page, ProxySettings

from actors.browser import probe
from evidence.plan import Viewport
from sandbox import agent
from sandbox.jail import DEAD_PROXY

_REHEARSAL_SECONDS = 10


class Shape(NamedTuple):
    viewport: Viewport
    mobile: bool


class Blank(NamedTuple):
    context: BrowserContext
    page: Page
    cdp: CDPSession
    frame_id: str


class Blanks:
    def __init__(self, browser: Browser, *, is_jailed: bool) -> None:
        self.browser = browser
        self._is_jailed = is_jailed
        self._spare: tuple[Shape, Blank] | None = None
        self._stocking = anyio.Lock()

    async def take(self, shape: Shape) -> Blank:
        async with self._stocking:
            if self._spare and self._spare[0] == shape and not self._spare[1].page.is_closed():
                (_, blank), self._spare = self._spare, None
                return blank
        return await self._open(shape)

    async def restock(self, shape: Shape, *, for_audit: bool) -> None:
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

    async def _open(self, shape: Shape) -> Blank:
        # Ours has the dead proxy among its flags.
        proxy: ProxySettings = {"server": DEAD_PROXY, "bypass": "<-loopback>"}
        context = await self.browser.new_context(
            viewport={"width": shape.viewport.width, "height": shape.viewport.height},
            is_mobile=shape.mobile,
            has_touch=shape.mobile,
            user_agent=agent.browser_agent(self.browser.version, mobile=shape.mobile),
            locale="en-US",
            timezone_id="UTC",
            reduced_motion="reduce",
            accept_downloads=False,
            proxy=None if self._is_jailed else proxy,
        )
        if not self._is_jailed:
            await context.add_init_script(probe.source("unjailed.js"))
        return await blank_in(context)


async def blank_in(context: BrowserContext) -> Blank:
    page = await context.new_page()
    cdp = await context.new_cdp_session(page)
    frame_id = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    return Blank(context, page, cdp, frame_id)


async def _rehearse(blank: Blank, *, for_audit: bool) -> None:
    """V8 keeps what it compiles for a blank page, and fonts stay loaded, for the page after it."""
    world = await blank.cdp.send("Page.createIsolatedWorld", {"frameId": blank.frame_id})
    audit = [probe.axe_source()] if for_audit else []
    for script in (probe.bundle(), *audit, probe.source("rehearsal.js")):
        await blank.cdp.send(
            "Runtime.evaluate",
            {"expression": script, "contextId": world["executionContextId"], "awaitPromise": True},
        )
