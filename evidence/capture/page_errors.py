"""What went wrong in a page as it ran, and whether the site or Evident is the cause."""

import re
from collections.abc import Collection
from typing import Literal

from msgspec import Struct

from evident.evidence.audience import Diagnostic, Public

PageErrorKind = Literal["overlay", "exception", "request", "console"]
ErrorCause = Literal["site", "evident", "either"]

_NEVER_ALLOWED = re.compile(
    r"\b(?:WebSocket|EventSource|Service ?Worker|RTCPeerConnection|WebGL|NotAllowedError)\b"
    r"|'(?:Shared)?Worker'|no supported source|play\(\) request"
    r"|^\[(?:vite|HMR|webpack-dev-server)\].{0,40}(?:connect|socket)",
    re.IGNORECASE,
)
_FAILED_REQUEST = re.compile(
    r"failed to (?:fetch|load|execute 'send')|(?:could not|unable to) load|network ?error"
    r"|network request failed|loading (?:CSS )?chunk|AbortError"
    r"|^(?:\[object )?(?:Progress)?Event\b",
    re.IGNORECASE,
)
_MISSING_VALUE = re.compile(r"is not (?:defined|a function|a constructor|iterable)|undefined")
# These are the forms in which a message names the library that it lacks.
_MISSING_NAME = re.compile(
    r"([\w$]{1,60}) is not (?:defined|a function|a constructor|loaded)|\(reading '([\w$]{4,60})'\)"
    r"|requires? ([\w$]{1,60})|([\w$]{1,60})\.[\w$]{1,60} is not a"
)
# The globals whose names are not in the addresses of their scripts.
_ADDRESS_OF_GLOBAL = {
    "$": "jquery", "_": "lodash|underscore", "L": "leaflet", "d3": "d3", "YT": "youtube",
    "FB": "facebook", "fbq": "facebook", "ga": "google", "dataLayer": "google", "_gaq": "google",
    "gtag": "google", "_paq": "matomo|piwik", "hj": "hotjar", "_hsq": "hs-|hubspot",
    "hbspt": "hsforms", "zE": "zdassets", "twq": "twitter", "twttr": "twitter", "ttq": "tiktok",
    "lintrk": "licdn", "ym": "yandex", "grecaptcha": "recaptcha", "Tawk_API": "tawk",
    "$crisp": "crisp", "ReactDOM": "react", "mapboxgl": "mapbox", "hljs": "highlight",
    "ScrollTrigger": "gsap|scrolltrigger", "analytics": "segment|analytics",
}  # fmt: skip
# These are in the addresses of many scripts, and are also common names in a site's own code.
_ANY_SCRIPTS_WORDS = frozenset({
    "app", "api", "ajax", "bundle", "client", "com", "core", "dist", "embed", "index", "init",
    "lib", "libs", "load", "loader", "main", "min", "script", "static", "track", "widget", "window",
})  # fmt: skip


class PageError(Struct, frozen=True, omit_defaults=True):
    kind: PageErrorKind
    message: Diagnostic[str]
    place: Public[str] = ""  # A request's address, or a script's with a line and a column.
    may_be_ours: bool = False  # It may follow from something that Evident did not load.

    def describe(self) -> str:
        match self.kind:
            case "overlay":
                return f"The dev server shows an error: “{self.message}”"
            case "exception":
                return f"Uncaught “{self.message}”" + f" at {self.place}" * bool(self.place)
            case "request":
                return f"{self.message}: {self.place}"
            case "console":
                return f"The console shows the error “{self.message}”"


class ErrorOnPage(Struct, frozen=True):
    """An error as a result lists it."""

    page: Public[str]
    kind: PageErrorKind
    message: Diagnostic[str]


def find_cause(
    message: str, refused_scripts: Collection[str], *, has_refusals: bool, lacks_content: bool
) -> ErrorCause:
    """Decides from an error's words whether it follows from what Evident refused.

    `lacks_content` is true if a script or data that the page may depend on was refused.
    """
    if _NEVER_ALLOWED.search(message) or (has_refusals and _FAILED_REQUEST.search(message)):
        return "evident"
    names = [name for found in _MISSING_NAME.findall(message) for name in found if name]
    addresses = " ".join(refused_scripts).lower()
    if any(_is_in_address(name, addresses) for name in names):
        return "evident"
    return "either" if lacks_content and _MISSING_VALUE.search(message) else "site"


def _is_in_address(name: str, addresses: str) -> bool:
    if pattern := _ADDRESS_OF_GLOBAL.get(name):
        return bool(re.search(pattern, addresses))
    word = name.lower()
    if len(word) < 3 or word in _ANY_SCRIPTS_WORDS:
        return False
    return bool(re.search(rf"(?<![a-z]){re.escape(word)}", addresses))
