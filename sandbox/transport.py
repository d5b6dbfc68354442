"""Makes every request to a site. Each is checked against the grant, pinned, bounded and charged.

It follows no redirect and keeps no cookie: callers send each hop through it again.
"""

import io
import ssl
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import anyio
import httpcore2

from evident.evidence.capture import request_log
from evident.evidence.capture.budget import Budget
from evident.evidence.capture.urls import Url, parse
from evident.evidence.errors import Exhausted, Overdue, Problem, Refusal, SiteFault
from evident.sandbox import decompress, static_site
from evident.sandbox.dialing import PinnedBackend, ResolveHost
from evident.sandbox.file_target import FileTarget
from evident.sandbox.grant import FOLDER_ORIGIN, Grant, RequestPurpose
from evident.sandbox.network import Network
from evident.sandbox.response import Response
from evident.sandbox.urls import without_secrets

MAX_REDIRECTS = 3
MAX_HEADER_BYTES = 16 * 1024
REQUEST_SECONDS = 20
_CONNECT_SECONDS = 10
_TRANSFERS_PER_ORIGIN = 6  # as browsers allow
_ENCODED_SHARE = 3  # times a body's limit, which allows for two useless layers and their framing


class Transport:
    """Sends one run's requests, charges them to its budget, and logs them."""

    def __init__(
        self, grant: Grant, budget: Budget, resolve: ResolveHost, network: Network
    ) -> None:
        self.grant = grant
        self.log = request_log.RequestLog()
        self._budget = budget
        self._file = (
            FileTarget(Path(grant.folder), parse(grant.file_url))
            if grant.folder and grant.file_url
            else None
        )
        self._backend = PinnedBackend(resolve, network.dial)
        self._pool = httpcore2.AsyncConnectionPool(
            ssl_context=network.tls,
            network_backend=self._backend,
            max_connections=32,
            keepalive_expiry=30,
        )
        self._slots_by_origin: defaultdict[str, anyio.Semaphore] = defaultdict(
            partial(anyio.Semaphore, _TRANSFERS_PER_ORIGIN)
        )

    async def aclose(self) -> None:
        with anyio.CancelScope(shield=True):
            await self._pool.aclose()

    async def fetch(
        self,
        url: Url,
        need: RequestPurpose,
        *,
        kind: str,
        headers: Mapping[str, str],
        max_bytes: int,
        post: bytes | None = None,
    ) -> Response:
        """Sends a GET, or a POST where the operator has declared that to be a read."""
        try:
            self.grant.permit(url, need)
            if post is not None and url.origin + url.path not in self.grant.read_posts:
                raise Refusal("not_a_read", "POST is sent only to URLs in read_posts.")
            self._budget.spend("requests")
            if url.origin == FOLDER_ORIGIN and self.grant.folder:
                is_page = "text/html" in headers.get("accept", "")
                response = await self._read_folder(
                    url, Path(self.grant.folder), kind, is_page, max_bytes
                )
            else:
                async with self._slots_by_origin[url.origin]:
                    response = await self._exchange(url, headers, max_bytes, post)
        except Problem as problem:
            ours = isinstance(problem, Refusal | Exhausted)
            self.log_request(
                url.href, "refused" if ours else "failed", kind, problem.detail, problem.code
            )
            raise
        except anyio.get_cancelled_exc_class():
            self.log_request(
                url.href, "interrupted", kind, "It had not finished when the run moved on."
            )
            raise
        self.log_response(response, "fetched", kind)
        return response

    def log_request(
        self, href: str, outcome: request_log.RequestState, kind: str, reason: str, code: str = ""
    ) -> None:
        """Logs a request that has no response."""
        self.log.record(
            request_log.LoggedRequest(without_secrets(href), outcome, reason, kind, code=code)
        )

    def log_response(
        self, response: Response, outcome: request_log.RequestState, kind: str
    ) -> None:
        transfer = response.transfer
        self.log.record(
            request_log.LoggedRequest(
                without_secrets(response.url.document),
                outcome,
                kind=kind,
                status=response.status,
                mime=transfer.mime,
                size=transfer.size,
                peer=transfer.peer,
                sha256=transfer.sha256,
            )
        )

    async def _read_folder(
        self, url: Url, root: Path, kind: str, is_page: bool, max_bytes: int
    ) -> Response:
        serve = (
            partial(self._file.serve, kind=kind) if self._file else partial(static_site.serve, root)
        )
        read = partial(serve, url, is_page=is_page, max_bytes=max_bytes)
        response = await anyio.to_thread.run_sync(read)
        self._meter(url, max_bytes)(response.body)
        return response

    async def _exchange(
        self, url: Url, headers: Mapping[str, str], max_bytes: int, post: bytes | None
    ) -> Response:
        sent = {
            "host": url.origin.partition("//")[2],
            "accept-encoding": decompress.ACCEPTED,
            **headers,
            **self.grant.origin_headers.get(url.origin, {}),
        }
        target = httpcore2.URL(
            scheme=url.scheme,
            host=url.host.strip("[]"),
            port=int(url.port) if url.port else None,
            target=url.path + url.query,
        )
        try:
            with anyio.fail_after(REQUEST_SECONDS):
                async with self._pool.stream(
                    "GET" if post is None else "POST",
                    target,
                    headers=[(name.encode(), value.encode()) for name, value in sent.items()],
                    content=post,
                    extensions={"timeout": {"connect": _CONNECT_SECONDS}},
                ) as reply:
                    return await self._read(url, reply, max_bytes)
        except (TimeoutError, httpcore2.TimeoutException):
            raise Overdue(
                "site_too_slow", f"{url.origin} did not answer in time.", "try again later."
            ) from None
        except (httpcore2.NetworkError, httpcore2.ProtocolError, ssl.SSLError) as error:
            raise _explain_error(url, error) from None

    async def _read(self, url: Url, reply: httpcore2.Response, max_bytes: int) -> Response:
        if sum(len(name) + len(value) + 4 for name, value in reply.headers) > MAX_HEADER_BYTES:
            raise _headers_too_large(url)
        headers = tuple(
            (name.decode("latin-1").lower(), value.decode(errors="replace"))
            for name, value in reply.headers
            if name.lower() != b"set-cookie"
        )
        peer = self._backend.peers.get(url.host.strip("[]"), "")
        head = Response(url, reply.status, headers, b"", peer)
        if head.mime == "text/event-stream":
            raise Refusal("event_stream", "Event streams never end, so they are not read.")
        decoder = decompress.build_decoder(
            head.header("content-encoding"), _encoded_limit(url, max_bytes)
        )
        meter, body = self._meter(url, max_bytes), io.BytesIO()
        async for chunk in reply.aiter_stream():
            for piece in decoder.decode(chunk):
                body.write(meter(piece))
                await anyio.lowlevel.checkpoint()  # one chunk can hold minutes of decoding
        response = Response(url, reply.status, headers, body.getvalue(), peer)
        # Browsers forgive a compressed stream that lacks its end, so a whole page is accepted.
        is_unfinished = response.body and response.is_html and not decoder.has_ended()
        if is_unfinished and b"</html>" not in response.body.lower():
            raise SiteFault(
                "bad_response",
                f"{url.origin}{url.path} broke off before its end.",
                "check the server.",
            )
        return response

    def _meter(self, url: Url, max_bytes: int) -> Callable[[bytes], bytes]:
        """Returns a function that charges decoded bytes.

        They stay charged if the transfer fails.
        """
        size = 0

        def count(piece: bytes) -> bytes:
            nonlocal size
            size += len(piece)
            self._budget.spend("body_bytes", len(piece))
            if size > max_bytes:
                raise _too_large(url, max_bytes)
            return piece

        return count


def too_many_redirects_error(url: str) -> Refusal:
    return Refusal(
        "too_many_redirects",
        f"{url} is still redirecting after {MAX_REDIRECTS} hops.",
        "give the final address, or fix the loop.",
    )


def _encoded_limit(url: Url, max_bytes: int) -> Callable[[int], None]:
    left = _ENCODED_SHARE * max_bytes

    def take(size: int) -> None:
        nonlocal left
        if (left := left - size) < 0:
            raise _too_large(url, max_bytes)

    return take


def _too_large(url: Url, max_bytes: int) -> Refusal:
    return Refusal(
        "response_too_large",
        f"{url.origin}{url.path} is larger than the limit of {max_bytes:,} bytes.",
        "raise the plan's limit, max_response_bytes or max_source_bytes.",
    )


def _headers_too_large(url: Url) -> Refusal:
    return Refusal(
        "headers_too_large",
        f"{url.origin} sent over {MAX_HEADER_BYTES // 1024} KiB of headers.",
        "trim them.",
    )


def _explain_error(url: Url, error: BaseException) -> Problem:
    cause: BaseException | None = error
    while cause is not None:
        if getattr(cause, "error_status_hint", None) == 431:  # h11 stopped before their end
            return _headers_too_large(url)
        if isinstance(cause, ssl.SSLCertVerificationError):
            reason = str(getattr(cause, "verify_message", None) or cause).rstrip(".")
            return SiteFault(
                "bad_certificate",
                f"The TLS certificate of {url.host} is not valid ({reason}).",
                "renew it, or add its authority to this machine's trust store.",
            )
        if isinstance(cause, ssl.SSLError):
            return SiteFault(
                "tls_failed",
                f"{url.origin} did not complete a TLS handshake.",
                "check that it serves HTTPS.",
            )
        # httpcore2 re-raises `from None`, and keeps the cause as its argument.
        wrapped = next((a for a in cause.args if isinstance(a, BaseException)), None)
        cause = wrapped or cause.__cause__
    if isinstance(error, httpcore2.ConnectError):
        return SiteFault(
            "connection_refused",
            f"The connection to {url.origin} was refused.",
            "check the address and that the server is running.",
        )
    return SiteFault(
        "bad_response",
        f"{url.origin} broke off its response or does not speak HTTP.",
        "check the scheme, the port and the server.",
    )
