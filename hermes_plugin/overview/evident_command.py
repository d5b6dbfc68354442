"""Asks the `evident` command for this profile's sites, runs, saved tests and proof verdicts."""

import json
from typing import Any

from ..run_evident import NotInstalled, run_evident
from ..settings import get_data_folder
from .view import UnreadableRecords

_TIMEOUT_SECONDS = 25
_PLUGIN_FILES = ("ratings.", "verifier")  # The plugin writes these, and the daemon all the others.


class CommandRefused(UnreadableRecords):
    """The command ran, and answered with an error."""


def ask_evident(*arguments: str) -> dict[str, Any]:
    """Returns the command's JSON, or an empty dict if Evident has never run in this profile."""
    if all(path.name.startswith(_PLUGIN_FILES) for path in get_data_folder().glob("*")):
        return {}  # The command would start a daemon and create a database, only to find nothing.
    try:
        # These commands call no model, so they need no plugin context.
        process = run_evident(None, [*arguments, "--json"], stdin="", timeout=_TIMEOUT_SECONDS)
        result: dict[str, Any] = json.loads(process.stdout)
    except NotInstalled as error:
        raise UnreadableRecords(str(error)) from None
    except ValueError:
        raise UnreadableRecords(
            "The `evident` command gave no answer; `hermes evident doctor` may say why."
        ) from None
    if process.returncode:
        raise CommandRefused(result.get("detail", "The `evident` command failed."))
    return result
