"""What a Hermes chat may type.

A chat can be reached remotely, so it may use only the commands and parameters that are declared
with `allows`. Everything else needs a terminal, including whatever is added later. The paths that
a chat names are checked in `inputs/paths.py`.
"""

import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

import click

from evident.evidence.errors import Unavailable

# The plugin puts this before the chat's words. An Evident that does not know it refuses to run.
MARKER = "--chat"
_ALWAYS_ALLOWED = frozenset({"help", "version", "json"})
_allowed: dict[click.Command, frozenset[str]] = {}
_Command = TypeVar("_Command", bound=click.Command)


def is_chat() -> bool:
    return sys.argv[1:2] == [MARKER]


def typed_words() -> list[str]:
    return sys.argv[2:] if is_chat() else sys.argv[1:]


def allows(*parameters: str) -> Callable[[_Command], _Command]:
    """Lets a chat run the command with these parameters. Any path must go through `paths`."""

    def declare(command: _Command) -> _Command:
        _allowed[command] = _ALWAYS_ALLOWED.union(parameters)
        return command

    return declare


def allowed_parameters(command: click.Command) -> frozenset[str] | None:
    """Returns None for a command that needs a terminal."""
    return _allowed.get(command)


def require_allowed(context: click.Context, words: Sequence[str]) -> None:
    """Checks the words before click converts them, because converting may already touch a file."""
    command = context.command
    if (allowed := allowed_parameters(command)) is None:
        raise terminal_only(f"`{context.command_path}`")
    values, rest, given = command.make_parser(context).parse_args(list(words))
    for parameter in given:
        value = values.get(parameter.name or "")
        is_given = isinstance(parameter, click.Option) or (isinstance(value, str | tuple) and value)
        if is_given and parameter.name not in allowed:
            raise terminal_only(f"`{context.command_path} {parameter.opts[0]}`")
    if rest and isinstance(command, click.Group):
        name, inner, rest = command.resolve_command(context, rest)
        assert inner is not None  # click raises for an unknown name.
        require_allowed(click.Context(inner, context, name, **inner.context_settings), rest)


def terminal_only(what: str) -> Unavailable:
    return Unavailable("terminal_only", f"A chat cannot use {what}; it is for a terminal.")
