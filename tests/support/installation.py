"""Builds the wheel and tries an installed copy of Evident. `benchmarks.installs` uses it too."""

import json
import os
import pwd
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evident.daemon.settings.paths import CODE

Json = dict[str, Any]
_PAGE = "<title>Shop</title><h1>Shop</h1><p>Phone support costs $42 a month.</p>"
_ASKED = "What does phone support cost?"
_PASSED_ON = ("PIP_CERT", "PIP_INDEX_URL", "SSL_CERT_FILE", "UV_DEFAULT_INDEX", "HF_HUB_")


@dataclass
class User:
    """A user with a new home folder, and with no part of the checkout on any path."""

    home: Path
    name: str = ""  # The account that runs the commands, if it is not the current one.

    def __post_init__(self) -> None:
        self.home.mkdir()
        (self.home / "index.html").write_text(_PAGE)
        (self.home / ".hermes").mkdir()
        (self.home / ".hermes" / "config.yaml").write_text("{}")
        change_owner(self.home, self.name)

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
            env=own | {name: v for name, v in os.environ.items() if name.startswith(_PASSED_ON)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            **account,
        )

    def run(self, *command: object) -> str:
        output = (process := self.start(*command)).communicate()[0]
        if process.returncode:
            raise SystemExit(f"{command} exited with {process.returncode}: {output}")
        return output


def build_wheel(folder: Path) -> Path:
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(folder)]
    subprocess.run(command, cwd=CODE, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def try_installation(user: User, evident: Path) -> Json:
    """Runs a scan, an MCP client and the Hermes installer, and returns what each one gave."""
    try:
        scan = json.loads(user.run(evident, "scan", ".", "--objective", _ASKED, "--json"))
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
            "status": scan["buyer_questions"][0]["status"],
            "says_by_keyword": "by keyword" in Path(scan["report_path"]).read_text(),
            "tools": len(tools),
            "over_mcp": run["structuredContent"]["state"],
            "plugin_tools": len(json.loads((plugin / "tools.json").read_text())),
            "plugin_runs": json.loads((plugin / "installed.json").read_text())["command"][0],
        }
    finally:
        user.run(evident, "daemon", "stop", "--force")


def change_owner(folder: Path, name: str) -> None:
    for path in (folder, *folder.rglob("*")) if name else ():
        shutil.chown(path, name)


def _ask(server: subprocess.Popen[str], method: str, **parameters: object) -> Json:
    assert server.stdin and server.stdout
    request = {"jsonrpc": "2.0", "id": method, "method": method, "params": parameters}
    print(json.dumps(request), file=server.stdin, flush=True)
    result: Json = json.loads(server.stdout.readline())["result"]
    return result
