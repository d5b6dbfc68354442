"""Starts Chromium in its jail, and drives it through its pipe.

Playwright could do this too, but its driver is a Node.js process that relays every message and
tracks every page a second time. That costs memory, and time on each page.
"""

import logging
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Self

import anyio
import psutil
from anyio.abc import Process, TaskGroup, UNIXSocketStream

from evident.actors.browser.devtools.interface import CommandFailed, TargetClosed
from evident.actors.browser.devtools.pipe import DevToolsPipe, PipeSession
from evident.sandbox.jail import Jail

_START_SECONDS = 30
_EXIT_SECONDS = 3
_CONTEXT_SECONDS = 20
_LOGGED_BYTES = 64 * 1024
# Chromium reads its commands from descriptor 3 and writes to 4. Both are the socket on its stdin.
_WITH_PIPE = ("/bin/sh", "-c", 'exec "$@" 3<&0 4<&0 </dev/null', "sh")
_KILLED = (-signal.SIGKILL, 128 + signal.SIGKILL)  # A script that wraps it gives the second.
# These are Chrome's default fonts, which the headless shell does not have.
_GENERIC_FAMILIES = ("standard", "serif", "sansSerif", "fixed", "cursive", "fantasy")
_FONTS = (
    ("Times", "Times", "Helvetica", "Courier", "Apple Chancery", "Papyrus")
    if sys.platform == "darwin"
    else ("Times New Roman", "Times New Roman", "Arial", "Monospace", "Comic Sans MS", "Impact")
)


class StartFailed(Exception):
    """The browser did not start. The message is its log."""


class JailedContext:
    def __init__(self, pipe: DevToolsPipe, id: str) -> None:
        self._pipe, self._id = pipe, id

    async def open_page(self) -> PipeSession:
        blank = {"url": "about:blank", "browserContextId": self._id}
        created = await self._pipe.browser.send("Target.createTarget", blank)
        page = await self._pipe.attach(created["targetId"])
        families = dict(zip(_GENERIC_FAMILIES, _FONTS, strict=True))
        await page.send("Page.setFontFamilies", {"fontFamilies": families})
        return page

    async def close(self) -> None:
        await self._pipe.browser.send(
            "Target.disposeBrowserContext", {"browserContextId": self._id}
        )


class JailedBrowser:
    def __init__(self, process: Process, pipe: DevToolsPipe, profile: Path) -> None:
        self.version = ""
        self._process, self._pipe, self._profile = process, pipe, profile
        self._log = b""
        self._pipe_scope = anyio.CancelScope()
        self._exited = anyio.Event()

    @classmethod
    async def start(cls, jail: Jail, profile: Path, tasks: TaskGroup) -> Self:
        """Starts the browser, which deletes `profile` when it has exited."""
        ours, theirs = socket.socketpair()
        with theirs:
            process = await anyio.open_process(
                [*_WITH_PIPE, *jail.command],
                stdin=theirs.fileno(),
                stderr=subprocess.STDOUT,
                env=jail.environment,
            )
        browser = cls(process, DevToolsPipe(await UNIXSocketStream.from_socket(ours)), profile)
        tasks.start_soon(browser._run)
        with suppress(CommandFailed), anyio.move_on_after(_START_SECONDS):
            product = (await browser._pipe.browser.send("Browser.getVersion"))["product"]
            browser.version = product.rpartition("/")[2]
            return browser
        has_died = not browser.is_connected
        await browser.close()
        log = browser._log.decode(errors="replace")
        logging.getLogger(__name__).error("The browser did not start: %s", log)
        is_killed = has_died and process.returncode in _KILLED
        raise TargetClosed("The browser was killed") if is_killed else StartFailed(log)

    @property
    def is_connected(self) -> bool:
        return not self._pipe.browser.has_ended

    async def open_context(self) -> JailedContext:
        send = self._pipe.browser.send
        # A context whose id never arrived could not be closed.
        with anyio.move_on_after(_CONTEXT_SECONDS, shield=True):
            id = (await send("Target.createBrowserContext"))["browserContextId"]
            await send("Browser.setDownloadBehavior", {"behavior": "deny", "browserContextId": id})
            return JailedContext(self._pipe, id)
        raise CommandFailed("The browser opened no context")

    async def ping(self) -> None:
        await self._pipe.browser.send("Browser.getVersion")

    async def close(self) -> None:
        self._pipe_scope.cancel()  # Chromium exits when its pipe closes.
        await self._exited.wait()

    async def _run(self) -> None:
        """Runs until the browser dies or `close` is called, even if the worker is stopping."""
        try:
            async with anyio.create_task_group() as tasks:
                tasks.cancel_scope.shield = True
                tasks.start_soon(self._keep_log)
                with self._pipe_scope:
                    await self._pipe.run()
                await self._await_exit()
                # The log ends with the last of its processes, and one may have been left behind.
                tasks.cancel_scope.deadline = anyio.current_time() + _EXIT_SECONDS
            await self._process.aclose()
        finally:
            shutil.rmtree(self._profile, ignore_errors=True)
            self._exited.set()

    async def _keep_log(self) -> None:
        """Keeps the start of the log. The rest is read too, or the browser would wait for that."""
        assert self._process.stdout
        async for chunk in self._process.stdout:
            self._log += chunk[: _LOGGED_BYTES - len(self._log)]

    async def _await_exit(self) -> None:
        with anyio.move_on_after(_EXIT_SECONDS):
            await self._process.wait()
            return
        with suppress(psutil.Error):
            root = psutil.Process(self._process.pid)
            for process in (*root.children(recursive=True), root):
                with suppress(psutil.Error):
                    process.kill()
