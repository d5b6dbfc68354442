"""Checks paths against the folders in which a Hermes chat may read and write."""

import os
from collections.abc import Iterable
from pathlib import Path

from evident.daemon.settings import paths
from evident.evidence.errors import EVIDENT, Unavailable


def is_within(path: str | Path, folders: Iterable[str]) -> bool:
    """Tells whether a path, with its symlinks followed, is in a folder and not a dotfile there."""
    real = Path(os.path.realpath(path))
    inside = (real.relative_to(folder) for folder in folders if real.is_relative_to(folder))
    return any(not any(part.startswith(".") for part in each.parts) for each in inside)


def exposes_settings(folder: str) -> bool:
    """Tells whether a chat with this folder could rewrite its own settings, or Evident's code."""
    own = [paths.data_folder(), paths.CODE]
    if profile := paths.profile():
        own.append(profile)
    return any(is_within(path, [folder]) for path in own)


def list_usable_folders(authorized: Iterable[str]) -> tuple[str, ...]:
    """Returns the real paths of the authorized folders, without any that exposes settings."""
    real = (os.path.realpath(os.path.expanduser(folder)) for folder in authorized)
    return tuple(folder for folder in real if not exposes_settings(folder))


def not_authorized_error(what: str) -> Unavailable:
    """Returns an error that leaves the path out, and is the same whether or not it exists."""
    return Unavailable(
        "folder_not_authorized",
        f"{what} is outside the folders that a chat may use, or is a dotfile.",
        f"To allow a folder, run `{EVIDENT} authorize FOLDER` in a terminal.",
    )
