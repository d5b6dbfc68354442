"""Records one document's uncaught exceptions and failed requests, and what Evident refused it."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from evident.actors.browser import probe
from evident.actors.browser.devtools.interface import Event
from evident.evidence.capture.page_errors import PageError, PageErrorKind, find_cause
from evident.evidence.capture.urls import Url
from evident.evidence.text.normalize import clip, tidy
from evident.evidence.text.secrets import redacted
from evident.sandbox.page_policy import DATA_KINDS, PageRequest
from evident.sandbox.same_site import is_same_site
from evident.sandbox.urls import without_secrets

_MOST_ERRORS = 50  # of each kind
_LONGEST = 300
_MOST_READ = 4000  # characters of an exception with its stack
_BLOCKED = "The page's own content-security policy blocks a script"
_STACK_FRAME = re.compile(
    r"^\s+at .{0,200}?(https?://\S{1,2000}):(\d{1,9}):(\d{1,9})\)?$", re.MULTILINE
)


class ErrorLog:
    def __init__(self, page: Url | None) -> None:
        self.refused: set[str] = set()  # The addresses that Evident did not load.
        self._page = page
        self._refused_scripts: set[str] = set()
        self._exceptions: dict[tuple[str, str], None] = {}
        self._failures: dict[str, PageError] = {}

    def note_refusal(self, request: PageRequest) -> None:
        addresses = {url.document for url in (request.url, *request.redirected_from)}
        self.refused |= addresses
        if request.kind == "script":
            self._refused_scripts |= addresses

    def note_failure(self, request: PageRequest, outcome: str) -> None:
        """Notes a request that failed, if it is the site's own."""
        is_own = self._page and is_same_site(request.url, self._page)
        if is_own and not request.invisible_kind and len(self._failures) < _MOST_ERRORS:
            kind = "data" if request.kind in DATA_KINDS else request.kind
            address = clip(without_secrets(request.url.document), _LONGEST)
            self._failures[request.url.document] = PageError(
                "request", f"The {kind} request {outcome}", address
            )

    def has_failed(self, request: PageRequest) -> bool:
        return request.url.document in self._failures

    def note_exception(self, message: str, place: str) -> None:
        if len(self._exceptions) < _MOST_ERRORS:
            self._exceptions[message, place] = None

    def list_errors(
        self, shown: probe.ShownErrors, *, lacks_content: bool
    ) -> tuple[PageError, ...]:
        """Returns the errors, without those that Evident's own refusals caused."""

        def attribute(kind: PageErrorKind, message: str, place: str = "") -> Iterator[PageError]:
            cause = find_cause(
                message,
                self._refused_scripts,
                has_refusals=bool(self.refused),
                lacks_content=lacks_content,
            )
            if message and cause != "evident":
                yield PageError(kind, tidy(redacted(message), _LONGEST), place, cause == "either")

        return (
            *attribute("overlay", shown.overlay),
            *(error for thrown in self._exceptions for error in attribute("exception", *thrown)),
            *self._failures.values(),
            *(
                PageError("request", _BLOCKED, clip(without_secrets(address), _LONGEST))
                for address in shown.blocked_scripts
            ),
            *(error for logged in shown.console for error in attribute("console", logged)),
        )


class ThrownException(NamedTuple):
    message: str
    script: str  # The address of the script that threw.
    place: str  # The address with a line and a column, if the script has one on the web.


def read_exception(details: Event) -> ThrownException:
    """Reads the browser's description of an uncaught exception.

    The error's own stack is preferred, since an error in a timer that we ran early is reported
    from our script.
    """
    described = _describe_thrown(details)
    top, *_ = details.get("stackTrace", {}).get("callFrames") or [details]
    url, line, column = _clean(top.get("url", "")), top["lineNumber"] + 1, top["columnNumber"] + 1
    if frame := _STACK_FRAME.search(described):
        url, line, column = frame[1], int(frame[2]), int(frame[3])
    place = f"{clip(without_secrets(url), _LONGEST)}:{line}:{column}"
    message = described.partition("\n    at")[0].strip(": ")
    return ThrownException(message, url, place if url.startswith("http") else "")


def _describe_thrown(details: Event) -> str:
    """Returns an error's name, message and stack, or any other value as a script would show it."""
    if not (thrown := details.get("exception")):
        return _clean(details["text"])
    if thrown["type"] == "string":
        return _clean(thrown["value"])
    if "description" not in thrown:
        return json.dumps(thrown["value"]) if "value" in thrown else str(thrown["type"])
    described = thrown["description"]
    properties = thrown.get("preview", {}).get("properties", ())
    if name := next((each.get("value") for each in properties if each["name"] == "name"), None):
        described = f"{name}: {described.partition(': ')[2] or described}"
    return _clean(described)


def _clean(text: str) -> str:
    """A page's strings may be huge, or hold lone surrogates."""
    return text[:_MOST_READ].encode(errors="replace").decode()
