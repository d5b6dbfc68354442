"""Lays out text that mixes left-to-right and right-to-left scripts."""

import re
import unicodedata
from collections import Counter

from markupsafe import Markup, escape

_QUOTED = re.compile(r"(?<=“)([^“”]+)(?=”)")
_BLANK = re.compile(r"\[[^\]]*\]")


def find_direction(text: str) -> str:
    """Returns the direction of most of the words, besides those that it quotes and its blanks.

    A browser looks only at the first letter, which is often that of a Latin brand name.
    """
    own = _BLANK.sub("", _QUOTED.sub("", str(text)))
    return _find_majority_direction(own) or _find_majority_direction(str(text)) or "ltr"


def isolate_quotes(text: str) -> Markup:
    """Keeps a quote in another script from reordering the sentence around it."""
    pieces = _QUOTED.split(str(text))
    if len({_find_majority_direction(piece) for piece in pieces} - {""}) < 2:
        return escape(text)
    isolated = Markup('<bdi dir="{}">{}</bdi>')
    return Markup().join(
        isolated.format(find_direction(piece), piece) if number % 2 else piece
        for number, piece in enumerate(pieces)
    )


def _find_majority_direction(text: str) -> str:
    words = Counter(unicodedata.bidirectional(word[0]) for word in re.findall(r"[^\W\d_]+", text))
    right_to_left = words["R"] + words["AL"]
    return "" if not words else "rtl" if right_to_left >= words["L"] and right_to_left else "ltr"
