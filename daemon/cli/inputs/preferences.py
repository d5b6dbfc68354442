"""The options for a visitor's colour scheme and locale."""

import click

from evident.evidence.capture.actions import DEFAULT_LOCALE
from evident.evidence.capture.preferences import parse_color_scheme, parse_locale

color_scheme_option = click.option(
    "--color-scheme",
    type=parse_color_scheme,
    default="light",
    metavar="light|dark",
    help="The scheme that the visitor prefers; light by default.",
)
locale_option = click.option(
    "--locale",
    type=parse_locale,
    default=DEFAULT_LOCALE,
    metavar="TAG",
    help=f"The visitor's language and region; {DEFAULT_LOCALE} by default.",
)
