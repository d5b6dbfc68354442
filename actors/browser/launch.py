"""Starts or connects to the browser that the operator chose. There is never a fallback."""

import hashlib
import logging
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import anyio
from playwright.async_api import Browser, BrowserType, Error

from evident.actors.browser import probe
from evident.actors.browser.contexts import EmptyPages
from evident.actors.browser.messages import BrowserChoice
from evident.actors.browser.tab import browser_died_error
from evident.evidence.capture.isolation import Isolation
from evident.evidence.capture.urls import parse
from evident.evidence.errors import Unavailable
from evident.sandbox.jail import build_jail, explain_launch_failure

_START_MS = 30_000
_ANSWER_SECONDS = 5
_KILLED = ("signal=SIGKILL", "exitCode=137")  # A script that wraps the browser gives the second.
_IN_EVERY_BROWSER = ("fresh_context", "request_interception", "page_policy")


@dataclass
class LaunchedBrowser:
    """A running browser, and the isolation that applies to it."""

    browser: Browser
    isolation: Isolation
    profile: Path | None = None
    _fonts: str = ""

    @cached_property
    def empty_pages(self) -> EmptyPages:
        return EmptyPages(self.browser, is_jailed=self.profile is not None)

    async def ping(self) -> None:
        """Sends a command, because a browser that has just died seems connected until then."""
        with (
            suppress(Error),
            anyio.move_on_after(_ANSWER_SECONDS),
            self.empty_pages.while_connected(),
        ):
            await (await self.browser.new_browser_cdp_session()).detach()

    async def fonts(self) -> str:
        """Returns a fingerprint of the fonts that this browser has."""
        if not self._fonts:
            try:
                async with await self.browser.new_page() as empty:
                    widths = await empty.evaluate(
                        probe.read_script("standalone/font_fingerprint.js")
                    )
            except Error:
                raise browser_died_error() from None
            self._fonts = hashlib.sha256(widths.encode()).hexdigest()[:16]
        return self._fonts

    async def close(self) -> None:
        """Closes our own browser, or disconnects from someone else's."""
        await self.browser.close()
        if self.profile:
            shutil.rmtree(self.profile, ignore_errors=True)


async def launch(chromium: BrowserType, choice: BrowserChoice, scratch: Path) -> LaunchedBrowser:
    if choice.kind == "jailed":
        return await _launch_jailed(chromium, choice, scratch)
    connect = chromium.connect if choice.kind == "server" else chromium.connect_over_cdp
    setting = "browser_server_url" if choice.kind == "server" else "hosted_browser_url"
    try:
        browser = await connect(choice.location, timeout=_START_MS)
    except Error:
        # Playwright's message repeats the endpoint, which may hold a key.
        raise Unavailable(
            "browser_unreachable",
            f"The browser at {setting} did not answer; start it (with the same Playwright "
            "version, if it is a server), or unset the setting.",
        ) from None
    note = "Evident did not start this browser, so its operator controls its sandbox and network."
    layers = (*_IN_EVERY_BROWSER, "dead_proxy")
    server = parse(choice.location).origin
    return LaunchedBrowser(browser, Isolation(choice.kind, browser.version, layers, note, server))


async def _launch_jailed(
    chromium: BrowserType, choice: BrowserChoice, scratch: Path
) -> LaunchedBrowser:
    profile = Path(tempfile.mkdtemp(prefix="profile-", dir=scratch))
    jail = build_jail(Path(choice.location), profile, namespace=choice.namespace)
    try:
        browser = await chromium.launch(
            executable_path=jail.command[0],
            args=jail.command[1:],
            ignore_default_args=True,
            chromium_sandbox=True,
            # Our own flags make it headless. With headless=True, Playwright would replace the
            # default fonts, and the first tall screenshot would restore them and shift the layout.
            headless=False,
            env={**jail.environment},
            timeout=_START_MS,
        )
    except Error as error:
        shutil.rmtree(profile, ignore_errors=True)
        logging.getLogger(__name__).error("%s", error.message)
        if any(sign in error.message for sign in _KILLED):
            raise browser_died_error() from None
        raise explain_launch_failure(Path(choice.location), error.message) from None
    browser.once("disconnected", lambda _: shutil.rmtree(profile, ignore_errors=True))
    layers = (*jail.layers, *_IN_EVERY_BROWSER)
    if jail.has_namespace:
        return LaunchedBrowser(browser, Isolation("namespace", browser.version, layers), profile)
    note = "No network namespace was used, so flags alone keep the browser off the network."
    return LaunchedBrowser(browser, Isolation("flags", browser.version, layers, note), profile)
