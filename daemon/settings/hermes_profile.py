"""Finds a Hermes profile, and reads and edits the parts of its config.yaml that Evident uses."""

import io
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from evident.daemon.settings.paths import PLUGIN_NAME, replace_file
from evident.daemon.settings.schema import SMALLEST_WINDOW, Settings
from evident.evidence.capture.urls import web_url
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import decode_user_file

SETTINGS_KEYS = ("plugins", "entries", PLUGIN_NAME, "settings")


def find_profile_folder(name: str | None) -> Path:
    """Returns the folder of the profile with this name or path, or of the one that Hermes uses."""
    current = Path(os.environ.get("HERMES_HOME") or Path.home() / ".hermes").expanduser()
    root = current.parent.parent if current.parent.name == "profiles" else current
    if name is None and current == root and (active := root / "active_profile").is_file():
        name = decode_user_file(active.read_bytes()).strip() or None
    if name is None or "/" in name:
        home = Path(name or current).expanduser()
    else:
        home = root if name.lower() == "default" else root / "profiles" / name.lower()
    if not home.is_dir():
        raise Unavailable(
            "unknown_profile",
            f"There is no Hermes profile at {home}; Hermes makes the first when it starts, "
            "`hermes profile list` names them, and HERMES_HOME says where they are.",
        )
    return home.resolve()


def get_hermes_command(profile: Path) -> str:
    return f"hermes -p {profile.name}" if profile.parent.name == "profiles" else "hermes"


def get_config_path(profile: Path) -> Path:
    return profile / "config.yaml"


def read_config(profile: Path) -> Any:
    path = get_config_path(profile)
    try:
        return _create_yaml().load(decode_user_file(path.read_bytes())) or {}
    except FileNotFoundError:
        return {}
    except YAMLError as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 1
        raise Unavailable(
            "bad_config", f"{path} is not valid YAML near line {line}; correct it."
        ) from None


def edit_config(profile: Path, change: Callable[[Any], None]) -> None:
    """Changes the profile's config.yaml. Comments, quotes and other values stay as they were."""
    config, text = read_config(profile), io.StringIO()
    change(config)
    _create_yaml().dump(config, text)
    replace_file(get_config_path(profile), text.getvalue())


def ensure_section(config: Any, *keys: str) -> Any:
    """Returns the mapping under these keys, and creates it if it is missing."""
    for key in keys:
        if isinstance(config, dict) and config.get(key) is None:
            config[key] = {}
        if not isinstance(config, dict) or not isinstance(config := config[key], dict):
            raise Unavailable(
                "bad_config",
                f"In Hermes's config.yaml, {'.'.join(keys)} must be a mapping; correct it.",
            )
    return config


def get_settings(config: Any) -> Mapping[str, Any]:
    return {
        name: value
        for name, value in ensure_section(config, *SETTINGS_KEYS).items()
        if value is not None
    }


def derive_model_settings(config: Any) -> dict[str, object]:
    """Returns defaults for Evident's settings, from what the profile says of its model."""
    model = config.get("model") if isinstance(config.get("model"), dict) else {}
    window, default = model.get("context_length"), Settings().model_context_tokens
    is_small = isinstance(window, int) and SMALLEST_WINDOW <= window < default
    return {
        **({"model_images": False} if model.get("supports_vision") is False else {}),
        **({"model_context_tokens": window} if is_small else {}),
    }


def list_blocked_hosts(config: Any, profile: Path) -> tuple[str, ...]:
    """Returns the host patterns of the profile's website blocklist."""
    policy = ensure_section(config, "security", "website_blocklist")
    if not policy.get("enabled"):
        return ()
    rules = to_list(policy.get("domains"))
    for shared in to_list(policy.get("shared_files")):
        with suppress(FileNotFoundError):  # Hermes skips a missing file too.
            path = profile / Path(shared).expanduser()
            rules += decode_user_file(path.read_bytes()).splitlines()
    return tuple(filter(None, map(_to_host_pattern, rules)))


def to_list(value: Any) -> list[str]:
    """Returns a YAML value as a list of strings. It may be one value, or none."""
    return [str(item) for item in (value if isinstance(value, list) else filter(None, [value]))]


def _to_host_pattern(rule: str) -> str:
    rule = rule.strip().rpartition("://")[2]
    url = None if rule.startswith("#") else web_url(f"http://{rule.removeprefix('*.')}")
    host = url.host.removeprefix("www.").rstrip(".") if url else ""
    return f"*.{host}" if host and rule.startswith("*.") else host


def _create_yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    return yaml
