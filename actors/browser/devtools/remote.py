"""Connects through Playwright to a browser that Evident did not start."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

import anyio
from playwright import async_api as playwright

from evident.actors.browser import probe
from evident.actors.browser.devtools.interface import (
    CLOSED,
    CRASHED,
    CommandFailed,
    Listener,
    TargetClosed,
    TargetCrashed,
)
from evident.sandbox.jail import DEAD_PROXY

_CONNECT_MS = 30_000
_CLOSE_SECONDS = 3


class _Calls:
    """Ends calls when their page or browser has gone, since Playwright never answers some."""

    def __init__(self) -> None:
        self._failure: type[CommandFailed] | None = None
        self._waiting: set[anyio.CancelScope] = set()

    def fail(self, failure: type[CommandFailed]) -> None:
        self._failure = self._failure or failure
        for scope in self._waiting:
            scope.cancel()

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Also turns Playwright's errors into ours."""
        if not self._failure:
            with anyio.CancelScope() as scope:
                self._waiting.add(scope)
                try:
                    yield
                    return
                except playwright.Error as error:
                    raise (self._failure or _classify(error.message))(error.message) from None
                finally:
                    self._waiting.remove(scope)
        raise (self._failure or TargetClosed)("The command was not answered")


def _classify(message: str) -> type[CommandFailed]:
    if "closed" in message and "navigated" not in message:
        return TargetClosed
    return TargetCrashed if "crashed" in message else CommandFailed


class RemotePage:
    def __init__(self, page: playwright.Page, session: playwright.CDPSession) -> None:
        self._page, self._session, self._calls = page, session, _Calls()
        self.on(CRASHED, lambda _: self._calls.fail(TargetCrashed))
        self.on(CLOSED, lambda _: self._calls.fail(TargetClosed))

    async def send(self, command: str, parameters: dict[str, Any] | None = None, /) -> Any:
        with self._calls.guard():
            return await self._session.send(command, parameters)

    def on(self, event: str, listener: Listener, /) -> None:
        if event == CRASHED:
            self._page.on("crash", lambda _: listener({}))
        elif event == CLOSED:
            self._page.on("close", lambda _: listener({}))
        else:
            self._session.on(event, listener)  # type: ignore[call-overload, unused-ignore]

    async def close(self) -> None:
        with suppress(playwright.Error):
            await self._page.close()


class RemoteContext:
    def __init__(self, context: playwright.BrowserContext, calls: _Calls) -> None:
        self._context, self._calls = context, calls

    async def open_page(self) -> RemotePage:
        with self._calls.guard():
            page = await self._context.new_page()
            return RemotePage(page, await self._context.new_cdp_session(page))

    async def close(self) -> None:
        with self._calls.guard():
            await self._context.close()


class RemoteBrowser:
    def __init__(self, driver: playwright.Playwright, browser: playwright.Browser) -> None:
        self.version = browser.version
        self._driver, self._browser, self._calls = driver, browser, _Calls()
        browser.once("disconnected", lambda _: self._calls.fail(TargetClosed))

    @classmethod
    async def connect(cls, url: str, *, is_playwright_server: bool) -> Self:
        # Without these options, Playwright's driver keeps over 100 MB of old messages.
        os.environ["NODE_OPTIONS"] = "--max-semi-space-size=1 --jitless"
        driver = await playwright.async_playwright().start()
        chromium = driver.chromium
        connect = chromium.connect if is_playwright_server else chromium.connect_over_cdp
        try:
            return cls(driver, await connect(url, timeout=_CONNECT_MS))
        except playwright.Error:
            await driver.stop()
            # Playwright's message repeats the address, which may hold a key.
            raise TargetClosed("The browser did not answer") from None

    @property
    def is_connected(self) -> bool:
        return self._browser.is_connected()

    async def open_context(self) -> RemoteContext:
        """Opens a context that has no network, and for which Playwright emulates nothing."""
        with self._calls.guard():
            context = await self._browser.new_context(
                proxy={"server": DEAD_PROXY, "bypass": "<-loopback>"},
                accept_downloads=False,
                no_viewport=True,
                color_scheme="null",
                reduced_motion="null",
            )
            await context.add_init_script(probe.read_script("standalone/disable_webrtc.js"))
            return RemoteContext(context, self._calls)

    async def ping(self) -> None:
        with self._calls.guard():
            await (await self._browser.new_browser_cdp_session()).detach()

    async def close(self) -> None:
        for close in (self._browser.close, self._driver.stop):
            with suppress(playwright.Error), anyio.move_on_after(_CLOSE_SECONDS):
                await close()
