"""Gives the `evident` command this profile's secrets.

One gateway may serve several profiles, and its environment then holds another profile's secrets.
"""

import os
import re

from agent.secret_scope import UnscopedSecretError, build_profile_secret_scope, get_secret
from hermes_constants import get_hermes_home

from .settings import read_setting_as_typed

_SETTINGS_THAT_NAME_SECRETS = ("model_key_env", "origin_headers", "notify_urls")
_VARIABLE_NAME = re.compile(r"[A-Za-z_]\w*")


def build_environment() -> dict[str, str]:
    """Returns Hermes's environment, with this profile's value of each secret that is named."""
    settings = " ".join(map(read_setting_as_typed, _SETTINGS_THAT_NAME_SECRETS))
    secrets = {name: _read_secret(name) for name in _VARIABLE_NAME.findall(settings)}
    return {
        name: value
        for name, value in {**os.environ, **secrets}.items()
        # Hermes's own import path must not reach another Python.
        if value is not None and not name.startswith("PYTHON")
    }


def _read_secret(name: str) -> str | None:
    secret: str | None
    try:
        secret = get_secret(name)
    except UnscopedSecretError:  # Such a gateway runs its first profile's commands in no scope.
        secret = build_profile_secret_scope(get_hermes_home()).get(name)
    return secret
