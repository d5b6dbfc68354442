"""Serve the jailed Chromium through a Playwright server on loopback, and print its address."""

import argparse
import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from evidence.problem import Problem
from sandbox.browsers import find_browser
from sandbox.jail import build_jail, launch_failure
from sandbox.scratch import scratch_folder


def serve(browser: Path, port: int, path: str) -> None:
    with scratch_folder() as scratch:
        jail = build_jail(browser, Path(tempfile.mkdtemp(dir=scratch)))
        options = {
            "host": "127.0.0.1",
            "port": port,
            "wsPath": path,
            "executablePath": jail.command[0],
            "args": jail.command[1:],
            "env": jail.environment,
            "ignoreDefaultArgs": True,
            "chromiumSandbox": True,
            "headless": False,  # the jail's own flags make it headless
        }
        (config := scratch / "server.json").write_text(json.dumps(options))
        config.chmod(0o600)
        command = [
            sys.executable,
            "-P",
            "-m",
            "playwright",
            "launch-server",
            "--browser",
            "chromium",
        ]
        with subprocess.Popen(
            [*command, "--config", config],
            env={**os.environ, "TMPDIR": str(scratch)},
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as server:
            stopped = False

            def stop(*_: object) -> None:
                nonlocal stopped
                stopped = True
                os.killpg(server.pid, signal.SIGINT)

            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, stop)
            _, log = server.communicate()
    if "EADDRINUSE" in log:
        sys.exit(f"Port {port} is taken; choose another with --port.")
    if not stopped:
        raise launch_failure(browser, log)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m sandbox.worker", description=__doc__)
    parser.add_argument("--port", type=int, default=9777)
    parser.add_argument("--path", help="the address's secret part; random unless given")
    parser.add_argument("--browser-path")
    options = parser.parse_args()
    try:
        serve(
            find_browser(options.browser_path), options.port, options.path or secrets.token_hex(16)
        )
    except Problem as problem:
        sys.exit(problem.detail)


if __name__ == "__main__":
    main()
