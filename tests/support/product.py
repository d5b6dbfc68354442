"""Drives the real daemon, over its socket as a front end does, or through the real command."""

import json
import os
import socket
import subprocess
import sys
import time
from ast import literal_eval
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from unittest import mock

import psutil
from click.testing import CliRunner

from evident.daemon import cli
from evident.daemon.ipc.client import Client
from evident.daemon.ipc.protocol import Call, Greeting
from evident.daemon.settings import paths

COMMAND = [sys.executable, "-P", "-m", "evident.daemon.cli"]
# bin/test installs both.
HERMES = Path(sys.prefix) / "hermes" / "bin"
NODE_TOOLS = paths.CODE / "node_modules" / ".bin"


def descendants(pid, flag, but="\0"):
    """Returns the descendants whose command line contains `flag` and does not contain `but`."""
    found = []
    for process in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):  # Chromium's helpers come and go.
            command = " ".join(process.cmdline())
            found += [process] * (flag in command and but not in command)
    return found


def eventually(condition, seconds=30):
    """Waits until the condition returns a true value, and returns that value."""
    deadline = time.monotonic() + seconds
    while True:
        began = time.monotonic()
        if value := condition():
            return value
        assert time.monotonic() < deadline, "the condition never came true"
        # A costly condition is checked less often, or it would slow down what it waits for.
        time.sleep(min(0.02 + 4 * (time.monotonic() - began), 0.25))


class Evident:
    """A data folder and its daemon. It is offline, unless it is started with a scripted network."""

    def __init__(self, folder: Path, *, offline=True):
        self.home = folder
        self.offline = offline
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith("EVIDENT_") and k != "CI"
        }
        self.environment = {**inherited, "EVIDENT_HOME": str(folder), "EVIDENT_OFFLINE": "true"}
        self._daemon = self._patching = None

    def start(self, environment=(), patch=(), **options):
        """Starts the daemon with changes that no setting can make.

        `patch` maps the dotted names of constants to new values, and `options` go to `main.run`.
        """
        # A scripted network is a module of the tests, which the daemon and its workers import.
        variables = {**self.environment, "PYTHONPATH": str(paths.CODE), **dict(environment)}
        self._close_patching()
        self._patching, theirs = socket.socketpair()
        with theirs:
            given = repr((str(self.home), dict(patch), options, theirs.fileno()))
            self._daemon = subprocess.Popen(
                [sys.executable, "-P", "-m", "tests.support.patched_daemon", given],
                env=variables,
                pass_fds=[theirs.fileno()],
            )
        eventually(Client(self.home).is_running)
        return self._daemon

    def start_without_spare_pages(self):
        self.start(network="tests.support.no_spare_pages:build_network")
        return self

    @contextmanager
    def patched(self, patch):
        """Changes constants for a while, in a daemon that `start` started."""
        earlier = self._set_constants(patch)
        try:
            yield
        finally:
            self._set_constants(earlier)

    def _set_constants(self, values):
        self._patching.sendall(repr(values).encode())
        return literal_eval(self._patching.recv(4096).decode())

    def _close_patching(self):
        if self._patching:
            self._patching.close()

    def stop(self):
        client = Client(self.home)
        if client.is_running():
            client.call(Greeting(operator=True), Call(tool="stop"))
            client.wait_until_stopped()
        if self._daemon:
            self._daemon.wait()
        self._close_patching()

    def call(self, tool, arguments=(), settings=(), *, wait=None, **greeting):
        # If the scripted daemon had died, this call would start one that has the real network.
        assert self.offline or self._daemon.poll() is None
        greeting = {"operator": True, "result_limit": None, **greeting}
        settings = {"offline": self.offline, **dict(settings)}
        return Client(self.home).call(
            Greeting(settings=settings, **greeting),
            Call(tool=tool, arguments=dict(arguments), wait=wait),
        )

    def record(self, result):
        """Returns the full record of the run that a result is about."""
        assert "run_id" in result, result
        return self.call("record", {"run_id": result["run_id"]})

    def scan(self, url, objective=None, settings=(), variables=(), **arguments):
        arguments = {"url": url, "objective": objective, **arguments}
        return self.record(
            self.call("evident_scan", arguments, settings, variables=dict(variables))
        )

    def browse(self, url, *steps, expect=(), settings=(), **plan):
        opening = {"action": "open", "url": url, "assertions": [sees(text) for text in expect]}
        plan = {"mode": "browser", "objective": "Look", "steps": [opening, *steps], **plan}
        return self.record(self.call("evident_browse", {"plan": plan}, settings))

    def look(self, url, **options):
        """Opens `url` in a run of its own, and returns that one step."""
        record = self.browse(url, **options)
        assert record["state"] == "complete", record.get("detail")
        return record["steps"][0]

    def observe(self, url, text, settings=()):
        """Checks over HTTP that a page contains `text`, and returns the run's full record."""
        step = {"url": url, "assertions": [{"kind": "text_contains", "expected": text}]}
        plan = {"mode": "http", "objective": "Look", "steps": [step]}
        return self.record(self.call("evident_observe", {"plan": plan}, settings))

    def cli(self, *arguments, environment=(), cwd=None):
        """Runs the real command in a process of its own."""
        return subprocess.run(
            [*COMMAND, *arguments],
            env={**self.environment, **dict(environment)},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )

    def json(self, *arguments, environment=(), cwd=None):
        """Runs the command's code in this process, to save starting Python, and parses its JSON.

        It changes the environment and the working folder meanwhile, so only one thread may use it.
        """
        with (
            mock.patch.dict(os.environ, {**self.environment, **dict(environment)}, clear=True),
            mock.patch.object(sys, "argv", ["evident", *map(str, arguments), "--json"]),
            chdir(cwd or "."),
            CliRunner().isolation() as (stdout, *_),
        ):
            cli._run()
            return json.loads(stdout.getvalue())

    @property
    def socket(self):
        return paths.socket_path(self.home)


def sees(text):
    return {"kind": "visible_text", "expected": text}


def follow(href, *texts):
    return {"action": "follow_href", "href": href, "assertions": [sees(text) for text in texts]}


def use(step, text):
    """Returns an action that activates the control which `step` lists under this text."""
    [control] = [c for c in step["controls"] if c["text"] == text]
    active = {"kind": "control_active", "expected": True}
    return {"action": "activate_control", "control": control, "assertions": [active]}


def texts(step):
    return [element["text"] for element in step["elements"]]


def outcomes(step):
    return [assertion["outcome"] for assertion in step["assertions"]]
