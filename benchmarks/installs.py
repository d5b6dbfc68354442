"""Whether Evident works once installed: by pip and by uv, from a wheel and from a git URL.

Run as root, it does all of that as `nobody`. It needs uv, and a Python that this user can reach.
"""

import argparse
import json
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.bench import ROOT, Json

_PAGE = "<title>Shop</title><h1>Shop</h1><p>Phone support costs $42 a month.</p>"
_PASSED_ON = ("PIP_CERT", "PIP_INDEX_URL", "SSL_CERT_FILE", "UV_DEFAULT_INDEX")


@dataclass
class User:
    """Someone with a home of their own, and nothing of the checkout on any path."""

    home: Path
    name: str = ""  # of an account to become

    def __post_init__(self) -> None:
        self.home.mkdir()
        (self.home / "index.html").write_text(_PAGE)
        (self.home / ".hermes").mkdir()
        (self.home / ".hermes" / "config.yaml").write_text("{}")
        _hand_over(self.home, self.name)

    def start(self, *command: object) -> subprocess.Popen[str]:
        own = {"HOME": str(self.home), "PATH": os.defpath, "EVIDENT_OFFLINE": "true"}
        account: dict[str, Any] = {}
        if self.name:
            account = {
                "user": self.name,
                "group": pwd.getpwnam(self.name).pw_gid,
                "extra_groups": [],
            }
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.home,
            env=own | {name: os.environ[name] for name in _PASSED_ON if name in os.environ},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            **account,
        )

    def run(self, *command: object) -> str:
        said = (process := self.start(*command)).communicate()[0]
        if process.returncode:
            raise SystemExit(f"{command} exited with {process.returncode}: {said}")
        return said


def build_wheel(folder: Path) -> Path:
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(folder)]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def try_out(user: User, evident: Path) -> Json:
    """What an installation gives for a scan, an MCP client and Hermes."""
    try:
        scan = json.loads(user.run(evident, "scan", ".", "--objective", "Phone support", "--json"))
        with user.start(evident, "mcp") as server:
            client = {"name": "installs", "version": "1"}
            _ask(
                server,
                "initialize",
                protocolVersion="2025-11-25",
                capabilities={},
                clientInfo=client,
            )
            tools = _ask(server, "tools/list")["tools"]
            run = _ask(
                server, "tools/call", name="evident_inspect", arguments={"run_id": scan["run_id"]}
            )
        plugin = Path(json.loads(user.run(evident, "install", "hermes", "--json"))["path"])
        return {
            "answer": scan["matches"][0]["quote"],
            "tools": len(tools),
            "over_mcp": run["structuredContent"]["state"],
            "plugin_tools": len(json.loads((plugin / "tools.json").read_text())),
            "plugin_runs": json.loads((plugin / "installed.json").read_text())["command"][0],
        }
    finally:
        user.run(evident, "daemon", "stop", "--force")


def _hand_over(folder: Path, name: str) -> None:
    for path in (folder, *folder.rglob("*")) if name else ():
        shutil.chown(path, name)


def _ask(server: subprocess.Popen[str], method: str, **parameters: object) -> Json:
    assert server.stdin and server.stdout
    request = {"jsonrpc": "2.0", "id": method, "method": method, "params": parameters}
    print(json.dumps(request), file=server.stdin, flush=True)
    result: Json = json.loads(server.stdout.readline())["result"]
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default="/usr/bin/python3")
    python = parser.parse_args().python
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch)).chmod(0o755)
        name = "nobody" if os.geteuid() == 0 else ""
        uv = shutil.copy(shutil.which("uv") or sys.exit("Install uv first."), folder)
        subprocess.run(["git", "clone", "-q", "--no-local", ROOT, folder / "clone"], check=True)
        _hand_over(folder / "clone", name)  # git trusts no other user's repository
        sources = {"wheel": str(build_wheel(folder)), "git": f"git+{(folder / 'clone').as_uri()}"}
        for installer, source in product(("pip", "uv"), sources):
            user = User(folder / f"{installer}-{source}", name)
            if installer == "pip":
                user.run(python, "-m", "venv", ".local")
                user.run(".local/bin/pip", "install", "-q", sources[source])
            else:
                user.run(uv, "tool", "install", "-q", "--python", python, sources[source])
            print(installer, source, try_out(user, user.home / ".local/bin/evident"), flush=True)


if __name__ == "__main__":
    main()
