"""Builds the greeting, which holds the settings and environment that each call sends."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evident.daemon.ipc.protocol import Greeting
from evident.daemon.settings import paths
from evident.daemon.settings.load import load_settings
from evident.daemon.settings.parse import parse_layer

_PROJECT_MARKERS = (".git", "package.json", "pyproject.toml")


def find_typed_command() -> str:
    """Returns a command that runs Evident, for advice. A checkout puts no `evident` on PATH."""
    import shlex  # These are slow to import, and few commands need them.
    import shutil

    launcher = paths.CODE / "bin" / "evident"
    return (
        shlex.quote(str(launcher))
        if launcher.exists() and not shutil.which("evident")
        else "evident"
    )


def get_profile_command(profile: Path | None) -> str:
    """Returns the words that run Evident on a Hermes profile, or on none."""
    if profile is None:
        return "evident"
    from evident.daemon.settings import hermes_profile  # YAML is slow to import.

    return f"{hermes_profile.get_hermes_command(profile)} evident"


def find_project_directory() -> str:
    """Returns the top of the project that the working directory is in, or else that directory."""
    try:
        cwd = Path.cwd()
    except FileNotFoundError:  # It has been deleted.
        return ""
    roots = (
        folder
        for folder in (cwd, *cwd.parents)
        if any(os.path.exists(folder / m) for m in _PROJECT_MARKERS)
    )
    return os.fsencode(next(roots, cwd)).decode(errors="replace")


def list_secret_variables(settings: Mapping[str, Any]) -> tuple[str, ...]:
    """Returns the names of the variables whose values the daemon needs for these settings."""
    headers = settings.get("origin_headers", {}).values()
    names = [settings.get("model_key_env"), *(name for sent in headers for name in sent.values())]
    return tuple(dict.fromkeys(filter(None, names)))


def build_greeting(
    flags: Mapping[str, object] = {}, hermes_config: Any = None, **fields: Any
) -> Greeting:
    """Reads the current settings, and returns a greeting that holds them.

    `hermes_config` is the profile's configuration as a running Hermes has resolved it.
    """
    if profile := paths.profile():
        from evident.daemon.settings import hermes_profile  # YAML is slow to import.

        hermes_config = hermes_config or hermes_profile.read_config(profile)
        fields["blocked_hosts"] = hermes_profile.list_blocked_hosts(hermes_config, profile)
        fields["command"] = get_profile_command(profile)
    settings = load_settings(paths.data_folder(), os.environ, hermes_config) | parse_layer(flags)
    if profile and not settings.get("model_url"):
        settings = hermes_profile.derive_model_settings(hermes_config) | settings
    if os.environ.get("CI", "").lower() not in ("", "0", "false"):
        settings.setdefault("require_baseline", True)
    names = list_secret_variables(settings)
    variables = {name: os.environ[name] for name in names if name in os.environ}
    if settings.get("model_url") and any(name.lower().endswith("_proxy") for name in os.environ):
        from urllib.request import getproxies_environment  # It is slow to import.

        fields["proxies"] = getproxies_environment()
    fields["project_directory"] = find_project_directory()
    return Greeting(
        build=paths.compute_build_id(), settings=settings, variables=variables, **fields
    )
