from typing import ClassVar

from msgspec import Struct

from actors.message import Request
from evidence.finding import Review
from evidence.run import Run


class Judge(Request[Review], frozen=True):
    deadline: ClassVar[float] = 120
    run: Run


class Baseline(Struct, frozen=True):
    run: Run
    pictures: dict[str, bytes]


class Render(Request[bytes], frozen=True):
    """The run's report: one HTML file that requests nothing."""

    deadline: ClassVar[float] = 120
    run: Run
    pictures: dict[str, bytes]
    baseline: Baseline | None = None


class Crop(Request[tuple[bytes, int, int]], frozen=True):
    """A piece of a picture as a JPEG, with its width and height."""

    picture: bytes
    top: int
    side: int
    height: int | None = None  # `side`, unless given


RendererRequest = Judge | Render | Crop
