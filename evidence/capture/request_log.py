"""The log of a run's requests. The list has a limit, but the counts include every request."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from evident.evidence.audience import ClientSees, Public

MAX_EVENTS = 640
MAX_URL = 2048
RequestState = Literal["fetched", "cached", "refused", "failed", "interrupted"]
FOLDER_NOT_NAMED = "folder_not_named"  # A file target may not read what was asked for.
NOT_LOADED = "It was not loaded."
_ORDINARY = ("fetched", "cached")


class LoggedRequest(Struct, frozen=True):
    url: Public[str]
    outcome: RequestState
    reason: Annotated[str, ClientSees(NOT_LOADED)] = ""
    kind: Public[str] = ""
    status: Public[int | None] = None
    mime: Public[str] = ""
    size: Public[int] = 0
    peer: Public[str] = ""
    sha256: Public[str] = ""
    times: Public[int] = 1
    code: Public[str] = ""  # of the problem, if the transport refused the request or it failed


class Contact(NamedTuple):
    """How many requests of one kind were sent to one origin."""

    origin: str
    kind: str
    times: int


class Traffic(Struct, frozen=True):
    """The stored form of a request log."""

    requests: tuple[LoggedRequest, ...] = ()
    counts: Public[dict[RequestState, int]] = {}
    contacts: Public[tuple[Contact, ...]] = ()

    @property
    def omitted(self) -> int:
        return sum(self.counts.values()) - sum(request.times for request in self.requests)


class RequestLog:
    def __init__(self) -> None:
        self._events: dict[tuple[str, RequestState, str], LoggedRequest] = {}
        self._counts: Counter[RequestState] = Counter()
        self._contacts: Counter[tuple[str, str]] = Counter()

    @property
    def traffic(self) -> Traffic:
        contacts = tuple(Contact(*key, times) for key, times in self._contacts.items())
        return Traffic(tuple(self._events.values()), dict(self._counts), contacts)

    def record(self, request: LoggedRequest) -> None:
        self._counts[request.outcome] += request.times
        if request.outcome not in ("refused", "cached"):
            self._contacts["/".join(request.url.split("/", 3)[:3]), request.kind] += request.times
        self._add_to_list(replace(request, url=request.url[:MAX_URL]))

    @classmethod
    def merge(cls, parts: Iterable[Traffic]) -> Traffic:
        """Combines several stored logs into one."""
        log = cls()
        for part in parts:
            log._counts.update(part.counts)
            log._contacts.update({(c.origin, c.kind): c.times for c in part.contacts})
            for request in part.requests:
                log._add_to_list(request)
        return log.traffic

    def _add_to_list(self, request: LoggedRequest) -> None:
        key = (request.url, request.outcome, request.kind)
        if earlier := self._events.get(key):
            self._events[key] = replace(earlier, times=earlier.times + request.times)
        elif len(self._events) < MAX_EVENTS or self._make_room(request):
            self._events[key] = request

    def _make_room(self, request: LoggedRequest) -> bool:
        """Drops a successful request, if that makes room for a refusal or a failure."""
        if request.outcome in _ORDINARY:
            return False
        spare = next((key for key in reversed(self._events) if key[1] in _ORDINARY), None)
        if spare is None:
            return False
        del self._events[spare]
        return True
