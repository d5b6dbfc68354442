from typing import ClassVar

from msgspec import Struct

from evident.actors.runtime.message import Request
from evident.evidence.findings.records import Review
from evident.evidence.gate.records import Capture, Difference
from evident.evidence.report.tables import Sheet
from evident.evidence.run import Brand, Run


class Judge(Request[Review], frozen=True):
    deadline: ClassVar[float] = 120
    run: Run


class BaselineRun(Struct, frozen=True):
    run: Run
    pictures: dict[str, bytes]


class Render(Request[bytes], frozen=True):
    """The run's report: one HTML file that requests nothing."""

    deadline: ClassVar[float] = 120
    run: Run
    pictures: dict[str, bytes]
    baseline: BaselineRun | None = None


class RenderSheet(Request[str], frozen=True):
    sheet: Sheet
    brand: Brand


class ListFixes(Request[bytes], frozen=True):
    """What the run asks to have changed, as Markdown."""

    run: Run
    with_commands: bool  # for a reader who has this Evident at hand


class Tabulate(Request[bytes], frozen=True):
    """The run's results as CSV."""

    run: Run


class Crop(Request[tuple[bytes, int, int]], frozen=True):
    """A piece of a picture as a JPEG, with its width and height."""

    picture: bytes
    top: int
    side: int
    height: int | None = None  # `side`, unless given


class PictureComparison(Struct, frozen=True):
    difference: Difference
    picture: bytes  # of the difference, if there is one


class Compare(Request[PictureComparison], frozen=True):
    deadline: ClassVar[float] = 120
    before: Capture
    before_picture: bytes
    after: Capture
    after_picture: bytes
    threshold: int
    tolerance: float
    align: bool


class AsPng(Request[tuple[bytes, int, int]], frozen=True):
    picture: bytes


RendererRequest = Judge | Render | RenderSheet | ListFixes | Tabulate | Crop | Compare | AsPng
