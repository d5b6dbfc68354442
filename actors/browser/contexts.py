"""Opens empty pages, each in a new browser context, and keeps a spare one while idle."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import NamedTuple

import anyio

from evident.actors.browser import probe
from evident.actors.browser.devtools.interface import (
    Browser,
    BrowserContext,
    BrowserPage,
    CommandFailed,
)
from evident.actors.browser.emulation import ContextShape, emulate_visitor
from evident.actors.runtime.gather import both

_WARM_UP_SECONDS = 10
_CLOSE_SECONDS = 5


class EmptyPage(NamedTuple):
    context: BrowserContext
    page: BrowserPage
    frame_id: str


class EmptyPages:
    """Supplies the empty pages of one browser."""

    def __init__(self, browser: Browser, *, keeps_spare: bool) -> None:
        self.browser = browser
        self._keeps_spare = keeps_spare
        self._spare: tuple[ContextShape, EmptyPage] | None = None
        self._spare_lock = anyio.Lock()

    async def take(self, shape: ContextShape) -> EmptyPage:
        """Returns the spare page if it has this shape, and otherwise opens one."""
        async with self._spare_lock:
            if self._spare and self._spare[0] == shape:
                (_, empty), self._spare = self._spare, None
                # The spare page's process may have died since it was opened.
                with suppress(CommandFailed):
                    async with _closed_on_failure(empty.context):
                        await empty.page.send("Page.getFrameTree")
                        return empty
        return await self._open(shape)

    async def open_in(self, context: BrowserContext, shape: ContextShape) -> EmptyPage:
        page = await context.open_page()
        _, tree = await both(
            partial(emulate_visitor, page, shape, self.browser.version),
            partial(page.send, "Page.getFrameTree"),
        )
        return EmptyPage(context, page, tree["frameTree"]["frame"]["id"])

    async def prepare_spare(self, shape: ContextShape, *, for_audit: bool) -> None:
        """Opens a spare page like the last run's, since the next run is likely to need the same."""
        with suppress(CommandFailed), anyio.move_on_after(_WARM_UP_SECONDS):
            async with self._spare_lock:
                if not self._keeps_spare or (self._spare and self._spare[0] == shape):
                    return
                if outdated := self._spare:
                    self._spare = None
                    await outdated[1].context.close()
                self._spare = shape, (empty := await self._open(shape))
            await _warm_up(empty, for_audit=for_audit)

    async def _open(self, shape: ContextShape) -> EmptyPage:
        context = await self.browser.open_context()
        async with _closed_on_failure(context):
            return await self.open_in(context, shape)


@asynccontextmanager
async def open_own_page(browser: Browser) -> AsyncIterator[BrowserPage]:
    """Opens a blank page for Evident's own use, and closes it at the end."""
    context = await browser.open_context()
    try:
        yield await context.open_page()
    finally:
        await _close(context)


@asynccontextmanager
async def _closed_on_failure(context: BrowserContext) -> AsyncIterator[None]:
    try:
        yield
    except BaseException:
        await _close(context)
        raise


async def _close(context: BrowserContext) -> None:
    with anyio.move_on_after(_CLOSE_SECONDS, shield=True), suppress(CommandFailed):
        await context.close()


async def _warm_up(empty: EmptyPage, *, for_audit: bool) -> None:
    """Runs the probes once. V8 keeps the compiled code and the fonts for the next page."""
    world = await empty.page.send("Page.createIsolatedWorld", {"frameId": empty.frame_id})
    audit = [probe.axe_source()] if for_audit else []
    for script in (probe.bundle_probes(), *audit, probe.read_script("standalone/warm_up.js")):
        await empty.page.send(
            "Runtime.evaluate",
            {"expression": script, "contextId": world["executionContextId"], "awaitPromise": True},
        )
