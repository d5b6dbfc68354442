"""Resolves the paths that a command is given, and refuses those that the caller may not use.

Every path must pass through here before it is read, written or tested. A terminal may name any
path. A chat may name only those within `authorized_folders`.
"""

import os
import sys
from pathlib import Path

import click

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.hermes_connection import get_hermes_connection
from evident.daemon.ipc.greeting import get_profile_command
from evident.daemon.settings import chat_folders, paths
from evident.daemon.settings.load import load_settings
from evident.evidence.errors import Unavailable, problem_of

STANDARD_STREAM = "-"


def prepare_output_file(option: str, typed: str | None) -> Path | None:
    """Returns the file that an option names, and makes its folder."""
    if typed is None:
        return None
    if os.path.isdir(path := resolve_path(typed)):
        raise click.UsageError(f"{option} takes a file, and that is a folder")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def resolve_path(typed: str | Path, base: Path | None = None) -> Path:
    """Returns the absolute path, starting from `base`. It raises if the caller may not use it."""
    if (path := _resolve_if_permitted(typed, base)) is None:
        refusal = chat_folders.not_authorized_error("That path")
        raise problem_of(refusal.fault.with_command(get_profile_command(paths.profile())))
    return path


def find_existing_path(typed: str | Path, base: Path | None = None) -> Path | None:
    """Returns the path if it exists. For a chat, nothing exists outside its folders."""
    path = _resolve_if_permitted(typed, base)
    return path if path and os.path.exists(path) else None


def read_input(typed: str, most_bytes: int = -1) -> bytes:
    """Reads a file, or standard input for `-`."""
    if typed != STANDARD_STREAM:
        with resolve_path(typed).open("rb") as file:
            return file.read(most_bytes)
    require_streams()
    return sys.stdin.buffer.read(most_bytes)


def require_streams() -> None:
    """Refuses standard input and output to a chat."""
    if chat_permissions.is_chat():
        raise chat_permissions.terminal_only_error("`-` for standard input or output")


def get_permitted_folders() -> tuple[str, ...] | None:
    """Returns the folders that a chat may use, or None in a terminal, which has no such limit."""
    if not chat_permissions.is_chat():
        return None
    hermes = get_hermes_connection()
    settings = load_settings(
        paths.data_folder(), os.environ, hermes.context.config if hermes else None
    )
    return chat_folders.list_usable_folders(settings.get("authorized_folders", ()))


def _resolve_if_permitted(typed: str | Path, base: Path | None) -> Path | None:
    if "\0" in str(typed):
        raise Unavailable("file_unusable", "A path cannot hold a NUL character; remove it.")
    path = Path(os.path.expanduser(typed))  # Path.expanduser would raise for an unknown user.
    if (folders := get_permitted_folders()) is None:
        return ((base or Path()) / path).absolute()
    if not folders:
        return None
    # A chat does not choose Hermes's working directory, so it starts from a folder that it may use.
    start = base or (Path() if chat_folders.is_within(os.curdir, folders) else Path(folders[0]))
    # `..` is removed first, so that the answer does not depend on what lies outside.
    real = Path(os.path.realpath(os.path.abspath(start / path)))
    return real if chat_folders.is_within(real, folders) else None
