"""Writes the configuration with which each MCP client starts Evident's server.

Most clients give a server only the variables that its configuration lists. A variable that may hold
a secret is listed by its name, in that client's syntax, and its value is never written.
"""

import json
import os
import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple

from evident.daemon.ipc.greeting import build_greeting, list_secret_variables
from evident.daemon.settings import paths
from evident.daemon.settings.load import list_setting_variables

_OPT_IN = "EVIDENT_BROWSER_ENABLED"
# These say where the browser, the search models and the trusted certificates are.
_PATH_VARIABLES = ("XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR")
_CODEX_STARTUP_SECONDS = 60  # Its default of 10 is too short for a first start.


class ServerLaunch(NamedTuple):
    command: Sequence[str]
    environment: dict[str, str]  # None of these values is a secret.
    secret_variables: tuple[str, ...]  # The settings name these, such as the model's key.
    shell_variables: tuple[str, ...]  # These are the settings and proxies that this shell exports.

    def to_json(self, reference: str = "") -> dict[str, Any]:
        """Returns the server's entry. `reference` is how the client refers to a variable, NAME."""
        names = self.secret_variables if reference else ()
        references = {name: reference.replace("NAME", name) for name in names}
        program, *arguments = self.command
        return {"command": program, "args": arguments, "env": self.environment | references}


def describe_launch(command: Sequence[str]) -> ServerLaunch:
    """Returns what a server needs in order to have the data and the settings of this command."""
    greeting, profile = build_greeting(), paths.profile()
    environment = {_OPT_IN: "true"}
    if profile:
        environment[paths.PROFILE_VARIABLE] = str(profile)
    else:
        environment["EVIDENT_HOME"] = str(paths.data_folder())
    environment |= {name: os.environ[name] for name in _PATH_VARIABLES if name in os.environ}
    proxies = [name for name in os.environ if greeting.proxies and name.lower().endswith("_proxy")]
    exported = {*list_setting_variables(os.environ), *proxies} - {_OPT_IN}
    return ServerLaunch(
        command, environment, list_secret_variables(greeting.settings), tuple(sorted(exported))
    )


def write_configurations(launch: ServerLaunch) -> dict[str, str]:
    """Returns each client's configuration, under its name and the file that it goes in."""

    def write_json(reference: str = "") -> str:
        return json.dumps({"mcpServers": {"evident": launch.to_json(reference)}})

    return {
        "Claude Code": _write_claude_code_command(launch),
        "Claude Desktop (claude_desktop_config.json)": write_json(),
        "Codex (~/.codex/config.toml)": _write_codex_table(launch),
        "Cursor (~/.cursor/mcp.json)": write_json("${env:NAME}"),
        "Gemini CLI (~/.gemini/settings.json)": write_json("${NAME}"),
        "VS Code (.vscode/mcp.json)": json.dumps(
            {"servers": {"evident": {"type": "stdio", **launch.to_json("${env:NAME}")}}}
        ),
    }


def _write_claude_code_command(launch: ServerLaunch) -> str:
    """Claude Code passes its whole environment to a server, so no secret needs to be listed."""
    options = (part for pair in launch.environment.items() for part in ("--env", "=".join(pair)))
    return shlex.join(
        ["claude", "mcp", "add", "--scope", "user", "evident", *options, "--", *launch.command]
    )


def _write_codex_table(launch: ServerLaunch) -> str:
    """`codex mcp add` has no option for `env_vars`, so this is a table for the file."""
    import tomlkit  # It is slow to import.

    server = launch.to_json() | {
        "env_vars": [*launch.secret_variables, *launch.shell_variables],
        "startup_timeout_sec": _CODEX_STARTUP_SECONDS,
    }
    return tomlkit.dumps({"mcp_servers": {"evident": server}}).strip()
