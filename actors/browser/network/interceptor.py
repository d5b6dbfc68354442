"""Answers every request that a tab makes, from the transport or with a refusal."""

import base64
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from anyio.abc import TaskGroup

from evident.actors.browser.devtools.interface import CommandFailed, Event
from evident.actors.browser.network import replies
from evident.actors.browser.network.frame_documents import FrameDocument, FrameDocuments
from evident.actors.browser.network.load_record import LoadRecord
from evident.actors.browser.network.navigation import Navigation
from evident.actors.browser.network.shared import Send, SharedResources
from evident.actors.browser.network.transfers import Transfers
from evident.evidence.capture.gaps import NETWORK_SHUT
from evident.evidence.capture.step import Hop
from evident.evidence.capture.urls import Url, web_url
from evident.evidence.errors import Problem, Refusal
from evident.evidence.wrong_page.redirects import is_same_page
from evident.sandbox.page_policy import DATA_KINDS, DOCUMENT_KINDS, PageRequest
from evident.sandbox.response import Response
from evident.sandbox.transport_errors import LIMITS, MAX_REDIRECTS
from evident.sandbox.urls import upgrade_to_https, without_secrets

_LARGE_BODY = 1024 * 1024


class Interceptor:
    def __init__(
        self, resources: SharedResources, send: Send, frame_id: str, tasks: TaskGroup
    ) -> None:
        self.navigation: Navigation | None = None  # While this is None, the page may not navigate.
        self.document: Response | None = None
        self.load = LoadRecord(None, resources.command)  # What that document did not get.
        self.frames = FrameDocuments()
        self.transfers = Transfers(resources, send)
        self.tried_to_leave_for = ""  # The address of a navigation that no step asked for.
        self.on_answered: Callable[[str], None] = lambda _: None
        self._resources = resources
        self._send = send
        self._frame_id = frame_id
        self._tasks = tasks
        # The earlier addresses of each request that is still redirecting.
        self._redirects: dict[str, tuple[Url, ...]] = {}

    @contextmanager
    def allow_navigation(self, navigation: Navigation) -> Iterator[None]:
        """Allows the tab to load a document inside this block."""
        self.navigation = navigation
        navigation.most_hops = LIMITS[self._resources.policy.mode].redirects
        try:
            yield
        finally:
            self.navigation = None

    def on_request_paused(self, event: Event) -> None:
        self._tasks.start_soon(self._answer, event)

    def find_load(self, frame_id: str | None) -> LoadRecord:
        """Returns the record of the document that a frame's requests are for."""
        framed = self.frames.find_document(frame_id)
        return framed.load if framed else self.load

    def find_load_of_script(self, address: str) -> LoadRecord | None:
        """Returns the record of the document that runs this script. A `srcdoc` frame has none."""
        url = web_url(address)
        loads = (self.load, *(framed.load for framed in self.frames.documents.values()))
        running = (load for load in loads if url and url.document in load.scripts)
        return next(running, None if address == "about:srcdoc" else self.load)

    async def _answer(self, event: Event) -> None:
        request, load = self._read(event), self.find_load(event["frameId"])
        reply = {"requestId": event["requestId"]}
        try:
            if request is None:
                raise Refusal("unsupported_scheme", "Only web addresses are requested.")
            if request.kind == "script":
                load.scripts.add(request.url.document)
            response = await self._respond(request, event["frameId"], load)
            self.load.weight.add(request, response)
            if response.redirect and (id := event.get("networkId")):
                self._redirects[id] = (*request.redirected_from, request.url)
        except Problem as problem:
            if request and request.kind != "document":
                load.note_problem(request, problem)
                self.load.weight.add(request, None, has_failed=not isinstance(problem, Refusal))
            elif self.navigation and self.navigation.has_begun:
                self.navigation.problem = problem
            # "Aborted" leaves the tab on its page, where any other reason shows an error page.
            await self._tell("Fetch.failRequest", reply | {"errorReason": "Aborted"})
        else:
            is_large = len(response.body) > _LARGE_BODY
            async with self._resources.large_body_lock if is_large else nullcontext():
                await self._tell("Fetch.fulfillRequest", reply | self._encode(response, request))
        if request and request.kind in DATA_KINDS:
            self.on_answered(event.get("networkId", ""))

    async def _tell(self, command: str, parameters: dict[str, Any]) -> None:
        with suppress(CommandFailed):  # The page may have cancelled the request.
            await self._send(command, parameters)

    def _read(self, event: Event) -> PageRequest | None:
        request, frame_id, kind = event["request"], event["frameId"], event["resourceType"].lower()
        is_in_frame = frame_id != self._frame_id
        requester = self.document.url if self.document else None
        if framed := self.frames.find_document(frame_id):
            requester = framed.url
        elif kind == "document" and not is_in_frame and (navigation := self.navigation):
            is_from_page = navigation.arrived_at or any(h.by == "page" for h in navigation.hops)
            requester = requester if navigation.cause != "address" or is_from_page else None
        parts = [base64.b64decode(p.get("bytes", "")) for p in request.get("postDataEntries", [])]
        return (url := web_url(request["url"])) and PageRequest(
            url=url,
            method=request["method"],
            kind="frame" if kind == "document" and is_in_frame else kind,
            headers={name.lower(): value for name, value in request["headers"].items()},
            body=b"".join(parts) if request["method"] == "POST" else None,
            requester=requester,
            redirected_from=self._redirects.pop(event.get("networkId", ""), ()),
            is_in_frame=is_in_frame,
            is_in_public_frame=self.frames.is_public(frame_id),
        )

    async def _respond(self, request: PageRequest, frame_id: str, load: LoadRecord) -> Response:
        if request.method == "OPTIONS" and "access-control-request-method" in request.headers:
            return replies.answer_preflight(request)
        if url := await self._correct_address(request):
            if request.kind == "document":
                self._record_hop(request.url, url, "upgrade")
            return replies.redirect_to(url, request)
        if request.kind == "document" and not request.invisible_kind:
            return await self._navigate(request)
        if request.kind == "frame":
            return await self._fill_frame(request, frame_id)
        self._limit_redirects(request)
        return await self.transfers.fetch_for_page(request, load)

    async def _correct_address(self, request: PageRequest) -> Url | None:
        """Returns the address to ask for instead: the folder's own, or the one with HTTPS."""
        is_own = request.kind in DOCUMENT_KINDS and not request.is_in_public_frame
        if is_own and (in_folder := await self._resources.transport.localize(request.url)):
            return in_folder
        url = upgrade_to_https(request.url)
        return url if url != request.url and not url.port else None

    async def _navigate(self, request: PageRequest) -> Response:
        navigation, page = self.navigation, self.document.url if self.document else None
        if not (navigation and navigation.allows(request.url, page)):
            if page and not is_same_page(page.href, request.url.href):
                self.tried_to_leave_for = without_secrets(request.url.href)
            raise self.transfers.refuse(request, "unplanned", "The page tried to leave on its own.")
        navigation.has_begun = True
        self.transfers.has_used_control &= navigation.is_by_control
        if navigation.arrived_at:
            arrived_at, navigation.arrived_at = navigation.arrived_at, None
            navigation.record(Hop(arrived_at, without_secrets(request.url.href), "page"))
        load = LoadRecord(request.url, self._resources.command)
        response = await self.transfers.fetch(request, load)
        if to := response.redirect:
            self._record_hop(request.url, to, "http", response.status)
            return response
        self.document = replies.as_document(response)
        navigation.arrived_at, navigation.problem = without_secrets(request.url.href), None
        self.load, self.tried_to_leave_for = load, ""
        self.frames.begin_page()
        return self.document

    async def _fill_frame(self, request: PageRequest, frame_id: str) -> Response:
        """Returns a frame's document, or an empty one if it may not or cannot be loaded."""
        frames, load = self.frames, LoadRecord(request.url, self._resources.command)
        if frames.are_held and frame_id in frames.documents:
            raise self.transfers.refuse(request, "unplanned", "The frame was being read.")
        try:
            frames.note_request(frame_id, request.url)
            self._limit_redirects(request)
            response = await self.transfers.fetch_abandonably(request, load)
            if response.redirect:
                return response
            if not response.mime.startswith("image/"):
                response = replies.as_document(response)
        except Problem as problem:
            if (shown := frames.documents.get(frame_id)) and not shown.problem:
                shown.load.note_gap("frame", request.url, problem.code)
                raise  # The frame keeps the page that it has.
            if problem.code == NETWORK_SHUT:
                self.load.note_gap("frame", request.url, problem.code)
            frames.documents[frame_id] = FrameDocument(request.url, load, problem=problem.code)
            return replies.leave_empty(request)
        frames.documents[frame_id] = FrameDocument(request.url, load, response.status)
        self.load.newly_loaded.add("frames")
        if response.status >= 400:
            self.load.note_error_status(request, response.status, is_content=False)
        return response

    def _limit_redirects(self, request: PageRequest) -> None:
        """Ends a loop. At 20 redirects, Chromium would give up without telling us."""
        if len(request.redirected_from) > MAX_REDIRECTS:
            reason = f"It was still redirecting after {MAX_REDIRECTS} hops."
            raise self.transfers.refuse(request, "too_many_redirects", reason)

    def _record_hop(self, url: Url, to: Url, by: Any, status: int | None = None) -> None:
        if self.navigation:
            hop = Hop(without_secrets(url.href), without_secrets(to.href), by, status)
            self.navigation.record(hop)

    def _encode(self, response: Response, request: PageRequest) -> dict[str, Any]:
        headers = self._resources.policy.filter_response_headers(response, request.kind)
        return {
            "responseCode": response.status,
            "responsePhrase": "-",  # Chromium refuses a status code for which it knows no phrase.
            "responseHeaders": [{"name": name, "value": value} for name, value in headers],
            "body": base64.b64encode(response.body).decode(),
        }
