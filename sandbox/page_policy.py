"""Decides which of a page's own requests are made, and which headers go each way."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from evident.evidence.capture.actions import NetworkMode
from evident.evidence.capture.urls import Url
from evident.evidence.errors import Refusal
from evident.sandbox.grant import Grant, RequestPurpose
from evident.sandbox.response import Response

# Without allow-forms, allow-popups, allow-modals and allow-downloads, the page has none of them.
ADDED_POLICY = (
    "sandbox allow-scripts allow-same-origin; worker-src 'none'; frame-src 'none'; "
    "object-src 'none'; form-action 'none'"
)
DISPLAY_KINDS = frozenset({"stylesheet", "script", "image", "font"})
DATA_KINDS = frozenset({"xhr", "fetch", "eventsource"})

_INVISIBLE_KINDS = {
    "prefetch": "a prefetch",
    "ping": "a beacon",
    "cspviolationreport": "a report",
    "media": "audio or video",
    "texttrack": "audio or video",
    "manifest": "an app manifest",
}
_PREFETCH_HEADERS = (
    "next-router-prefetch",
    "next-router-segment-prefetch",
    "x-middleware-prefetch",
)
_ANALYTICS_HOST = re.compile(
    r"(?:^|\.)(?:google-analytics\.com|analytics\.google\.com|googletagmanager\.com|doubleclick\.net"
    r"|googlesyndication\.com|googleadservices\.com|connect\.facebook\.net|hotjar\.(?:com|io)"
    r"|clarity\.ms|bat\.bing\.com|segment\.(?:com|io)|mixpanel\.com|mxpnl\.com|amplitude\.com"
    r"|heapanalytics\.com|fullstory\.com|plausible\.io|usefathom\.com|i\.posthog\.com|nr-data\.net"
    r"|ingest\.(?:\w+\.)?sentry\.io|cloudflareinsights\.com|hs-analytics\.net|ads\.linkedin\.com"
    r"|snap\.licdn\.com|ads-twitter\.com|analytics\.tiktok\.com|mc\.yandex\.ru)$"
)
_ANALYTICS_PATH = re.compile(
    r"^/(?:_vercel/(?:speed-)?insights/|cdn-cgi/(?:rum|zaraz)|(?:[gj]/)?collect$|matomo\.php)"
)
_MUTATION = re.compile(rb'(?:^|["}]|\\[nrt])\s*(?:mutation|subscription)\b')
_DROPPED_HEADERS = frozenset(
    {
        # The body is already whole and decoded.
        *("content-encoding", "content-length", "transfer-encoding", "connection"),
        # Each would have the browser connect, report, store or prompt on its own.
        *("alt-svc", "link", "nel", "report-to", "reporting-endpoints", "speculation-rules"),
        *("strict-transport-security", "clear-site-data", "www-authenticate"),
    }
)


class PageRequest(NamedTuple):
    url: Url
    method: str
    kind: str  # the browser's resource type, in lower case
    headers: Mapping[str, str]  # names in lower case
    body: bytes | None
    from_main_frame: bool

    @property
    def invisible_kind(self) -> str | None:
        """The kind of request, such as "analytics", if the page looks the same without it."""
        purpose = self.headers.get("sec-purpose", "") + self.headers.get("purpose", "")
        if "prefetch" in purpose or any(name in self.headers for name in _PREFETCH_HEADERS):
            return "a prefetch"
        if self.kind != "document" and (
            _ANALYTICS_HOST.search(self.url.host) or _ANALYTICS_PATH.match(self.url.path)
        ):
            return "analytics"
        return _INVISIBLE_KINDS.get(self.kind)

    @property
    def may_hold_content(self) -> bool:
        return (
            self.from_main_frame
            and not self.invisible_kind
            and self.kind in {*DATA_KINDS, "script"}
        )


def check_request(
    request: PageRequest, page: Url | None, grant: Grant, mode: NetworkMode
) -> RequestPurpose:
    """Returns what the transport must permit, or raises for a request that is never made."""
    if invisible_kind := request.invisible_kind:
        raise Refusal("not_shown", f"It is {invisible_kind}, which adds nothing to what is shown.")
    if not request.from_main_frame:
        raise Refusal("frame", "Frames are never loaded.")
    if request.kind in ("xhr", "fetch"):
        return _check_data_request(request, page, grant, mode)
    if request.method != "GET":
        raise _not_a_read_error(request)
    if request.kind == "document":
        return "page"
    if request.kind in DISPLAY_KINDS or request.url.path.endswith(".svg"):
        return "asset"
    raise Refusal("not_a_display_asset", "It is a stream, or neither a page nor a display asset.")


def _check_data_request(
    request: PageRequest, page: Url | None, grant: Grant, mode: NetworkMode
) -> RequestPurpose:
    url = request.url
    if mode == "strict":
        raise Refusal("strict_network", "The strict network mode loads no data.")
    if request.method == "POST" and url.origin + url.path in grant.read_posts:
        if _MUTATION.search(request.body or b""):
            raise Refusal("not_a_read", "read_posts covers queries, and this is a mutation.")
        return "asset"
    if request.method != "GET":
        raise _not_a_read_error(request)
    if not (page and url.origin == page.origin) and not (grant.local and grant.covers(url)):
        raise Refusal("cross_origin_data", "Data is loaded only from the page's own origin.")
    return "page"


def _not_a_read_error(request: PageRequest) -> Refusal:
    return Refusal("not_a_read", f"{request.method} is never sent; only GET is.")


def build_request_headers(
    request: PageRequest, page: Url | None, user_agent: str
) -> dict[str, str]:
    """Builds the headers afresh, so that no cookie, token or header set by the page is sent."""
    headers = {
        "user-agent": user_agent,
        "accept": request.headers.get("accept", "*/*"),
        "accept-language": "en-US,en;q=0.9",
    }
    if page and request.kind != "document":
        # Font and image hosts serve only the sites they know, and CORS replies name the origin.
        headers["referer"] = f"{page.origin}/"
        if "origin" in request.headers:
            headers["origin"] = page.origin
    if request.method == "POST":
        headers["content-type"] = request.headers.get("content-type", "application/json")
    return headers


def filter_response_headers(response: Response, kind: str) -> list[tuple[str, str]]:
    """Returns the response headers that the browser gets.

    CORS headers and the site's own policy are kept, because its fonts and modules would fail
    without them.
    """
    headers = [(name, value) for name, value in response.headers if name not in _DROPPED_HEADERS]
    return [*headers, ("content-security-policy", ADDED_POLICY)] if kind == "document" else headers


def require_page(response: Response) -> None:
    """Raises if the response is a download and not a page."""
    is_download = response.header("content-disposition").lower().startswith("attachment")
    if is_download or not (response.is_html or response.mime == "text/plain"):
        raise Refusal(
            "not_a_page",
            f"{response.url.origin}{response.url.path} is a download "
            f"({response.mime or 'of no stated type'}), not a page.",
            "give the page that links to it.",
        )
