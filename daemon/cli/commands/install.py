"""Commands that connect Evident to an agent's host."""

import hashlib
import json
import os
import sys
from importlib.metadata import files
from pathlib import Path
from typing import Any

import click

from evident.daemon.cli.mcp_clients import describe_launch, write_configurations
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.terminal import print_line, report_result
from evident.daemon.cli.reply import make_reply
from evident.daemon.ipc.greeting import find_typed_command
from evident.daemon.results.cli_only import McpConfiguration, PluginInstalled
from evident.daemon.settings import paths
from evident.evidence.errors import Unavailable

_RECORD_FILE = "installed.json"
OPT_INS = {
    "browser_enabled": "lets the agent's tools open websites in a sandboxed local browser",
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
    port_argument = [] if port is None else [str(port)]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "evident.mcp_server", *port_argument])


@click.group()
def install() -> None:
    """Connect Evident to Hermes, or to an MCP client."""


@install.command("hermes")
@terminal.common_options
def install_hermes() -> int:
    """Copy the plugin into a Hermes profile, and enable it."""
    from evident.daemon.settings import hermes_profile

    profile = paths.profile() or hermes_profile.find_profile_folder(None)
    folder = profile / "plugins" / paths.PLUGIN_NAME
    hermes_profile.read_config(profile)  # A broken config.yaml raises before anything is written.
    _copy_plugin(folder)

    def enable(config: Any) -> None:
        plugins = hermes_profile.ensure_section(config, "plugins")
        if paths.PLUGIN_NAME not in (enabled := hermes_profile.to_list(plugins.get("enabled"))):
            plugins["enabled"] = [*enabled, paths.PLUGIN_NAME]
        if paths.PLUGIN_NAME in (disabled := hermes_profile.to_list(plugins.get("disabled"))):
            plugins["disabled"] = [name for name in disabled if name != paths.PLUGIN_NAME]

    hermes_profile.edit_config(profile, enable)
    hermes = hermes_profile.get_hermes_command(profile)

    def show(_: PluginInstalled) -> None:
        print_line(f"The plugin is in {folder}, and enabled.\n")
        print_line(f"Two settings under {'.'.join(hermes_profile.SETTINGS_KEYS)} are still off:")
        for name, effect in OPT_INS.items():
            print_line(f"\n  {hermes} evident config set {name} true\n    {effect}")
        print_line("\nThen ask Hermes: Is this evident?")

    return report_result(make_reply(PluginInstalled(path=str(folder), opt_ins=OPT_INS)), show)


@install.command("mcp")
@terminal.common_options
def install_mcp() -> int:
    """Print the configuration for each MCP client. It changes nothing."""
    launch = describe_launch([*_find_evident_command(), "mcp"])
    clients = write_configurations(launch)

    def show(_: McpConfiguration) -> None:
        for client, configuration in clients.items():
            print_line(client, bold=True)
            for line in (*configuration.splitlines(), ""):
                print_line(line)
        print_line(
            f"EVIDENT_BROWSER_ENABLED=true is your opt-in: it {OPT_INS['browser_enabled']}. They "
            f"visit public sites anonymously, and a local one only after `{find_typed_command()} "
            "authorize localhost:PORT`. Without it, those tools refuse."
        )
        if names := ", ".join(launch.secret_variables):
            print_line(
                f"\nYour settings need {names}, whose values are not printed. Set them where the "
                "client starts. Claude Desktop passes none on, so add them to its `env` yourself."
            )
        if names := ", ".join(launch.shell_variables):
            print_line(
                f"\nThis shell sets {names}, which a client may not pass on. Keep a setting for "
                f"every client with `{find_typed_command()} config set`."
            )

    result = McpConfiguration(
        server=launch.to_json(), clients=clients, secret_variables=launch.secret_variables
    )
    return report_result(make_reply(result), show)


def _find_evident_command() -> list[str]:
    """Returns the command by its full path, since hosts start servers with a minimal PATH."""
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
    contents = {str(path.relative_to(source)): path.read_bytes() for path in sources}
    try:
        recorded_hashes: dict[str, str] = json.loads((folder / _RECORD_FILE).read_text())["files"]
    except (OSError, ValueError, KeyError):
        recorded_hashes = {}
    installed_hashes = {
        name: _hash((folder / name).read_bytes())
        for name in {*contents, *recorded_hashes}
        if (folder / name).exists()
    }
    hashes = {name: _hash(content) for name, content in contents.items()}
    if changed := sorted(
        n
        for n, found in installed_hashes.items()
        if found not in (hashes.get(n), recorded_hashes.get(n))
    ):
        raise Unavailable(
            "plugin_changed",
            f"{folder} has local changes in {', '.join(changed)}, so nothing was written; "
            "move that folder away, then install again.",
        )
    for name in installed_hashes.keys() - contents.keys():
        (folder / name).unlink()
    record = json.dumps({"command": _find_evident_command(), "files": hashes}).encode()
    for name, content in {**contents, _RECORD_FILE: record}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
