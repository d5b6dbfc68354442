"""Serves the jailed Chromium through a Playwright server on loopback, and prints its address."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from evident.evidence.errors import Unavailable
from evident.sandbox.jail import build_jail, explain_launch_failure
from evident.sandbox.temp_profiles import scratch_folder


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
        raise Unavailable("port_taken", f"Port {port} is taken; choose another with --port.")
    if not stopped:
        raise explain_launch_failure(browser, log)
