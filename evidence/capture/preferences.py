"""Reads a visitor's viewport, colour scheme and locale as people type them."""

import re

from msgspec import ValidationError, convert

from evident.evidence.capture.actions import ColorScheme, Viewport

_LOCALE = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?(?:\.[\w-]+)?")
_SIZE = re.compile(r"\s*(\d{1,5})\s*[x×X*, ]\s*(\d{1,5})\s*(?:px)?\s*")


def parse_viewport(typed: str) -> Viewport:
    size = _SIZE.fullmatch(typed)
    try:
        return convert({"width": size and int(size[1]), "height": size and int(size[2])}, Viewport)
    except ValidationError:
        raise ValueError(
            f"“{typed[:30]}” is not a valid viewport; give one like 1280x800, with each side from "
            "320 to 2560."
        ) from None


def parse_color_scheme(typed: str) -> ColorScheme:
    if (scheme := typed.strip().lower()) not in ("light", "dark"):
        raise ValueError(f"“{typed[:40]}” is not a colour scheme; give light or dark.")
    return "dark" if scheme == "dark" else "light"


def parse_locale(typed: str) -> str:
    """Returns the language tag for a name such as `de`, `pt-br` or `en_GB.UTF-8`."""
    if not (found := _LOCALE.fullmatch(typed.strip().lower().replace("_", "-"))):
        raise ValueError(f"“{typed[:40]}” is not a locale; give one like en-GB or de.")
    language, script, region = found.groups("")
    return "-".join(filter(None, [language, script.title(), region.upper()]))
