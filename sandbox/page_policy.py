"""Decides which of a page's own requests are made."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from evident.evidence.capture import third_parties
from evident.evidence.capture.actions import NetworkMode
from evident.evidence.capture.urls import Url
from evident.evidence.errors import Refusal
from evident.sandbox.addresses import is_loopback
from evident.sandbox.grant import Grant, RequestPurpose
from evident.sandbox.response import Response
from evident.sandbox.urls import has_side_effects

DISPLAY_KINDS = frozenset({"stylesheet", "script", "image", "font"})
DATA_KINDS = frozenset({"xhr", "fetch", "eventsource"})
DOCUMENT_KINDS = frozenset({"document", "frame"})
NO_FRAMES_IN_STRICT = "The strict network mode loads no frames."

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
# Many servers treat a GET that has one of these headers as the method that the header names.
_METHOD_HEADERS = ("x-http-method-override", "x-http-method", "x-method-override")
_MUTATION = re.compile(rb'(?:^|["}]|\\[nrt])\s*(?:mutation|subscription)\b')


class PageRequest(NamedTuple):
    url: Url
    method: str
    kind: str  # The browser's resource type in lower case, or "frame" for a frame's document.
    headers: Mapping[str, str]  # The names are in lower case.
    body: bytes | None
    requester: Url | None  # The document that asks. It is None for an address that a step opens.
    redirected_from: tuple[Url, ...] = ()
    is_in_frame: bool = False
    is_in_public_frame: bool = False  # Its frame, or one around it, has shown a public page.

    @property
    def invisible_kind(self) -> str | None:
        """The kind of request, such as "analytics", if the page looks the same without it."""
        purpose = self.headers.get("sec-purpose", "") + self.headers.get("purpose", "")
        if "prefetch" in purpose or any(name in self.headers for name in _PREFETCH_HEADERS):
            return "a prefetch"
        if self.kind != "document" and third_parties.is_analytics(self.url):
            return "analytics"
        return _INVISIBLE_KINDS.get(self.kind)

    @property
    def may_hold_content(self) -> bool:
        if self.invisible_kind or self.kind not in {*DATA_KINDS, "script"}:
            return False
        if self.method != "GET" and third_parties.is_reporting_address(self.url):
            return False
        return not third_parties.adds_no_text(self.url, is_script=self.kind == "script")


def check_request(request: PageRequest, grant: Grant, mode: NetworkMode) -> RequestPurpose:
    """Returns what the transport must permit, or raises for a request that is never made."""
    if invisible_kind := request.invisible_kind:
        raise Refusal("not_shown", f"It is {invisible_kind}, which adds nothing to what is shown.")
    if request.is_in_frame and mode == "strict":
        raise Refusal("frame", NO_FRAMES_IN_STRICT)
    if request.is_in_public_frame and is_loopback(request.url.host):
        raise Refusal("local_from_public", "A public page never reaches this machine.")
    if request.kind in ("xhr", "fetch"):
        return _check_data_request(request, grant, mode)
    if request.method != "GET":
        raise _not_a_read_error(request.method)
    if request.kind == "document":
        return "page"
    if request.kind == "frame":
        if has_side_effects(request.url):
            raise Refusal("may_act", "Its address suggests that opening it changes something.")
        return "frame"
    if request.kind in DISPLAY_KINDS or request.url.path.endswith(".svg"):
        return "asset"
    raise Refusal("not_a_display_asset", "It is a stream, or neither a page nor a display asset.")


def _check_data_request(request: PageRequest, grant: Grant, mode: NetworkMode) -> RequestPurpose:
    url = request.url
    if mode == "strict":
        raise Refusal("strict_network", "The strict network mode loads no data.")
    for name in _METHOD_HEADERS:
        if (method := request.headers.get(name, "GET").upper()) != "GET":
            raise _not_a_read_error(method[:10])
    if request.method == "POST" and url.origin + url.path in grant.read_posts:
        if _MUTATION.search(request.body or b""):
            raise Refusal("not_a_read", "read_posts covers queries, and this is a mutation.")
    elif request.method != "GET":
        raise _not_a_read_error(request.method)
    return "asset"


def _not_a_read_error(method: str) -> Refusal:
    return Refusal("not_a_read", f"{method} is never sent; only GET is.")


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
