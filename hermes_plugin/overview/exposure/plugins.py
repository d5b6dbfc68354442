"""Lists the profile's plugins and MCP servers from their declarations. It loads none of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hermes_cli.config import load_config
from hermes_constants import get_hermes_home
from utils import fast_safe_load

from ..profile_scope import list_enabled_plugins
from ..view import Figure, ViewCell, ViewSection, describe_count


def build_plugins(title: str) -> ViewSection:
    rows = [*_make_plugin_rows(), *_make_server_rows()]
    enabled = sum(state.text == "enabled" for _, _, state in rows)
    off = len(rows) - enabled
    return ViewSection(
        title,
        ("Name", "Kind", "State"),
        rows,
        note="A plugin runs with Hermes's own access, and may do more than it declares.",
        figures=[Figure("Plugins and servers", f"{enabled:,}", f"{off:,} more off" if off else "")],
    )


def _make_plugin_rows() -> Iterator[list[ViewCell]]:
    enabled = set(list_enabled_plugins())
    not_in_folder = set(enabled)
    root = Path(get_hermes_home(), "plugins")
    # A plugin is in a folder of its own, which may be inside a category's folder.
    for path in sorted([*root.glob("*/plugin.y*ml"), *root.glob("*/*/plugin.y*ml")]):
        manifest = _read_manifest(path)
        name = str(manifest.get("name") or path.parent.name)
        names = {name, path.parent.relative_to(root).as_posix()}
        not_in_folder -= names
        yield [
            ViewCell(f"{name} {manifest.get('version') or ''}", _describe_manifest(manifest)),
            ViewCell("Plugin"),
            _make_state_cell(bool(names & enabled)),
        ]
    for name in sorted(not_in_folder):
        where = "It is not in this profile's folder, so it may come with Hermes or from a package."
        yield [ViewCell(name, where), ViewCell("Plugin"), _make_state_cell(True)]


def _read_manifest(path: Path) -> dict[str, Any]:
    try:
        manifest = fast_safe_load(path.read_text(encoding="utf-8"))
    except Exception:  # The parser's errors belong to a library that the plugin does not import.
        return {}
    return manifest if isinstance(manifest, dict) else {}


def _describe_manifest(manifest: dict[str, Any]) -> str:
    if not manifest:
        return "Its manifest cannot be read."
    tools = manifest.get("provides_tools")
    hooks = manifest.get("provides_hooks") or manifest.get("hooks")
    counted = describe_count(len(tools) if isinstance(tools, list) else 0, "tool")
    if isinstance(hooks, list) and hooks:
        return f"It declares {counted}, and hooks on {', '.join(map(str, hooks))}."
    return f"It declares {counted} and no hooks."


def _make_server_rows() -> Iterator[list[ViewCell]]:
    servers = load_config().get("mcp_servers")
    for name, server in servers.items() if isinstance(servers, dict) else ():
        if isinstance(server, dict):
            # Its address, arguments, headers and variables may hold keys, so none is shown.
            where = "It is reached over HTTP." if server.get("url") else "It runs on this machine."
            is_enabled = str(server.get("enabled")).lower() not in ("false", "0", "no", "off")
            yield [ViewCell(str(name), where), ViewCell("MCP server"), _make_state_cell(is_enabled)]


def _make_state_cell(is_enabled: bool) -> ViewCell:
    return ViewCell("enabled", tone="good") if is_enabled else ViewCell("off", tone="neutral")
