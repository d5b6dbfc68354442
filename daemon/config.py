"""Where settings come from: config.toml, then the environment. Flags go on top of both."""

import codecs
import fcntl
import os
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from daemon import home as homes
from daemon.settings import nearest, parse_layer
from evidence.problem import Unavailable

_PREFIX = "EVIDENT_"
# Other EVIDENT_ variables are the user's own, such as a key. One this like a setting is a typo.
_A_TYPO = 0.85


def layers(home: Path, environment: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """By the name of their source, weakest first."""
    path = home / homes.CONFIG
    try:
        written = tomllib.loads(_read(path))
    except tomllib.TOMLDecodeError as error:
        raise _not_toml(path, error) from None
    names = {key: key.removeprefix(_PREFIX) for key in environment if key.startswith(_PREFIX)}
    exported = {
        name: environment[key]
        for key, name in names.items()
        if name != "HOME" and nearest(name.lower(), _A_TYPO)
    }
    found = {
        homes.CONFIG: parse_layer(written, f" in {path}"),
        "environment": parse_layer(exported, f" among the {_PREFIX} variables"),
    }
    for layer in found.values():
        if "/" in layer.get("browser_path", ""):  # the daemon has another working directory
            layer["browser_path"] = str(Path(layer["browser_path"]).expanduser().absolute())
    return found


def load(home: Path, environment: Mapping[str, str]) -> dict[str, Any]:
    return {
        name: value for layer in layers(home, environment).values() for name, value in layer.items()
    }


def edit(home: Path, name: str, change: Callable[[Any], Any]) -> Any:
    """Replace one setting with `change(its value)`, or remove it for None. Comments stay."""
    import tomlkit  # slow to import, and only edits need it

    homes.create(home)
    path = (home / homes.CONFIG).resolve()
    with open(homes.open_private(home / homes.START_LOCK)) as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        try:
            document = tomlkit.parse(_read(path))
        except tomlkit.exceptions.TOMLKitError as error:
            raise _not_toml(path, error) from None
        spellings = [key for key in document if key.lower().replace("-", "_") == name]
        value = change(document.unwrap()[spellings[0]] if spellings else None)
        for key in spellings[0 if value is None else 1 :]:
            del document[key]
        if value is not None:
            document[spellings[0] if spellings else name] = value
        draft = path.with_name(f"{path.name}.part")
        with open(homes.open_private(draft, os.O_TRUNC), "w", encoding="utf-8", newline="") as file:
            file.write(tomlkit.dumps(document))
        draft.replace(path)
    return value


def _read(path: Path) -> str:
    try:
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise Unavailable(
            "bad_config", f"{path} cannot be read ({error.strerror}); check its permissions."
        ) from None
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("windows-1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _not_toml(path: Path, error: Exception) -> Unavailable:
    return Unavailable("bad_config", f"{path} is not valid TOML: {error}; correct that line.")
