"""Tracks the requests that a tab is waiting for, with a timeout for each kind."""

import anyio

from evident.actors.browser.devtools.interface import Event

# The seconds to wait while nothing arrives. Only the transport limits the time for the page.
_TIMEOUTS = {"Script": 8.0, "Stylesheet": 8.0, "Document": 8.0, "XHR": 4.0, "Fetch": 4.0}
_DEFAULT_TIMEOUT = 2.5
_ANNOUNCED = "announced navigation"


class PendingLoads:
    """The unfinished requests of a tab's page and its frames."""

    def __init__(self, frame_id: str) -> None:
        self.urls: dict[str, str] = {}
        self.requests = 0
        self._frame_id = frame_id
        self._document: str | None = None
        self._waiting: dict[str, float] = {}
        self._answered: set[str] = set()
        self._progress = anyio.Event()

    @property
    def is_navigating(self) -> bool:
        return self._document is not None

    @property
    def is_busy(self) -> bool:
        return self.is_navigating or bool(self._waiting)

    def note_announced(self, event: Event) -> None:
        """Notes a navigation that the page has announced but whose request has not started yet."""
        if event["frameId"] == self._frame_id and event["disposition"] == "currentTab":
            self._waiting[_ANNOUNCED] = 1.0

    def clear_announcement(self) -> None:
        self._waiting.pop(_ANNOUNCED, None)
        self._progress.set()

    def note_started(self, event: Event) -> None:
        id, url = event["requestId"], event["request"]["url"]
        if not url.startswith("http"):
            return
        self.requests += 1
        if event.get("type") == "Document" and event.get("frameId") == self._frame_id:
            self._document = id
            self.clear_announcement()
        elif id not in self._answered:  # Our answer can come before the request's own event.
            self.urls[id] = url
            self._waiting[id] = _TIMEOUTS.get(event.get("type", ""), _DEFAULT_TIMEOUT)

    def note_ended(self, id: str) -> None:
        self._answered.add(id)
        self._waiting.pop(id, None)
        self._progress.set()

    def note_failed(self, id: str) -> None:
        if id == self._document:
            self._document = None
        self.note_ended(id)

    def give_up(self) -> None:
        self._waiting.clear()

    def reset(self) -> None:
        """Forgets all requests, because a new document has arrived or the tab has failed."""
        self._document = None
        self.urls, self._waiting, self._answered = {}, {}, set()
        self._progress.set()

    async def wait_for_document(self) -> None:
        while self.is_navigating:
            await self._next_progress()

    async def wait_until_drained(self) -> bool:
        """Waits for the pending requests. Returns False if the remaining ones have stalled."""
        while self._waiting and not self.is_navigating:
            with anyio.move_on_after(max(self._waiting.values())) as timeout:
                await self._next_progress()
            if timeout.cancelled_caught:
                return False
        return True

    async def _next_progress(self) -> None:
        self._progress = anyio.Event()
        await self._progress.wait()
