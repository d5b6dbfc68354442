"""Says where a caller's baselines are kept, and writes the command that approves a run there."""

import os
import re
import shlex

from evident.actors.store.paths import BASELINES
from evident.daemon.runs.caller import Caller
from evident.evidence.capture.urls import Url
from evident.evidence.gate.project_identity import project_of
from evident.evidence.gate.records import Aspect, Location
from evident.evidence.history.site_memory import site_key
from evident.sandbox.addresses import is_loopback


def baselines_folder(caller: Caller) -> str:
    return os.path.realpath(caller.settings.baselines_dir or caller.daemon.home / BASELINES)


def is_shared(caller: Caller, folder: str) -> bool:
    """Every project uses the data folder's. Any other folder is one project's."""
    return folder == os.path.realpath(caller.daemon.home / BASELINES)


def location_for(caller: Caller, url: Url, site_folder: str | None) -> Location:
    folder = baselines_folder(caller)
    if not is_shared(caller, folder):
        return Location(folder)
    site, directory = site_key(url, site_folder), caller.greeting.project_directory
    is_local_server = not site_folder and is_loopback(url.host)
    return Location(folder, project_of(site, directory, is_local_server=is_local_server))


def approve_command(
    caller: Caller, name: str, run_id: str, folder: str, only: Aspect | None = None
) -> str:
    words = ["baselines", "approve", name, run_id, "--baselines", folder]
    quoted = shlex.join([*words, "--only", only] if only else words)
    # Terminals and reports show a run of spaces as one, so the shell gets them quoted apart.
    return caller.greeting.command + " " + re.sub("(?<= )(?= )", "''", quoted)
