"""Commands that connect Evident to an agent's host."""

import hashlib
import json
import os
import shlex
import sys
from importlib.metadata import files
from pathlib import Path
from typing import Any

import click

from evident.daemon.cli.output import terminal
from evident.daemon.cli.reply import make_reply
from evident.daemon.ipc.greeting import typed_command
from evident.daemon.results.local import McpConfiguration, PluginInstalled
from evident.daemon.settings import paths
from evident.evidence.errors import Unavailable

RECORD = "installed.json"
OPT_INS = {
    "browser_enabled": "lets the agent's tools open websites in a jailed browser on this machine",
    "allow_model_interpretation": "lets them send page text to a model, which may cost money",
}


@click.command()
@click.option(
    "--http", "port", metavar="PORT", type=click.IntRange(0, 65535), help="Use this loopback port."
)
@terminal.common_options
def mcp(port: int | None) -> None:
    """Serve the tools over MCP: on standard input and output, or by HTTP with a bearer token."""
    # The MCP server is a layer above the CLI, so it replaces this process and is not imported.
    over_http = [] if port is None else [str(port)]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "evident.mcp_server", *over_http])


@click.group()
def install() -> None:
    """Connect Evident to Hermes, or to an MCP client."""


@install.command("hermes")
@terminal.common_options
def install_hermes() -> int:
    """Put the plugin into a Hermes profile, and enable it."""
    from evident.daemon.settings import hermes_profile

    profile = paths.profile() or hermes_profile.profile_home(None)
    folder = profile / "plugins" / paths.PLUGIN_NAME
    hermes_profile.read(profile)  # A broken config.yaml raises before anything is written.
    _copy_plugin(folder)

    def enable(config: Any) -> None:
        plugins = hermes_profile.section(config, "plugins")
        if paths.PLUGIN_NAME not in (enabled := hermes_profile.listed(plugins.get("enabled"))):
            plugins["enabled"] = [*enabled, paths.PLUGIN_NAME]
        if paths.PLUGIN_NAME in (disabled := hermes_profile.listed(plugins.get("disabled"))):
            plugins["disabled"] = [name for name in disabled if name != paths.PLUGIN_NAME]

    hermes_profile.edit(profile, enable)
    hermes = hermes_profile.hermes_command(profile)

    def show(_: PluginInstalled) -> None:
        terminal.line(f"The plugin is in {folder}, and enabled.\n")
        terminal.line(f"Two settings under {'.'.join(hermes_profile.SETTINGS_KEYS)} are still off:")
        for name, effect in OPT_INS.items():
            terminal.line(f"\n  {hermes} evident config set {name} true\n    {effect}")
        terminal.line("\nThen ask Hermes: Is this evident?")

    return terminal.finish(make_reply(PluginInstalled(path=str(folder), opt_ins=OPT_INS)), show)


@install.command("mcp")
@terminal.common_options
def install_mcp() -> int:
    """Print the configuration for each MCP client. It changes nothing."""
    kept = ("EVIDENT_HOME", paths.PROFILE_VARIABLE)
    environment = {"EVIDENT_BROWSER_ENABLED": "true"} | {
        k: os.environ[k] for k in kept if k in os.environ
    }
    program, *arguments = command = [*_evident_command(), "mcp"]
    server = {"command": program, "args": arguments, "env": environment}
    exports = [part for pair in environment.items() for part in ("--env", "=".join(pair))]
    launch = ["evident", *exports, "--", *command]
    clients = {
        "Claude Code": shlex.join(["claude", "mcp", "add", "--scope", "user", *launch]),
        "Codex": shlex.join(["codex", "mcp", "add", *launch]),
        "Cursor (~/.cursor/mcp.json)": json.dumps({"mcpServers": {"evident": server}}),
        "VS Code (.vscode/mcp.json)": json.dumps(
            {"servers": {"evident": {"type": "stdio", **server}}}
        ),
    }

    def show(_: McpConfiguration) -> None:
        for client, configuration in clients.items():
            terminal.line(client, bold=True)
            terminal.line(f"{configuration}\n")
        terminal.line(
            f"EVIDENT_BROWSER_ENABLED=true is your opt-in: it {OPT_INS['browser_enabled']}. They "
            f"visit public sites anonymously, and a local one only after `{typed_command()} "
            "authorize localhost:PORT`. Without it, those tools refuse."
        )

    return terminal.finish(make_reply(McpConfiguration(server=server, clients=clients)), show)


def _evident_command() -> list[str]:
    """Returns the command by its full path, since hosts start servers with little on their PATH."""
    launcher = paths.CODE / "bin" / "evident"
    if not launcher.exists():
        [script] = (path for path in files("evident-evidence") or () if path.name == "evident")
        return [os.path.normpath(script.locate())]
    if venv := os.environ.get("EVIDENT_VENV"):
        return ["/usr/bin/env", f"EVIDENT_VENV={os.path.abspath(venv)}", str(launcher)]
    return [str(launcher)]


def _copy_plugin(folder: Path) -> None:
    """Copies the plugin's files. It refuses if one has been changed since the last install."""
    source = paths.CODE / "hermes_plugin"
    sources = (
        path for path in source.rglob("*") if path.is_file() and "__pycache__" not in path.parts
    )
    ours = {str(path.relative_to(source)): path.read_bytes() for path in sources}
    try:
        earlier: dict[str, str] = json.loads((folder / RECORD).read_text())["files"]
    except (OSError, ValueError, KeyError):
        earlier = {}
    present = {
        name: _hash((folder / name).read_bytes())
        for name in {*ours, *earlier}
        if (folder / name).exists()
    }
    hashes = {name: _hash(content) for name, content in ours.items()}
    if changed := sorted(
        n for n, found in present.items() if found not in (hashes.get(n), earlier.get(n))
    ):
        raise Unavailable(
            "plugin_changed",
            f"{folder} has changes of its own in {', '.join(changed)}, so nothing was written; "
            "move that folder away, then install again.",
        )
    for name in present.keys() - ours.keys():
        (folder / name).unlink()
    record = json.dumps({"command": _evident_command(), "files": hashes}).encode()
    for name, content in {**ours, RECORD: record}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
