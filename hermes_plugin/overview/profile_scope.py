"""Points Hermes's paths and configuration at the profile that a request names.

One dashboard serves every profile, and Hermes 0.19 leaves it to a plugin's routes to choose one.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from hermes_cli import profiles
from hermes_cli.config import load_config
from hermes_constants import get_hermes_home, reset_hermes_home_override, set_hermes_home_override

from ..settings import PLUGIN_NAME


class NotInProfile(Exception):
    """A request names a profile, or something of a profile's, that does not exist."""


@contextmanager
def use_profile(name: str) -> Iterator[str]:
    """Yields the profile's name. An empty name means the profile that the dashboard runs in."""
    home = get_hermes_home() if name in ("", "current") else _find_home(name)
    token = set_hermes_home_override(str(home))
    try:
        name = profiles.get_active_profile_name()
        if PLUGIN_NAME not in list_enabled_plugins():
            raise NotInProfile(
                f"Evident is not enabled in the profile {name}. To enable it, run "
                f"`evident install hermes --profile {name}`."
            )
        yield name
    finally:
        reset_hermes_home_override(token)


def list_enabled_plugins() -> list[str]:
    plugins = load_config().get("plugins") or {}
    enabled, disabled = (
        names if isinstance(names := plugins.get(key), list) else []
        for key in ("enabled", "disabled")
    )
    return [str(name) for name in enabled if name not in disabled]


def _find_home(name: str) -> object:
    try:
        profiles.validate_profile_name(name)
    except ValueError:
        raise NotInProfile("That is not the name of a profile.") from None
    if not profiles.profile_exists(name):
        raise NotInProfile(f"There is no profile named {name}.")
    return profiles.get_profile_dir(name)
