"""Serves MCP by streamable HTTP on loopback.

Any web page can send requests to a loopback port, so each request needs a bearer token.
"""

import fcntl
import os
import re
import secrets
import socket
import sys
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from evident.daemon.ipc import http_ports
from evident.daemon.settings import paths
from evident.evidence.errors import Unavailable

TOKEN_VARIABLE = "EVIDENT_MCP_TOKEN"
_TOKEN_FILE = "mcp-token"
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?")


async def serve(server: Server[Any], port: int) -> None:
    token, source = _load_or_create_token()
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise Unavailable(
            "port_unusable",
            f"Port {port} cannot be used ({os.strerror(error.errno or 0)}); choose another.",
        ) from None
    http_ports.register_port(paths.data_folder(), port := listener.getsockname()[1])
    url = f"http://127.0.0.1:{port}/mcp"
    print(
        f"Serving MCP at {url} for `Authorization: Bearer` with the token in {source}",
        file=sys.stderr,
        flush=True,
    )
    config = uvicorn.Config(
        _add_access_check(server.streamable_http_app(), token),
        log_level="warning",
        timeout_graceful_shutdown=2,
    )
    await uvicorn.Server(config).serve([listener])


def _load_or_create_token() -> tuple[str, str]:
    """Returns the token and where it is kept. It is saved, so a client is configured only once."""
    if configured := os.environ.get(TOKEN_VARIABLE, "").strip():
        return configured, TOKEN_VARIABLE
    paths.create_data_folder(home := paths.data_folder())
    with open(paths.open_private(home / _TOKEN_FILE), "r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not (token := file.read().strip()):
            file.write(token := secrets.token_urlsafe(32))
    return token, str(home / _TOKEN_FILE)


def _add_access_check(app: ASGIApp, token: str) -> ASGIApp:
    async def check_access(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = (
            None if scope["type"] == "lifespan" else _find_refusal(Headers(scope=scope), token)
        )
        await (refusal or app)(scope, receive, send)

    return check_access


def _find_refusal(headers: Headers, token: str) -> PlainTextResponse | None:
    host = headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):
        return PlainTextResponse("This server accepts only a loopback Host header.", 421)
    # Other loopback origins are refused too, such as a development server's page on another port.
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return PlainTextResponse("Requests from other origins are refused.", 403)
    scheme, _, offered = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secrets.compare_digest(
        offered.strip().encode(), token.encode()
    ):
        return PlainTextResponse("Send the bearer token.", 401, {"WWW-Authenticate": "Bearer"})
    return None
