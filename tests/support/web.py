"""Real HTTP servers on loopback, which record what they are asked."""

import socket
import ssl
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import takewhile

_used_ports = set()


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    type: str | None = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    chunked: bool = False
    hangs: bool = False  # after its headers and body, the response never ends


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    body: bytes

    @property
    def by_scout(self):
        return "page source reader" in self.headers.get("user-agent", "")


def redirect(to, status=302):
    return Reply(status=status, headers={"Location": to})


def page(body, title="A page", head="", description=None):
    described = f"All about {title}." if description is None else description
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        f'<meta name="viewport" content="width=device-width"><meta name="description" '
        f'content="{described}">{head}</head><body>{body}</body></html>'
    )


class _Ipv6Server(ThreadingHTTPServer):
    """Also holds its port on 127.0.0.1, where `localhost` could otherwise reach another site."""

    address_family = socket.AF_INET6

    def server_bind(self):
        self._held = socket.socket()
        self._held.bind(("127.0.0.1", 0))
        self.server_address = self.server_address[0], self._held.getsockname()[1]
        super().server_bind()

    def server_close(self):
        super().server_close()
        self._held.close()


def _bind_unused_port(server_type, host):
    """Skips the ports of earlier sites, because a shared daemon remembers a site by its port."""
    while (server := server_type((host, 0), _Handler)).server_port in _used_ports:
        server.server_close()
    _used_ports.add(server.server_port)
    return server


class Site:
    """Routes map a path to markup, a Reply, or a function from the request to either.

    A function may instead yield bytes, which are sent as they are, status line and all.
    """

    def __init__(self, routes, tls: ssl.SSLContext | None = None, host="127.0.0.1"):
        self.routes = routes
        self.seen: list[Seen] = []
        self.connections = 0
        self.closing = threading.Event()
        self._is_closed = False
        site = self

        class Server(_Ipv6Server if ":" in host else ThreadingHTTPServer):
            request_queue_size = 128

            def verify_request(self, request, address):
                return not site._is_closed

            def finish_request(self, request, address):
                site.connections += 1
                secured = tls.wrap_socket(request, server_side=True) if tls else request
                with secured:
                    _Handler(secured, address, site)

            def handle_error(self, request, address):
                pass  # clients hang up, and refuse certificates, on purpose

        self._server = _bind_unused_port(Server, host)
        self.port = self._server.server_address[1]
        self.origin = f"http://{f'[{host}]' if ':' in host else host}:{self.port}"
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        self._accepting.start()

    def _accept(self):
        # `serve_forever` polls for its end, which either wastes CPU time or delays every test.
        while not self._is_closed:
            self._server.handle_request()

    @property
    def paths(self):
        return [seen.path for seen in self.seen]

    def url(self, path="/"):
        return self.origin + path

    def close(self):
        self.closing.set()
        if self._is_closed:
            return
        self._is_closed = True
        socket.create_connection(self._server.server_address[:2]).close()  # This wakes the thread.
        self._accepting.join()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        site = self.server
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        site.seen.append(seen := Seen(self.command, self.path, headers, body))
        route = site.routes.get(self.path, site.routes.get(self.path.partition("?")[0]))
        reply = route(seen) if callable(route) else route
        if isinstance(reply, Iterator):
            self.close_connection = True
            for piece in takewhile(lambda _: not site.closing.is_set(), reply):
                self.wfile.write(piece)
            return
        if reply is None:
            reply = Reply(page("<h1>Not found</h1>", "Not found"), 404)
        self.send(reply if isinstance(reply, Reply) else Reply(reply))

    do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = do_OPTIONS = answer

    def send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        typed = {"Content-Type": reply.type} if reply.type else {}
        streams = reply.chunked or reply.hangs
        framing = {"Transfer-Encoding": "chunked"} if streams else {"Content-Length": len(body)}
        for name, value in {**typed, **framing, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if not streams:
            self.wfile.write(body)
            return
        for start in range(0, len(body), 7):
            chunk = body[start : start + 7]
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        if reply.hangs:
            self.server.closing.wait()
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


def unused_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
