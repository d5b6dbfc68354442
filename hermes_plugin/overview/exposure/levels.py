"""The levels of risk."""

from typing import Literal

from ..view import Cell, Tone

Level = Literal["high", "medium", "low"]
_TONES: dict[Level, Tone] = {"high": "bad", "medium": "warning", "low": "good"}
LEVELS = list(_TONES)  # The worst is first.


def make_level_cell(level: Level) -> Cell:
    return Cell(level, tone=_TONES[level])
