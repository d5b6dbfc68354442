"""Reads Evident's settings from the Hermes profile that is in use."""

import os
from pathlib import Path
from typing import Any

from hermes_cli.config import load_config
from hermes_constants import get_hermes_home

PLUGIN_NAME = "evident-evidence"


def get_data_folder() -> Path:
    return Path(get_hermes_home(), "plugin-data", PLUGIN_NAME)


def create_private_folder(folder: Path) -> None:
    """Creates a folder of the data folder, and that too, so that only the user can read them."""
    for each in (folder.parent, folder):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)


def read_setting_as_typed(name: str) -> str:
    """Returns a setting as text, without validating it. The environment comes first."""
    return str(os.environ.get(f"EVIDENT_{name.upper()}") or _read_settings().get(name) or "")


def read_setting(name: str, default: str = "") -> str:
    return read_setting_as_typed(name).strip().lower() or default


def is_setting_on(name: str) -> bool:
    return read_setting(name) in ("true", "1", "yes", "on")


def read_shared_config() -> dict[str, Any]:
    """Returns the parts of Hermes's configuration that Evident may see.

    They are the plugin's own entry, the website blocklist and the model's capabilities. The rest
    is left out because it holds keys.
    """
    config = load_config()
    entries = (config.get("plugins") or {}).get("entries") or {}
    blocklist = (config.get("security") or {}).get("website_blocklist")
    model = section if isinstance(section := config.get("model"), dict) else {}
    return {
        "model": {name: model.get(name) for name in ("supports_vision", "context_length")},
        "plugins": {"entries": {PLUGIN_NAME: entries.get(PLUGIN_NAME)}},
        "security": {"website_blocklist": blocklist},
    }


def _read_settings() -> dict[str, Any]:
    entry = read_shared_config()["plugins"]["entries"][PLUGIN_NAME]
    settings = entry.get("settings") if isinstance(entry, dict) else None
    return settings if isinstance(settings, dict) else {}
