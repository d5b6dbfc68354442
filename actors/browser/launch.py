"""Starts or connects to the browser that the operator chose. There is never a fallback."""

import hashlib
import tempfile
from contextlib import suppress
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from evident.actors.browser import probe
from evident.actors.browser.contexts import EmptyPages, open_own_page
from evident.actors.browser.devtools.interface import Browser, CommandFailed, TargetClosed
from evident.actors.browser.devtools.jailed import JailedBrowser, StartFailed
from evident.actors.browser.messages import BrowserChoice
from evident.actors.browser.tab import browser_died_error
from evident.evidence.capture.isolation import Isolation
from evident.evidence.capture.urls import parse
from evident.evidence.errors import Unavailable
from evident.sandbox.jail import build_jail, explain_launch_failure

_ANSWER_SECONDS = 5
_IN_EVERY_BROWSER = ("fresh_context", "request_interception", "page_policy")


class LaunchedBrowser:
    """A running browser, and the isolation that applies to it."""

    def __init__(self, browser: Browser, isolation: Isolation) -> None:
        self.browser, self.isolation = browser, isolation
        self.empty_pages = EmptyPages(browser, keeps_spare=isinstance(browser, JailedBrowser))
        self._fonts = ""

    async def ping(self) -> None:
        with suppress(CommandFailed), anyio.move_on_after(_ANSWER_SECONDS):
            await self.browser.ping()

    async def fonts(self) -> str:
        """Returns a fingerprint of the fonts that this browser has."""
        if not self._fonts:
            script = probe.read_script("standalone/font_fingerprint.js")
            try:
                async with open_own_page(self.browser) as page:
                    widths = await page.send("Runtime.evaluate", {"expression": script})
            except CommandFailed:
                raise browser_died_error() from None
            self._fonts = hashlib.sha256(widths["result"]["value"].encode()).hexdigest()[:16]
        return self._fonts


async def launch(choice: BrowserChoice, scratch: Path, tasks: TaskGroup) -> LaunchedBrowser:
    if choice.kind == "jailed":
        return await _launch_jailed(choice, scratch, tasks)
    # Playwright is slow to import, and only a remote browser needs it.
    from evident.actors.browser.devtools.remote import RemoteBrowser

    is_server = choice.kind == "server"
    try:
        browser = await RemoteBrowser.connect(choice.location, is_playwright_server=is_server)
    except TargetClosed:
        setting = "browser_server_url" if is_server else "hosted_browser_url"
        raise Unavailable(
            "browser_unreachable",
            f"The browser at {setting} did not answer; start it (with the same Playwright "
            "version, if it is a server), or unset the setting.",
        ) from None
    note = "Evident did not start this browser, so its operator controls its sandbox and network."
    layers = (*_IN_EVERY_BROWSER, "dead_proxy")
    server = parse(choice.location).origin
    return LaunchedBrowser(browser, Isolation(choice.kind, browser.version, layers, note, server))


async def _launch_jailed(choice: BrowserChoice, scratch: Path, tasks: TaskGroup) -> LaunchedBrowser:
    profile = Path(tempfile.mkdtemp(prefix="profile-", dir=scratch))
    jail = build_jail(Path(choice.location), profile, namespace=choice.namespace)
    try:
        browser = await JailedBrowser.start(jail, profile, tasks)
    except TargetClosed:
        raise browser_died_error() from None
    except StartFailed as failure:
        raise explain_launch_failure(Path(choice.location), str(failure)) from None
    layers = (*jail.layers, *_IN_EVERY_BROWSER)
    if jail.has_namespace:
        return LaunchedBrowser(browser, Isolation("namespace", browser.version, layers))
    note = "No network namespace was used, so flags alone keep the browser off the network."
    return LaunchedBrowser(browser, Isolation("flags", browser.version, layers, note))
