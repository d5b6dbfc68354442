"""Opens empty pages, each in a new browser context, and keeps a spare one while idle."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import NamedTuple

import anyio
from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Page, ProxySettings

from evident.actors.browser import probe
from evident.evidence.capture.actions import ColorScheme, Viewport
from evident.evidence.run_specs import PageSetup
from evident.sandbox import user_agent
from evident.sandbox.jail import DEAD_PROXY

_WARM_UP_SECONDS = 10
_CLOSE_SECONDS = 5


class ContextShape(NamedTuple):
    """The settings that a browser context is created with, and that cannot change later."""

    viewport: Viewport
    mobile: bool
    color_scheme: ColorScheme
    locale: str

    @classmethod
    def of(cls, setup: PageSetup) -> "ContextShape":
        return cls(setup.viewport or Viewport(), setup.mobile, setup.color_scheme, setup.locale)


class EmptyPage(NamedTuple):
    context: BrowserContext
    page: Page
    cdp: CDPSession
    frame_id: str


class EmptyPages:
    """Supplies the empty pages of one browser."""

    def __init__(self, browser: Browser, *, is_jailed: bool) -> None:
        self.browser = browser
        self._is_jailed = is_jailed
        self._spare: tuple[ContextShape, EmptyPage] | None = None
        self._spare_lock = anyio.Lock()
        self._waiting: set[anyio.CancelScope] = set()
        browser.once("disconnected", self._give_up)

    @contextmanager
    def while_connected(self) -> Iterator[None]:
        """Raises an error if the browser dies, since Playwright then never answers some calls."""
        with anyio.CancelScope() as scope:
            self._waiting.add(scope)
            try:
                yield
            finally:
                self._waiting.remove(scope)
        if scope.cancelled_caught:
            raise Error("The browser has been closed")

    async def take(self, shape: ContextShape) -> EmptyPage:
        """Returns the spare page if it has this shape, and otherwise opens one."""
        async with self._spare_lock:
            if self._spare and self._spare[0] == shape:
                (_, empty), self._spare = self._spare, None
                # The spare page's process may have died since it was opened.
                with suppress(Error):
                    async with _closed_on_failure(empty.context):
                        await empty.cdp.send("Page.getFrameTree")
                        return empty
        return await self._open(shape)

    async def prepare_spare(self, shape: ContextShape, *, for_audit: bool) -> None:
        """Opens a spare page like the last run's, since the next run is likely to need the same."""
        with suppress(Error), anyio.move_on_after(_WARM_UP_SECONDS):
            async with self._spare_lock:
                if not self._is_jailed or (self._spare and self._spare[0] == shape):
                    return
                if outdated := self._spare:
                    self._spare = None
                    await outdated[1].context.close()
                self._spare = shape, (empty := await self._open(shape))
            await _warm_up(empty, for_audit=for_audit)

    def _give_up(self, _: Browser) -> None:
        for scope in self._waiting:
            scope.cancel()

    async def _open(self, shape: ContextShape) -> EmptyPage:
        # A jailed browser already has the dead proxy among its flags.
        proxy: ProxySettings = {"server": DEAD_PROXY, "bypass": "<-loopback>"}
        context = await self.browser.new_context(
            viewport={"width": shape.viewport.width, "height": shape.viewport.height},
            is_mobile=shape.mobile,
            has_touch=shape.mobile,
            user_agent=user_agent.build_browser_agent(self.browser.version, mobile=shape.mobile),
            locale=shape.locale,
            color_scheme=shape.color_scheme,
            timezone_id="UTC",
            reduced_motion="reduce",
            accept_downloads=False,
            proxy=None if self._is_jailed else proxy,
        )
        context.on("page", lambda page: page.once("crash", _close_crashed))
        async with _closed_on_failure(context):
            if not self._is_jailed:
                await context.add_init_script(probe.read_script("standalone/disable_webrtc.js"))
            return await open_empty_page(context)


async def open_empty_page(context: BrowserContext) -> EmptyPage:
    page = await context.new_page()
    cdp = await context.new_cdp_session(page)
    frame_id = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    return EmptyPage(context, page, cdp, frame_id)


async def _close_crashed(page: Page) -> None:
    """Closes a crashed page, so that commands to it fail at once instead of hanging."""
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


async def _warm_up(empty: EmptyPage, *, for_audit: bool) -> None:
    """Runs the probes once. V8 keeps the compiled code and the fonts for the next page."""
    world = await empty.cdp.send("Page.createIsolatedWorld", {"frameId": empty.frame_id})
    audit = [probe.axe_source()] if for_audit else []
    for script in (probe.bundle_probes(), *audit, probe.read_script("standalone/warm_up.js")):
        await empty.cdp.send(
            "Runtime.evaluate",
            {"expression": script, "contextId": world["executionContextId"], "awaitPromise": True},
        )
