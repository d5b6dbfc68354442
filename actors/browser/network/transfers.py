"""Sends one tab's requests through the transport, if the policy and the tab's state allow them."""

from dataclasses import replace

import anyio

from evident.actors.browser.devtools.interface import CommandFailed
from evident.actors.browser.network import cookies, replies
from evident.actors.browser.network.load_record import LoadRecord, name_gap_kind
from evident.actors.browser.network.shared import Send, SharedResources
from evident.evidence.capture.gaps import MISSING_FROM_FOLDER, NETWORK_SHUT
from evident.evidence.errors import Overdue, Refusal
from evident.sandbox import page_policy
from evident.sandbox.addresses import is_loopback
from evident.sandbox.folder.static_site import is_above_folder
from evident.sandbox.grant import FOLDER_ORIGIN
from evident.sandbox.page_policy import DATA_KINDS, DISPLAY_KINDS, PageRequest
from evident.sandbox.response import Response
from evident.sandbox.transport_errors import LIMITS
from evident.sandbox.urls import has_side_effects

_OUTDATED_DEPENDENCY = 504  # Vite answers this while it rebuilds, and then tells pages to reload.


class Transfers:
    def __init__(self, resources: SharedResources, send: Send) -> None:
        self.has_used_control = False
        self.is_cut_off = False
        self._resources = resources
        self._transport = resources.transport
        self._send = send
        self._in_progress: set[anyio.CancelScope] = set()
        self._fetched: set[str] = set()
        # What came of each request for data, by its URL and headers. A page that has been cut off
        # gets the same again, so that a refresh button or a poll costs it nothing.
        self._data: dict[tuple[str, frozenset[tuple[str, str]]], Response | Refusal] = {}
        # A page that a plain control has reloaded may repeat the requests that it made before.
        self._may_repeat = False

    def cut_off(self) -> None:
        """Refuses later requests, so that nothing that a control starts reaches a site."""
        self.is_cut_off, self._may_repeat = True, False

    def abandon(self) -> None:
        for transfer in self._in_progress:
            transfer.cancel()

    def refuse(self, request: PageRequest, code: str, reason: str) -> Refusal:
        self._transport.log_request(request.url.href, "refused", request.kind, reason)
        return Refusal(code, reason)

    async def fetch_for_page(self, request: PageRequest, load: LoadRecord) -> Response:
        """Returns an asset or some data, and notes in `load` a failure that may cost content."""
        if request.kind in DATA_KINDS and request.method == "GET":
            response = await self._fetch_data(request, load)
        else:
            response = await self._fetch_asset(request, load)
        if response.status >= 400:
            await self._note_error_status(request, response.status, load)
        return response

    async def _fetch_data(self, request: PageRequest, load: LoadRecord) -> Response:
        key = request.url.document, frozenset(request.headers.items())
        may_reuse = self.is_cut_off and not (self._may_repeat or request.is_in_public_frame)
        if may_reuse and (earlier := self._data.get(key)):
            if isinstance(earlier, Refusal):
                raise self.refuse(request, earlier.code, earlier.detail)
            self._transport.log_response(earlier, "cached", request.kind)
            return earlier
        try:
            response = await self._fetch_as_published(request, load)
        except Refusal as refusal:
            self._data[key] = refusal
            raise
        self._data[key] = replace(response, cookies=())
        return response

    async def _fetch_asset(self, request: PageRequest, load: LoadRecord) -> Response:
        address, cookie = request.url.document, request.headers.get("cookie", "")
        cached = self._resources.assets.get(address)
        may_reuse = request.kind in DISPLAY_KINDS and not request.is_in_public_frame
        if may_reuse and cached and (cached[0] == cookie or request.kind in ("image", "font")):
            self._transport.log_response(cached[1], "cached", request.kind)
            self._fetched.add(address)
            return cached[1]
        response = await self._fetch_as_published(request, load)
        if may_reuse and response.status == 200:
            self._resources.assets[address] = cookie, replace(response, cookies=())
        return response

    async def fetch_abandonably(self, request: PageRequest, load: LoadRecord) -> Response:
        """Fetches, unless `abandon` is called first."""
        with anyio.CancelScope() as transfer:
            self._in_progress.add(transfer)
            try:
                return await self.fetch(request, load)
            finally:
                self._in_progress.discard(transfer)
        self._resources.abandoned.add(request.url.document)
        raise Overdue("never_finished", "It never finished.")

    async def fetch(self, request: PageRequest, load: LoadRecord) -> Response:
        policy, url = self._resources.policy, request.url
        try:
            need = page_policy.check_request(request, policy.grant, policy.mode)
            self._check_state(request)
        except Refusal as refusal:
            raise self.refuse(request, refusal.code, refusal.detail) from None
        headers = policy.build_request_headers(await self._with_own_cookies(request))
        if "cookie" in headers and request.kind == "document":
            load.newly_loaded.add("cookies")
        self._fetched.add(url.document)
        if request.kind == "document":
            self._data.clear()
        return await self._transport.fetch(
            url,
            need,
            kind=request.kind,
            headers=headers,
            max_bytes=self._resources.max_bytes,
            post=request.body,
            max_header_bytes=LIMITS[policy.mode].header_bytes,
        )

    def _check_state(self, request: PageRequest) -> None:
        address = request.url.document
        # The interceptor has let this navigation through, so it is a reload.
        self._may_repeat |= self.is_cut_off and request.kind == "document"
        is_repeat = self._may_repeat and (request.kind == "document" or address in self._fetched)
        if self.is_cut_off and not is_repeat:
            raise Refusal(NETWORK_SHUT, "Requests are blocked once a control is used.")
        is_data = request.kind in DATA_KINDS
        if self.has_used_control and is_data and has_side_effects(request.url):
            raise Refusal("may_act", "Its address suggests that it changes something.")
        if address in self._resources.abandoned:
            raise Refusal("never_finished", "It never finished earlier in the run.")

    async def _fetch_as_published(self, request: PageRequest, load: LoadRecord) -> Response:
        """Treats the host that a folder is published at as the folder's own origin."""
        is_own = not request.is_in_public_frame and await self._transport.is_published(request.url)
        if not is_own:
            return await self.fetch_abandonably(request, load)
        if in_folder := await self._transport.localize(request.url):
            load.newly_loaded.add("published_files")
        response = await self.fetch_abandonably(
            request._replace(url=in_folder or request.url), load
        )
        return replies.share_with_requester(response, request)

    async def _with_own_cookies(self, request: PageRequest) -> PageRequest:
        header, policy = request.headers.get("cookie"), self._resources.policy
        may_be_mixed = is_loopback(request.url.host) and len(policy.grant.origins) > 1
        if not (header and may_be_mixed and policy.keeps_cookies(request.url)):
            return request
        try:
            header = await cookies.drop_other_ports(self._send, request.url, header)
        except CommandFailed:  # The tab is closing.
            header = ""
        return request._replace(headers={**request.headers, "cookie": header})

    async def _note_error_status(self, request: PageRequest, status: int, load: LoadRecord) -> None:
        url, folder = request.url, self._transport.grant.folder
        folder = folder if url.origin == FOLDER_ORIGIN else None
        is_above = await anyio.to_thread.run_sync(is_above_folder, folder, url) if folder else False
        if is_above:
            load.errors.note_refusal(request)
        # The page may have these where the folder is published.
        is_lacking = (is_above and request.kind == "stylesheet") or (
            folder and request.kind == "script" and request.may_hold_content
        )
        if is_lacking:
            load.note_gap(name_gap_kind(request), url, MISSING_FROM_FOLDER)
            load.suspect_refused_scripts()
        is_content = request.may_hold_content and not is_lacking
        load.note_error_status(request, status, is_content=is_content)
        is_local_script = request.kind == "script" and is_loopback(request.url.host)
        load.has_stale_script |= is_local_script and status == _OUTDATED_DEPENDENCY
