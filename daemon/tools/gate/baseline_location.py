"""Says where a caller's baselines are kept, names them, and writes the approving command."""

import os
import re
import shlex

from evident.actors.store.paths import BASELINES
from evident.daemon.runs.caller import Caller
from evident.evidence.capture.actions import Viewport
from evident.evidence.capture.urls import Url
from evident.evidence.errors import Unavailable
from evident.evidence.gate.baseline_names import make_default_name, slugify
from evident.evidence.gate.project_identity import identify_project
from evident.evidence.gate.records import Aspect, BaselineLocation, Gate
from evident.evidence.history.site_memory import site_key
from evident.evidence.run_specs import PageSetup
from evident.evidence.text.normalize import clip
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


def find_stored_location(caller: Caller, gate: Gate) -> BaselineLocation | None:
    """Returns a stored gate's location. One in the data folder moves when that folder does."""
    if gate.location and (project := gate.location.project):
        return BaselineLocation(os.path.realpath(caller.daemon.home / BASELINES), project)
    return gate.location


def choose_baseline_name(
    caller: Caller, typed: str | None, url: Url, setup: PageSetup, *details: str
) -> str:
    """Returns the name that the user gave, made safe for a folder, or else the default name."""
    if typed is not None:
        return clean_baseline_name(typed)
    # The baselines in a repository all belong to one site, wherever it happens to be served.
    site = None if caller.settings.baselines_dir else site_key(url, caller.greeting.folder)
    return make_default_name(url, site, setup.viewport or Viewport(), *details, *setup.preferences)


def clean_baseline_name(typed: str) -> str:
    if not (name := slugify(typed)):
        raise Unavailable(
            "bad_arguments",
            f"“{clip(typed, 40)}” is not a valid name for a baseline; use letters or digits.",
        )
    return name


def format_approve_command(
    caller: Caller, name: str | None, run_id: str, folder: str, only: Aspect | None = None
) -> str:
    """Returns the shell command that approves exactly this run into this folder."""
    arguments = ["baselines", "approve", *filter(None, [name]), run_id, "--baselines", folder]
    quoted = shlex.join([*arguments, "--only", only] if only else arguments)
    # Terminals and reports show a run of spaces as one, so the shell gets them quoted apart.
    return caller.greeting.command + " " + re.sub("(?<= )(?= )", "''", quoted)
