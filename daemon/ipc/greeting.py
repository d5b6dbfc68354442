"""Building the greeting: the settings and environment that a front end sends with each call."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evident.daemon.ipc.protocol import Greeting
from evident.daemon.settings import paths
from evident.daemon.settings.load import load_settings
from evident.daemon.settings.parse import parse_layer

_PROJECT_MARKERS = (".git", "package.json", "pyproject.toml")


def typed_command() -> str:
    """Returns a command that runs Evident, for advice. A checkout puts no `evident` on PATH."""
    import shlex  # These are slow to import, and few commands need them.
    import shutil

    launcher = paths.CODE / "bin" / "evident"
    return (
        shlex.quote(str(launcher))
        if launcher.exists() and not shutil.which("evident")
        else "evident"
    )


def command_for(profile: Path | None) -> str:
    """Returns the words that run Evident on a Hermes profile, or on none."""
    if profile is None:
        return "evident"
    from evident.daemon.settings import hermes_profile  # YAML is slow to import.

    return f"{hermes_profile.hermes_command(profile)} evident"


def project_directory() -> str:
    """Returns the top of the project that the working directory is in, or else that directory."""
    try:
        here = Path.cwd()
    except FileNotFoundError:  # It has been deleted.
        return ""
    tops = (
        at for at in (here, *here.parents) if any(os.path.exists(at / m) for m in _PROJECT_MARKERS)
    )
    return os.fsencode(next(tops, here)).decode(errors="replace")


def greeting(
    flags: Mapping[str, object] = {}, hermes_config: Any = None, **fields: Any
) -> Greeting:
    """Reads the settings afresh, and returns a greeting that holds them.

    `hermes_config` is the profile's configuration as a running Hermes has resolved it.
    """
    if profile := paths.profile():
        from evident.daemon.settings import hermes_profile  # YAML is slow to import.

        hermes_config = hermes_config or hermes_profile.read(profile)
        fields["blocked_hosts"] = hermes_profile.blocked_hosts(hermes_config, profile)
        fields["command"] = command_for(profile)
    settings = load_settings(paths.data_folder(), os.environ, hermes_config) | parse_layer(flags)
    if profile and not settings.get("model_url"):
        settings = hermes_profile.model_settings(hermes_config) | settings
    if os.environ.get("CI", "").lower() not in ("", "0", "false"):
        settings.setdefault("require_baseline", True)
    headers = settings.get("origin_headers", {}).values()
    named = [settings.get("model_key_env"), *(name for sent in headers for name in sent.values())]
    variables = {name: os.environ[name] for name in named if name and name in os.environ}
    fields["project_directory"] = project_directory()
    return Greeting(build=paths.build(), settings=settings, variables=variables, **fields)
