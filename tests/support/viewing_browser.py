"""One Chromium in which all the tests of a process open their reports."""

import asyncio
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from evident.sandbox.find_browser import find_browser

_FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-gpu"]


class ViewingBrowser:
    """Playwright marks its event loop as running between calls, and then no async test can run.

    So the mark is set only while a test has a page.
    """

    def __init__(self):
        self._playwright = sync_playwright().start()
        self._loop = asyncio.get_running_loop()
        with self._using_playwright():
            self._browser = self._playwright.chromium.launch(
                executable_path=find_browser(), args=_FLAGS
            )

    @contextmanager
    def open_page(self):
        with self._using_playwright():
            yield self._browser.new_page()
            for context in self._browser.contexts:
                context.close()

    def close(self):
        with self._using_playwright():
            self._browser.close()
            self._playwright.stop()

    @contextmanager
    def _using_playwright(self):
        asyncio._set_running_loop(self._loop)
        try:
            yield
        finally:
            asyncio._set_running_loop(None)
