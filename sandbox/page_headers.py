"""Decides which headers and cookies go from a page to a server, and which come back."""

import re
from typing import NamedTuple

from evident.evidence.capture.actions import NetworkMode
from evident.evidence.capture.urls import Url
from evident.sandbox.grant import Grant
from evident.sandbox.page_policy import DATA_KINDS, DOCUMENT_KINDS, PageRequest
from evident.sandbox.response import Response
from evident.sandbox.same_site import is_same_site

# Without allow-forms, allow-popups, allow-modals and allow-downloads, the page has none of them.
_ADDED_POLICY = (
    "sandbox allow-scripts allow-same-origin; worker-src 'none'; frame-src {frames}; "
    "object-src 'none'; form-action 'none'"
)
_FRAME_SOURCES: dict[NetworkMode, str] = {"strict": "'none'", "data": "http: https: data: blob:"}
# The browser or the transport sets these. Any other header of a data request is the page's own.
_RESERVED_HEADERS = re.compile(
    r"accept-encoding|connection|content-length|cookie|host|origin|range|referer|user-agent"
    r"|(?:if|proxy|sec|upgrade)-.*"
)
_DROPPED_FROM_RESPONSES = frozenset(
    {
        # The body is already whole and decoded.
        *("content-encoding", "content-length", "transfer-encoding", "connection"),
        # Each would have the browser connect, report, store or prompt on its own.
        *("alt-svc", "link", "nel", "report-to", "reporting-endpoints", "speculation-rules"),
        *("strict-transport-security", "clear-site-data", "www-authenticate"),
    }
)
_DESTINATIONS = {
    "document": "document",
    "frame": "iframe",
    "stylesheet": "style",
    "script": "script",
    "font": "font",
    "image": "image",
    "other": "image",  # Of this kind, only an SVG file is ever requested.
}


class HeaderPolicy(NamedTuple):
    grant: Grant
    mode: NetworkMode
    user_agent: str
    locale: str

    def keeps_cookies(self, url: Url) -> bool:
        return self.mode == "data" and self.grant.covers(url, "frame")

    def build_request_headers(self, request: PageRequest) -> dict[str, str]:
        """Builds the headers afresh. In strict mode, none that the page made is among them."""
        asked, requester = request.headers, request.requester
        headers = {
            "user-agent": self.user_agent,
            "accept": asked.get("accept", "*/*"),
            "accept-language": build_accept_language(self.locale),
        }
        if requester and request.kind != "document":
            # Font and image hosts serve only the sites they know, and CORS replies name the origin.
            headers["referer"] = f"{requester.origin}/"
            if "origin" in asked:
                headers["origin"] = asked["origin"] if self.mode == "data" else requester.origin
        if request.method == "POST":
            headers["content-type"] = asked.get("content-type", "application/json")
        if self.mode == "strict":
            return headers
        # A page sets a header for the server that it names, and not for one that is redirected to.
        is_as_named = all(url.origin == request.url.origin for url in request.redirected_from)
        if request.kind in DATA_KINDS and is_as_named:
            headers |= {
                n: value for n, value in asked.items() if not _RESERVED_HEADERS.fullmatch(n)
            }
        if asked.get("cookie") and self.keeps_cookies(request.url):
            headers["cookie"] = asked["cookie"]
        return headers | _build_fetch_metadata(request)

    def filter_response_headers(self, response: Response, kind: str) -> list[tuple[str, str]]:
        """Returns the response headers that the browser gets.

        CORS headers and the site's own policy are kept, because its fonts and modules would fail
        without them.
        """
        headers = [each for each in response.headers if each[0] not in _DROPPED_FROM_RESPONSES]
        if response.cookies and self.keeps_cookies(response.url):
            headers += [("set-cookie", cookie) for cookie in response.cookies]
        if kind in DOCUMENT_KINDS:
            policy = _ADDED_POLICY.format(frames=_FRAME_SOURCES[self.mode])
            headers.append(("content-security-policy", policy))
        return headers


def build_accept_language(locale: str) -> str:
    language = locale.partition("-")[0]
    return locale if language == locale else f"{locale},{language};q=0.9"


def _build_fetch_metadata(request: PageRequest) -> dict[str, str]:
    """Returns the Sec-Fetch headers, which Chromium adds only after we have taken the request."""
    relation = _name_relation(request)
    if request.kind in DOCUMENT_KINDS:
        mode = "navigate"
    else:
        site_is_own = relation == "same-origin"
        needs_cors = request.kind == "font" or (request.kind in DATA_KINDS and site_is_own)
        mode = "cors" if needs_cors or "origin" in request.headers else "no-cors"
    headers = {
        "sec-fetch-site": relation,
        "sec-fetch-mode": mode,
        "sec-fetch-dest": _DESTINATIONS.get(request.kind, "empty"),
    }
    return headers | ({"sec-fetch-user": "?1"} if request.kind == "document" else {})


def _name_relation(request: PageRequest) -> str:
    if not (requester := request.requester):
        return "none"
    chain = (*request.redirected_from, request.url)
    if all(url.origin == requester.origin for url in chain):
        return "same-origin"
    return "same-site" if all(is_same_site(url, requester) for url in chain) else "cross-site"
