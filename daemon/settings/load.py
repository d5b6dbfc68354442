"""Loads and edits settings. They come from config.toml or a Hermes profile, then variables."""

import errno
import fcntl
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from evident.daemon.settings import paths
from evident.daemon.settings.parse import find_similar_name, parse_layer
from evident.daemon.settings.schema import FIELDS, PATH_SETTINGS
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import decode_user_file

_PREFIX = "EVIDENT_"
# An EVIDENT_ variable whose name is this similar to a setting's is taken for a typo. Any other is
# the user's own, such as a key.
_TYPO_SIMILARITY = 0.85
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_BEFORE_A_VALUE = re.compile(r"""^[^"'\n]*""", re.MULTILINE)


def get_settings_file(home: Path) -> Path:
    profile = paths.profile()
    return profile / "config.yaml" if profile else home / paths.CONFIG


def list_setting_variables(environment: Mapping[str, str]) -> list[str]:
    """Returns the names of the variables that give a setting."""
    prefixed = (name for name in environment if name.startswith(_PREFIX))
    return [name for name in prefixed if _is_setting(name.removeprefix(_PREFIX).lower())]


def load_layers(
    home: Path, environment: Mapping[str, str], hermes_config: Any = None
) -> dict[str, dict[str, Any]]:
    """Returns each source's settings under the source's name. A later source overrides."""
    path = get_settings_file(home)
    exported = {
        k.removeprefix(_PREFIX): environment[k] for k in list_setting_variables(environment)
    }
    layers = {
        path.name: parse_layer(_read_file_layer(path, hermes_config), f" in {path}"),
        "environment": parse_layer(exported, f" among the {_PREFIX} variables"),
    }
    for layer in layers.values():
        if "/" in layer.get("browser_path", ""):  # The daemon has another working directory.
            layer["browser_path"] = str(Path(layer["browser_path"]).expanduser().absolute())
        for name in filter(layer.get, PATH_SETTINGS):
            layer[name] = str(Path(layer[name]).expanduser().absolute())
    return layers


def load_settings(
    home: Path, environment: Mapping[str, str], hermes_config: Any = None
) -> dict[str, Any]:
    layers = load_layers(home, environment, hermes_config).values()
    return {name: value for layer in layers for name, value in layer.items()}


def edit_setting(home: Path, name: str, change: Callable[[Any], Any]) -> Any:
    """Sets a setting to `change(old value)`, or removes it if that is None. Comments are kept."""
    import tomlkit  # These are slow to import, and only edits need them.

    from evident.daemon.settings import hermes_profile

    value = None

    def apply(table: Any) -> None:
        nonlocal value
        spellings = [key for key in table if key.lower().replace("-", "_") == name]
        written = table[spellings[0]] if spellings else None
        value = change(written.unwrap() if isinstance(written, tomlkit.items.Item) else written)
        for key in spellings[0 if value is None else 1 :]:
            del table[key]
        if value is not None:
            table[spellings[0] if spellings else name] = (
                list(value) if isinstance(value, tuple) else value
            )

    paths.create_data_folder(home)
    with open(paths.open_private(home / paths.START_LOCK)) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if profile := paths.profile():
            hermes_profile.edit_config(
                profile,
                lambda config: apply(
                    hermes_profile.ensure_section(config, *hermes_profile.SETTINGS_KEYS)
                ),
            )
            return value
        try:
            document = tomlkit.parse(_read_toml(path := get_settings_file(home)))
        except tomlkit.exceptions.TOMLKitError as error:
            raise _invalid_toml_error(path, error) from None
        apply(document)
        paths.replace_file(path, tomlkit.dumps(document))
    return value


def _is_setting(name: str) -> bool:
    """Tells whether the name is a setting's, or a misspelling of one.

    EVIDENT_MODEL_KEY holds somebody's key, and is not a misspelling of model_key_env.
    """
    return name != "home" and (
        name in FIELDS
        or f"review_{name}" in FIELDS
        or (not name.endswith(("key", "token")) and bool(find_similar_name(name, _TYPO_SIMILARITY)))
    )


def _read_file_layer(path: Path, hermes_config: Any) -> Mapping[str, Any]:
    if profile := paths.profile():
        from evident.daemon.settings import hermes_profile  # YAML is slow to import.

        return hermes_profile.get_settings(hermes_config or hermes_profile.read_config(profile))
    if not (text := _read_toml(path)):
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _invalid_toml_error(path, error) from None


def _read_toml(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG):
            return ""
        raise Unavailable(
            "bad_config", f"{path} cannot be read ({error.strerror}); check its permissions."
        ) from None
    return decode_toml(content)


def decode_toml(content: bytes) -> str:
    """Decodes TOML as any editor may have saved it, or as it was pasted from a web page."""
    text = _FENCE.sub("", decode_user_file(content))
    return _BEFORE_A_VALUE.sub(lambda found: found[0].replace("\u00a0", " "), text)


def _invalid_toml_error(path: Path, error: Exception) -> Unavailable:
    return Unavailable("bad_config", f"{path} is not valid TOML: {error}; correct that line.")
