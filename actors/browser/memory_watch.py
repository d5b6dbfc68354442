"""Kills a page that uses too much memory, before it affects other runs."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress

import anyio
import psutil

from evident.actors.browser.devtools.interface import BrowserPage, CommandFailed
from evident.evidence.capture import html_limits
from evident.evidence.errors import Refusal

MAX_PROCESS_BYTES = 1536 * 1024 * 1024
POLL_SECONDS = 0.25
_RELIST_SECONDS = 1  # Finding the browser's processes means reading those of the whole machine.


class MemoryWatch:
    """Measures the memory of the processes that the worker has started.

    V8's own limit leaves out the DOM, layout, buffers and images. No two runs share a tab's
    process, so killing one harms no other run.
    """

    def __init__(self) -> None:
        self.kills = 0
        self._processes: list[psutil.Process] = []
        self._listed_at = -math.inf

    async def watch(self, is_browsing: Callable[[], bool]) -> None:
        while True:
            await anyio.sleep(POLL_SECONDS)
            if not is_browsing():
                continue
            for process in await anyio.to_thread.run_sync(self._list_oversized):
                logging.getLogger(__name__).warning("Killing %d for its memory", process.pid)
                self.kills += 1
                with suppress(psutil.Error):
                    process.kill()

    def _list_oversized(self) -> list[psutil.Process]:
        if time.monotonic() > self._listed_at + _RELIST_SECONDS:
            self._listed_at = time.monotonic()
            with suppress(psutil.Error):
                self._processes = psutil.Process().children(recursive=True)
        found = []
        for process in self._processes:
            with suppress(psutil.Error):
                if process.memory_info().rss > MAX_PROCESS_BYTES and process.is_running():
                    found.append(process)
        return found


def too_much_memory_error() -> Refusal:
    return html_limits.too_large_error(f"took more than {MAX_PROCESS_BYTES >> 20:,} MiB of memory")


async def has_too_many_nodes(page: BrowserPage) -> bool:
    """Counts the page's DOM nodes, with one of the few commands that interrupt a running script."""
    with suppress(CommandFailed):
        metrics = (await page.send("Performance.getMetrics"))["metrics"]
        return any(m["name"] == "Nodes" and m["value"] > html_limits.MAX_NODES for m in metrics)
    return False
