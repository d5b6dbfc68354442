"""What benchmarks share: a throwaway Evident, loopback servers, and their arguments."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from evident.daemon.ipc.client import Client
from evident.daemon.ipc.protocol import Call, Greeting

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / "benchmarks" / ".cache"
_NOT_INHERITED = ("EVIDENT_", "CI", "PYTHONDONTWRITEBYTECODE")
Json = dict[str, Any]


class Evident:
    """The real command, offline, with a data folder of its own."""

    def __init__(self, home: str, **settings: object) -> None:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
        self.home = Path(home)
        own = {"home": home, "offline": True, **settings}
        self.environment = inherited | {f"EVIDENT_{n.upper()}": str(v) for n, v in own.items()}

    def __call__(self, *arguments: str, stdin: str = "") -> Json:
        command = [sys.executable, "-P", "-m", "evident.daemon.cli", *arguments, "--json"]
        done = subprocess.run(
            command, env=self.environment, input=stdin, capture_output=True, text=True
        )
        result: Json = json.loads(done.stdout)
        return result

    def call(self, tool: str, **arguments: object) -> Json:
        """Over the daemon's socket, as a front end that is already running does."""
        greeting = Greeting(settings={"offline": True}, operator=True)
        return Client(self.home).call(greeting, Call(tool=tool, arguments=arguments))

    def scan(self, *arguments: str) -> Json:
        """The full record of a scan with default budgets."""
        result = self("scan", *arguments)
        if "run_id" not in result:
            raise SystemExit(result["detail"])
        return self("inspect", result["run_id"], "--full")


@contextmanager
def fresh_evident(**settings: object) -> Iterator[Evident]:
    with tempfile.TemporaryDirectory() as home:
        evident = Evident(home, **settings)
        try:
            yield evident
        finally:
            evident("daemon", "stop", "--force")


class _Files(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def end_headers(self) -> None:
        self.send_header("Access-Control-Allow-Origin", "*")  # so that a folder can be an app's API
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request: object, client_address: object) -> None:
        pass  # a browser that moves on resets its connections


def serving(
    folder: Path,
    charset: str = "",
    delay: float = 0,
    failing: Collection[str] = (),
    on_request: Callable[[str], None] = lambda _: None,
) -> AbstractContextManager[str]:
    """A path that starts with one of `failing` gets an error. The caller may change that list.

    `on_request` is given each request's user agent.
    """

    class Files(_Files):
        extensions_map = {".html": f"text/html; charset={charset}"} if charset else {}

        def do_GET(self) -> None:
            on_request(self.headers.get("user-agent", ""))
            time.sleep(delay)
            if self.path.startswith(tuple(failing)):
                return self.send_error(503)
            return super().do_GET()

    return _listening(partial(Files, directory=str(folder)))


@contextmanager
def model_endpoint(reply_to: Callable[[Json], str]) -> Iterator[str]:
    """An OpenAI-compatible base URL."""

    class Completions(_Files):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            choice = {"message": {"role": "assistant", "content": reply_to(request)}}
            body = json.dumps({"model": request["model"], "choices": [choice]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with _listening(Completions) as origin:
        yield f"{origin}/v1"


@contextmanager
def receiving_alerts(alerts: list[Json]) -> Iterator[str]:
    """An apprise address. What is sent to it is added to `alerts`."""

    class Alerts(_Files):
        def do_POST(self) -> None:
            alerts.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(204)
            self.end_headers()

    with _listening(Alerts) as origin:
        yield origin.replace("http", "json", 1)


@contextmanager
def _listening(handler: Callable[..., SimpleHTTPRequestHandler]) -> Iterator[str]:
    with _Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def add_site_list(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sites", type=Path, help="the list of sites, each with its tasks")
    parser.add_argument("folder", type=Path, help="a folder with one unpacked site in each folder")


def parse_folder(description: str | None, holds: str) -> Path:
    """Reads the arguments of a benchmark that takes only a folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help=f"the folder that holds {holds}")
    return Path(parser.parse_args().folder).resolve()
