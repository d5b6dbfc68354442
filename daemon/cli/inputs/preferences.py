"""Reads a visitor's colour scheme and locale as people type them."""

import re
from collections.abc import Callable
from typing import TypeVar

import click

from evident.evidence.capture.actions import DEFAULT_LOCALE

_Command = TypeVar("_Command", bound=Callable[..., object])
_LOCALE = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?(?:\.[\w-]+)?")


def parse_color_scheme(typed: str) -> str:
    if (scheme := typed.strip().lower()) not in ("light", "dark"):
        raise ValueError(f"“{typed[:40]}” is not a colour scheme; give light or dark.")
    return scheme


def parse_locale(typed: str) -> str:
    """Returns the language tag for a name such as `de`, `pt-br` or `en_GB.UTF-8`."""
    if not (found := _LOCALE.fullmatch(typed.strip().lower().replace("_", "-"))):
        raise ValueError(f"“{typed[:40]}” is not a locale; give one like en-GB or de.")
    language, script, region = found.groups("")
    return "-".join(filter(None, [language, script.title(), region.upper()]))


def preference_options(command: _Command) -> _Command:
    """Adds `--color-scheme` and `--locale` to a command."""
    scheme = click.option(
        "--color-scheme",
        type=parse_color_scheme,
        default="light",
        metavar="light|dark",
        help="The scheme that the visitor prefers; light by default.",
    )
    locale = click.option(
        "--locale",
        type=parse_locale,
        default=DEFAULT_LOCALE,
        metavar="TAG",
        help=f"The visitor's language and region; {DEFAULT_LOCALE} by default.",
    )
    return scheme(locale(command))
