"""Decides which commands and parameters a Hermes chat may use.

A chat can be reached remotely, so it may use only the commands and parameters that are declared
with `allows`. Everything else needs a terminal, including whatever is added later. The paths that
a chat names are checked in `inputs/paths.py`.
"""

import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

import click

from evident.evidence.errors import Unavailable

# The plugin puts this first. A version of Evident that does not know it refuses to run at all.
MARKER = "--chat"
_ALWAYS_ALLOWED = frozenset({"help", "version", "json"})
_allowed: dict[click.Command, frozenset[str]] = {}
_Command = TypeVar("_Command", bound=click.Command)


def is_chat() -> bool:
    return sys.argv[1:2] == [MARKER]


def get_arguments() -> list[str]:
    """Returns the command line's arguments, without the chat marker."""
    return sys.argv[2:] if is_chat() else sys.argv[1:]


def allows(*parameters: str) -> Callable[[_Command], _Command]:
    """Lets a chat run the command with these parameters. Any path must go through `paths`."""

    def declare(command: _Command) -> _Command:
        _allowed[command] = _ALWAYS_ALLOWED.union(parameters)
        return command

    return declare


def get_allowed_parameters(command: click.Command) -> frozenset[str] | None:
    """Returns the parameters that a chat may use, or None if the command needs a terminal."""
    return _allowed.get(command)


def require_allowed(context: click.Context, words: Sequence[str]) -> None:
    """Refuses what a chat may not use. It runs before click, whose conversions may touch a file."""
    command = context.command
    if (allowed := get_allowed_parameters(command)) is None:
        raise terminal_only_error(f"`{context.command_path}`")
    values, rest, given = command.make_parser(context).parse_args(list(words))
    for parameter in given:
        value = values.get(parameter.name or "")
        is_given = isinstance(parameter, click.Option) or (isinstance(value, str | tuple) and value)
        if is_given and parameter.name not in allowed:
            raise terminal_only_error(f"`{context.command_path} {parameter.opts[0]}`")
    if rest and isinstance(command, click.Group):
        name, subcommand, rest = command.resolve_command(context, rest)
        assert subcommand is not None  # click raises for an unknown name.
        require_allowed(
            click.Context(subcommand, context, name, **subcommand.context_settings), rest
        )


def terminal_only_error(what: str) -> Unavailable:
    return Unavailable("terminal_only", f"A chat cannot use {what}; it works only in a terminal.")
