"""Whether default budgets scan a real Next.js build and a real Vite dev server completely."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.bench import Evident, fresh_evident, serving

APPS = Path(__file__).with_name("apps")
QUIET = {"NEXT_TELEMETRY_DISABLED": "1", "CI": "1"}
# Both apps have these: on the entry page, after a client-side route, and behind two controls.
EXPECTED = ("Fresh tea, every month", "$29 / month", "$24 / month", "for up to three months")


def installed(name: str, scratch: str) -> Path:
    folder = Path(shutil.copytree(APPS / name, Path(scratch, name)))
    subprocess.run(["npm", "install", "--silent"], cwd=folder, check=True)
    return folder


@contextmanager
def running(folder: Path, *command: str, **variables: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with subprocess.Popen(
        ["npx", "--no", "--", *command, "--port", str(port)],
        cwd=folder,
        env={**os.environ, **QUIET, **variables},
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    ) as server:
        try:
            while server.poll() is None and not _is_listening(port):
                time.sleep(0.1)
            yield f"http://localhost:{port}"
        finally:
            os.killpg(server.pid, signal.SIGTERM)


def _is_listening(port: int) -> bool:
    try:
        socket.create_connection(("localhost", port)).close()
    except OSError:
        return False
    return True


def measure(evident: Evident, folder: Path, origin: str) -> bool:
    version = json.loads((folder / "node_modules" / folder.name / "package.json").read_text())[
        "version"
    ]
    began = time.monotonic()
    record = evident.scan(origin)
    seconds = time.monotonic() - began
    pictured = [e["text"] for step in record["steps"] for e in step["elements"] if e["box"]]
    found = sum(any(text in element for element in pictured) for text in EXPECTED)
    degraded = [reason for step in record["steps"] for reason in step["degraded"]]
    print(
        f"{folder.name} {version}: {record['state']}, {record['spent']['pages']} pages, {found} of "
        f"{len(EXPECTED)} passages pictured, {len(degraded)} degraded, limits reached "
        f"{record['limits_reached']}, requests {record['request_counts']}, {seconds:.1f} s",
        *degraded,
    )
    is_whole = record["state"] == "complete" and not (degraded or record["limits_reached"])
    return is_whole and found == len(EXPECTED)


def main() -> None:
    with fresh_evident() as evident, tempfile.TemporaryDirectory() as scratch:
        app = installed("next", scratch)
        build = ["npx", "--no", "--", "next", "build"]
        subprocess.run(
            build, cwd=app, env={**os.environ, **QUIET}, check=True, stdout=subprocess.DEVNULL
        )
        with running(app, "next", "start", "--hostname", "127.0.0.1") as origin:
            results = [measure(evident, app, origin)]

        app = installed("vite", scratch)
        Path(scratch, "prices.json").write_text('{"monthly": 29, "annual": 24}')
        with serving(Path(scratch)) as api, running(app, "vite", VITE_API=api) as origin:
            evident("authorize", api)
            results.append(measure(evident, app, origin))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
