"""What a tab is still waiting for, and how long each kind of thing is worth waiting."""

import anyio

from evident.actors.browser.interceptor import Event

# Seconds in which nothing arrives. A document is bounded by the transport instead.
_PATIENCE = {"Script": 8.0, "Stylesheet": 8.0, "XHR": 4.0, "Fetch": 4.0}
_DECORATION = 2.5
_ANNOUNCED = "announced navigation"


class Loading:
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

    def announced(self, event: Event) -> None:
        """The page says at once that it is leaving, while its request is still on the way."""
        if event["frameId"] == self._frame_id and event["disposition"] == "currentTab":
            self._waiting[_ANNOUNCED] = 1.0

    def stayed(self) -> None:
        self._waiting.pop(_ANNOUNCED, None)
        self._progress.set()

    def started(self, event: Event) -> None:
        id, url = event["requestId"], event["request"]["url"]
        if event.get("frameId") != self._frame_id or not url.startswith("http"):
            return
        self.requests += 1
        if event.get("type") == "Document":
            self._document = id
            self.stayed()
        elif id not in self._answered:  # our answer can overtake the page's word that it asked
            self.urls[id] = url
            self._waiting[id] = _PATIENCE.get(event.get("type", ""), _DECORATION)

    def ended(self, id: str) -> None:
        self._answered.add(id)
        self._waiting.pop(id, None)
        self._progress.set()

    def failed(self, id: str) -> None:
        if id == self._document:
            self._document = None
        self.ended(id)

    def give_up(self) -> None:
        self._waiting.clear()

    def reset(self) -> None:
        """A new document has arrived, or none ever will."""
        self._document = None
        self.urls, self._waiting, self._answered = {}, {}, set()
        self._progress.set()

    async def navigated(self) -> None:
        while self.is_navigating:
            await self._next_progress()

    async def drained(self) -> bool:
        """False if what is left has stalled."""
        while self._waiting and not self.is_navigating:
            with anyio.move_on_after(max(self._waiting.values())) as patience:
                await self._next_progress()
            if patience.cancelled_caught:
                return False
        return True

    async def _next_progress(self) -> None:
        self._progress = anyio.Event()
        await self._progress.wait()
