"""Says where a caller's baselines are kept, and writes the command that approves a run there."""

import os
import re
import shlex

from evident.actors.store.paths import BASELINES
from evident.daemon.runs.caller import Caller
from evident.evidence.capture.urls import Url
from evident.evidence.gate.project_identity import identify_project
from evident.evidence.gate.records import Aspect, BaselineLocation
from evident.evidence.history.site_memory import site_key
from evident.sandbox.addresses import is_loopback


def get_baselines_folder(caller: Caller) -> str:
    return os.path.realpath(caller.settings.baselines_dir or caller.daemon.home / BASELINES)


def is_shared(caller: Caller, folder: str) -> bool:
    """Tells whether these are the data folder's baselines, which all projects share."""
    return folder == os.path.realpath(caller.daemon.home / BASELINES)


def locate_baselines(caller: Caller, url: Url, site_folder: str | None) -> BaselineLocation:
    """Returns where the caller's baselines for this site are kept."""
    folder = get_baselines_folder(caller)
    if not is_shared(caller, folder):
        return BaselineLocation(folder)
    site, directory = site_key(url, site_folder), caller.greeting.project_directory
    is_local_server = not site_folder and is_loopback(url.host)
    return BaselineLocation(
        folder, identify_project(site, directory, is_local_server=is_local_server)
    )


def format_approve_command(
    caller: Caller, name: str, run_id: str, folder: str, only: Aspect | None = None
) -> str:
    """Returns the shell command that approves exactly this run into this folder."""
    arguments = ["baselines", "approve", name, run_id, "--baselines", folder]
    quoted = shlex.join([*arguments, "--only", only] if only else arguments)
    # Terminals and reports show a run of spaces as one, so the shell gets them quoted apart.
    return caller.greeting.command + " " + re.sub("(?<= )(?= )", "''", quoted)
