"""Builds the responses that the interceptor gives without asking a server."""

from dataclasses import replace

from evident.evidence.capture import html_limits
from evident.evidence.capture.urls import Url
from evident.evidence.errors import SiteFault
from evident.sandbox import page_policy
from evident.sandbox.page_policy import PageRequest
from evident.sandbox.response import Response

_EMPTY_PAGE = b"<!doctype html>"
_HTML = (("content-type", "text/html"),)


def redirect_to(url: Url, request: PageRequest) -> Response:
    allowed = ("access-control-allow-origin", "*")
    return Response(request.url, 307, (("location", url.href), allowed), b"", "")


def leave_empty(request: PageRequest) -> Response:
    return Response(request.url, 200, _HTML, _EMPTY_PAGE, "")


def answer_preflight(request: PageRequest) -> Response:
    """Allows whatever is asked. The policy still applies to the request that follows."""
    asked = request.headers
    headers = (
        ("access-control-allow-methods", asked["access-control-request-method"]),
        ("access-control-allow-headers", asked.get("access-control-request-headers", "*")),
    )
    return share_with_requester(Response(request.url, 204, headers, b"", ""), request)


def share_with_requester(response: Response, request: PageRequest) -> Response:
    """Returns the response with the CORS headers that let the requesting page read it."""
    shared = {
        "access-control-allow-origin": request.headers.get("origin", "*"),
        "access-control-allow-credentials": "true",
    }
    kept = (header for header in response.headers if header[0] not in shared)
    return replace(response, headers=(*kept, *shared.items()))


def as_document(response: Response) -> Response:
    """Returns the response as a page that Chromium can show, or raises if it is not one."""
    url = response.url
    if response.status >= 400 and not (response.is_html and response.body):
        # Chromium would put its own error page in place of these.
        response = replace(response, headers=_HTML, body=_EMPTY_PAGE)
    elif response.status in (204, 205) or 300 <= response.status < 400:
        raise SiteFault(
            "no_page",
            f"{url.origin}{url.path} answered HTTP {response.status} with neither a page nor a "
            "web address to go to.",
            "check the server.",
        )
    page_policy.require_page(response)
    if response.is_html:
        html_limits.require_few_nodes(response.body)
    return response
