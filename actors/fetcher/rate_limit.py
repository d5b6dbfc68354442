"""Limits how fast a host is crawled, and stops the crawl when the host objects."""

import anyio

from evident.actors.retry_after import parse_retry_after
from evident.evidence.errors import Blocked
from evident.sandbox.response import Response

PUBLIC_GAP = 0.1  # Seconds between requests.
LONGEST_WAIT = 5.0  # The crawl stops if the host asks for a longer pause.
REFUSALS = (401, 403, 429, 503)
_MOST_REFUSALS = 3


class RateLimit:
    def __init__(self, *, local: bool) -> None:
        self.slots = anyio.Semaphore(4 if local else 2)
        self._gap = 0.0 if local else PUBLIC_GAP
        self._next = 0.0
        self._refusals = 0
        self._stopped: str | None = None

    def stop(self, reason: str) -> None:
        self._stopped = reason

    def slow_to(self, gap: float) -> None:
        if gap > LONGEST_WAIT:
            self.stop(f"robots.txt asks for {gap:g} s between requests")
        self._gap = max(self._gap, gap)

    async def wait_until_allowed(self) -> None:
        """Waits for the next request's turn, or raises `Blocked` if the crawl has stopped."""
        while not self._stopped and anyio.current_time() < self._next:
            await anyio.sleep_until(self._next)
        if self._stopped:
            raise Blocked("scout_blocked", f"The crawl stopped: {self._stopped}.")
        self._next = anyio.current_time() + self._gap

    def should_retry(self, response: Response) -> bool:
        """Records the response. Returns True if the host asked for a short pause and a retry."""
        if response.status not in REFUSALS:
            self._refusals = 0
            return False
        self._refusals += 1
        wait = parse_retry_after(response.header("retry-after"))
        if wait is not None and wait > LONGEST_WAIT:
            self.stop(f"the site asked for a pause of {wait:.0f} s")
        elif self._refusals >= _MOST_REFUSALS or (response.status == 429 and wait is None):
            self.stop(f"the site answered HTTP {response.status}")
        elif wait is not None:
            self._next = max(self._next, anyio.current_time() + wait)
            return True
        return False
