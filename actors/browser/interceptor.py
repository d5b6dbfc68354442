"""Answers every request that a tab makes, from the transport or with a refusal."""

import base64
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any

import anyio
from anyio.abc import TaskGroup
from playwright.async_api import Error

from evident.actors.browser.memory_watch import MemoryWatch
from evident.evidence.capture import html_limits
from evident.evidence.capture.actions import NetworkMode
from evident.evidence.capture.step import Hop
from evident.evidence.capture.urls import Url, web_url
from evident.evidence.errors import Exhausted, Overdue, Problem, Refusal, SiteFault
from evident.evidence.text.normalize import clip, tidy
from evident.evidence.text.secrets import redacted
from evident.evidence.wrong_page.records import LoadFailures
from evident.evidence.wrong_page.redirects import is_same_page
from evident.sandbox import page_policy
from evident.sandbox.grant import FOLDER_ORIGIN
from evident.sandbox.page_policy import DISPLAY_KINDS, PageRequest
from evident.sandbox.response import Response
from evident.sandbox.transport import MAX_REDIRECTS, Transport, too_many_redirects_error
from evident.sandbox.urls import upgrade_to_https, without_secrets

Event = dict[str, Any]  # An event of the DevTools protocol.
Send = Callable[[str, dict[str, Any]], Awaitable[Any]]
_EMPTY_PAGE = b"<!doctype html>"
_LARGE_BODY = 1024 * 1024
_MOST_NOTED = 5  # For each kind of failure.
_LONGEST_ERROR = 200
_ASSET_REDIRECTS = 10  # At 20, Chromium would give up without telling us.


@dataclass
class SharedResources:
    """The transport, settings and asset cache that all the tabs of a run share."""

    transport: Transport
    mode: NetworkMode
    user_agent: str
    max_bytes: int
    memory: MemoryWatch
    # Large bodies are sent one at a time. Playwright takes seconds over each, and other runs'
    # messages wait behind those that it has been sent.
    large_body_lock: anyio.Lock = field(default_factory=anyio.Lock)
    assets: dict[str, Response] = field(default_factory=dict)
    abandoned: set[str] = field(default_factory=set)


@dataclass
class Navigation:
    """The redirects by which one step reached its page, or the reason why it did not."""

    hops: list[Hop] = field(default_factory=list)
    arrived_at: str | None = None
    problem: Problem | None = None

    def record(self, hop: Hop) -> None:
        self.hops.append(hop)
        if hop.by != "upgrade" and sum(h.by == hop.by for h in self.hops) > MAX_REDIRECTS:
            raise too_many_redirects_error(self.hops[0].url)


class Interceptor:
    def __init__(
        self, resources: SharedResources, send: Send, frame_id: str, tasks: TaskGroup
    ) -> None:
        self.navigation: Navigation | None = None  # While this is None, the page may not navigate.
        self.document: Response | None = None
        # An ordered set of the content that the current document did not get.
        self.withheld: dict[str, None] = {}
        self.unloaded: set[str] = set()  # The images, fonts and styles that it did not get.
        self.load = LoadFailures()  # The failures in loading the current document.
        self.tried_to_leave_for = ""  # The address of a navigation that no step asked for.
        self.is_cut_off = False
        self._resources = resources
        self._send = send
        self._frame_id = frame_id
        self._tasks = tasks
        self._transfers: set[anyio.CancelScope] = set()
        # The number of redirects so far, for each subresource that is still redirecting.
        self._redirects: dict[str, int] = {}
        self.on_answered: Callable[[str], None] = lambda _: None

    @contextmanager
    def allow_navigation(self, navigation: Navigation) -> Iterator[None]:
        """Allows the tab to load a document inside this block."""
        self.navigation = navigation
        try:
            yield
        finally:
            self.navigation = None

    def on_request_paused(self, event: Event) -> None:
        self._tasks.start_soon(self._answer, event)

    def on_script_error(self, error: Error) -> None:
        said = tidy(redacted(f"{error.name}: {error.message}".strip(": ")), _LONGEST_ERROR)
        self.load = self.load._replace(script_errors=_with_added(self.load.script_errors, said))

    def abandon_transfers(self) -> None:
        for transfer in self._transfers:
            transfer.cancel()

    async def _answer(self, event: Event) -> None:
        request = self._read(event)
        reply = {"requestId": event["requestId"]}
        try:
            if request is None:
                raise Refusal("unsupported_scheme", "Only web addresses are requested.")
            response = await self._respond(request)
            if request.kind != "document":
                self._count_redirect(event.get("networkId", ""), request, response)
        except Problem as problem:
            if request:
                self._record_problem(request, problem)
            # "Aborted" leaves the tab on its page, where any other reason shows an error page.
            await self._tell("Fetch.failRequest", reply | {"errorReason": "Aborted"})
        else:
            is_large = len(response.body) > _LARGE_BODY
            async with self._resources.large_body_lock if is_large else nullcontext():
                await self._tell(
                    "Fetch.fulfillRequest", reply | _fulfilment(response, request.kind)
                )
        if request and request.kind in page_policy.DATA_KINDS:
            self.on_answered(event.get("networkId", ""))

    async def _tell(self, command: str, parameters: dict[str, Any]) -> None:
        with suppress(Error):  # The page may have cancelled the request.
            await self._send(command, parameters)

    def _count_redirect(self, id: str, request: PageRequest, response: Response) -> None:
        hops = self._redirects.pop(id, 0) + 1
        if id and response.redirect:
            if hops > _ASSET_REDIRECTS:
                reason = f"It was still redirecting after {_ASSET_REDIRECTS} hops."
                raise self._refused(request, "too_many_redirects", reason)
            self._redirects[id] = hops

    def _read(self, event: Event) -> PageRequest | None:
        request = event["request"]
        parts = [base64.b64decode(p.get("bytes", "")) for p in request.get("postDataEntries", [])]
        return (url := web_url(request["url"])) and PageRequest(
            url=url,
            method=request["method"],
            kind=event["resourceType"].lower(),
            headers={name.lower(): value for name, value in request["headers"].items()},
            body=b"".join(parts) if request["method"] == "POST" else None,
            from_main_frame=event["frameId"] == self._frame_id,
        )

    async def _respond(self, request: PageRequest) -> Response:
        if request.method == "OPTIONS" and "access-control-request-method" in request.headers:
            return _preflight(request)
        if (url := upgrade_to_https(request.url)) != request.url and not url.port:
            if self.navigation and request.kind == "document":
                self._record(request.url, url, "upgrade")
            allowed = ("access-control-allow-origin", "*")
            return Response(request.url, 307, (("location", url.href), allowed), b"", "")
        if request.kind == "document" and request.from_main_frame and not request.invisible_kind:
            return await self._navigate(request)
        resources = self._resources
        if request.kind in DISPLAY_KINDS and (cached := resources.assets.get(url.document)):
            resources.transport.log_response(cached, "cached", request.kind)
            return cached
        with anyio.CancelScope() as transfer:
            self._transfers.add(transfer)
            try:
                response = await self._fetch(request)
            finally:
                self._transfers.discard(transfer)
            if request.kind in DISPLAY_KINDS and response.status == 200:
                resources.assets[url.document] = response
            elif url.origin == FOLDER_ORIGIN and request.kind in ("script", "stylesheet"):
                # The file may be above the served folder, and then our policy is the cause.
                self.withheld[f"{request.kind} missing from the folder"] = None
                self.load = self.load._replace(refused_scripts=True)
            elif response.status >= 400 and request.may_hold_content:
                is_servers = response.status >= 500 or response.status == 429
                self._note_failure(request, f"answered HTTP {response.status}", is_servers)
            return response
        resources.abandoned.add(url.document)
        raise Overdue("never_finished", "It never finished.")

    async def _navigate(self, request: PageRequest) -> Response:
        navigation = self.navigation
        if navigation is None:
            if self.document and not is_same_page(self.document.url.href, request.url.href):
                self.tried_to_leave_for = without_secrets(request.url.href)
            raise self._refused(request, "unplanned", "The page tried to leave on its own.")
        if navigation.arrived_at:
            arrived_at, navigation.arrived_at = navigation.arrived_at, None
            navigation.record(Hop(arrived_at, without_secrets(request.url.href), "page"))
        response = await self._fetch(request)
        if to := response.redirect:
            self._record(request.url, to, "http", response.status)
            return response
        if response.status >= 400 and not (response.is_html and response.body):
            # Chromium would put its own error page in place of these.
            html = (("content-type", "text/html"),)
            response = Response(response.url, response.status, html, _EMPTY_PAGE, response.peer)
        elif response.status in (204, 205) or 300 <= response.status < 400:
            raise SiteFault(
                "no_page",
                f"{request.url.origin}{request.url.path} answered HTTP {response.status} with "
                "neither a page nor a web address to go to.",
                "check the server.",
            )
        page_policy.require_page(response)
        if response.is_html:
            html_limits.require_few_nodes(response.body)
        navigation.arrived_at, navigation.problem = without_secrets(request.url.href), None
        self.document, self.withheld, self.unloaded = response, {}, set()
        self.load, self.tried_to_leave_for = LoadFailures(), ""
        return response

    async def _fetch(self, request: PageRequest) -> Response:
        resources, page = self._resources, self.document.url if self.document else None
        try:
            need = page_policy.check_request(
                request, page, resources.transport.grant, resources.mode
            )
        except Refusal as refusal:
            raise self._refused(request, refusal.code, refusal.detail) from None
        if self.is_cut_off:
            raise self._refused(
                request, "network_shut", "Requests are blocked once a control is used."
            )
        if request.url.document in resources.abandoned:
            raise self._refused(request, "never_finished", "It never finished earlier in the run.")
        return await resources.transport.fetch(
            request.url,
            need,
            kind=request.kind,
            headers=page_policy.build_request_headers(request, page, resources.user_agent),
            max_bytes=resources.max_bytes,
            post=request.body,
        )

    def _record(self, url: Url, to: Url, by: Any, status: int | None = None) -> None:
        if self.navigation:
            hop = Hop(without_secrets(url.href), without_secrets(to.href), by, status)
            self.navigation.record(hop)

    def _refused(self, request: PageRequest, code: str, reason: str) -> Refusal:
        self._resources.transport.log_request(request.url.href, "refused", request.kind, reason)
        return Refusal(code, reason)

    def _record_problem(self, request: PageRequest, problem: Problem) -> None:
        if request.kind == "document" and request.from_main_frame and self.navigation:
            self.navigation.problem = problem
        elif request.may_hold_content or (
            isinstance(problem, Exhausted) and not request.invisible_kind
        ):
            what = "data" if request.kind in page_policy.DATA_KINDS else request.kind
            self.withheld[f"{what} from {request.url.origin} ({problem.code})"] = None
            if not isinstance(problem, Refusal | Exhausted):
                self._note_failure(request, f"failed ({problem.code})", False)
            elif what == "data":
                self.load = self.load._replace(refused_data=True)
            else:
                self.load = self.load._replace(refused_scripts=True)
        elif request.kind in DISPLAY_KINDS and not request.invisible_kind:
            self.unloaded.add(f"{request.kind} from {request.url.host}")

    def _note_failure(self, request: PageRequest, outcome: str, is_server_error: bool) -> None:
        load, address = self.load, clip(request.url.path, 120)
        if request.kind == "script":
            failed = _with_added(load.failed_scripts, f"request for the script {address} {outcome}")
            self.load = load._replace(failed_scripts=failed)
        else:
            self.load = load._replace(
                failed_data=_with_added(load.failed_data, f"data request for {address} {outcome}"),
                has_server_error=load.has_server_error or is_server_error,
            )


def _with_added(noted: Sequence[str], another: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*noted, another]))[:_MOST_NOTED]


def _preflight(request: PageRequest) -> Response:
    """Answers a CORS preflight locally. The policy still applies to the request that follows."""
    asked = request.headers
    headers = (
        ("access-control-allow-origin", asked.get("origin", "*")),
        ("access-control-allow-methods", asked["access-control-request-method"]),
        ("access-control-allow-headers", asked.get("access-control-request-headers", "*")),
        ("access-control-allow-credentials", "true"),
    )
    return Response(request.url, 204, headers, b"", "")


def _fulfilment(response: Response, kind: str) -> dict[str, Any]:
    headers = page_policy.filter_response_headers(response, kind)
    return {
        "responseCode": response.status,
        "responsePhrase": "-",  # Chromium refuses a status code for which it knows no phrase.
        "responseHeaders": [{"name": name, "value": value} for name, value in headers],
        "body": base64.b64encode(response.body).decode(),
    }
