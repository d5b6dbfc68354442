"""The levels of risk."""

from typing import Literal

from ..view import Tone, ViewCell

Level = Literal["high", "medium", "low"]
_TONES: dict[Level, Tone] = {"high": "bad", "medium": "warning", "low": "good"}
LEVELS = list(_TONES)  # The worst is first.


def make_level_cell(level: Level) -> ViewCell:
    return ViewCell(level, tone=_TONES[level])
