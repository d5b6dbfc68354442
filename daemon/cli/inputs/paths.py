"""Every path that a command is given passes through here before it is read, written or tested.

A terminal may name any path. A chat may name only those within `authorized_folders`.
"""

import os
import sys
from pathlib import Path

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.hermes_bridge import get_hermes_host
from evident.daemon.ipc.greeting import command_for
from evident.daemon.settings import chat_folders, paths
from evident.daemon.settings.load import load_settings
from evident.evidence.errors import Unavailable, problem_of

STANDARD_STREAM = "-"


def host_path(typed: str | Path, beside: Path | None = None) -> Path:
    """Returns the absolute path, or raises if the caller may not use it."""
    if (path := _resolve_if_permitted(typed, beside)) is None:
        refusal = chat_folders.not_authorized("That path")
        raise problem_of(refusal.fault.with_command(command_for(paths.profile())))
    return path


def existing_path(typed: str | Path, beside: Path | None = None) -> Path | None:
    """Returns the path if it exists. For a chat, nothing exists outside its folders."""
    path = _resolve_if_permitted(typed, beside)
    return path if path and os.path.exists(path) else None


def read_input(typed: str) -> bytes:
    """Reads a file, or standard input for `-`."""
    if typed != STANDARD_STREAM:
        return host_path(typed).read_bytes()
    require_streams()
    return sys.stdin.buffer.read()


def require_streams() -> None:
    """Refuses standard input and output to a chat."""
    if chat_permissions.is_chat():
        raise chat_permissions.terminal_only("`-` for standard input or output")


def permitted_folders() -> tuple[str, ...] | None:
    """Returns the folders that a chat may use, or None in a terminal, which has no such limit."""
    if not chat_permissions.is_chat():
        return None
    hermes = get_hermes_host()
    settings = load_settings(
        paths.data_folder(), os.environ, hermes.context.config if hermes else None
    )
    return chat_folders.usable_folders(settings.get("authorized_folders", ()))


def _resolve_if_permitted(typed: str | Path, beside: Path | None) -> Path | None:
    if "\0" in str(typed):
        raise Unavailable("file_unusable", "A path cannot hold a NUL character; remove it.")
    path = Path(os.path.expanduser(typed))  # Path.expanduser would raise for an unknown user.
    if (folders := permitted_folders()) is None:
        return ((beside or Path()) / path).absolute()
    if not folders:
        return None
    # A chat does not choose Hermes's working directory, so it starts from a folder that it may use.
    start = beside or (Path() if chat_folders.is_within(os.curdir, folders) else Path(folders[0]))
    # `..` is removed first, so that the answer does not depend on what lies outside.
    real = Path(os.path.realpath(os.path.abspath(start / path)))
    return real if chat_folders.is_within(real, folders) else None
