"""The requests that the renderer serves."""

from typing import ClassVar, Literal

from msgspec import Struct

from evident.actors.runtime.message import Request
from evident.evidence.findings.records import Review
from evident.evidence.gate.records import Capture, Difference
from evident.evidence.report.rows.highlight import Highlight
from evident.evidence.report.table_sheet import Sheet
from evident.evidence.run import Run
from evident.evidence.run_plan import Brand

HighlightSubject = Literal["question", "item"]


class ApplyRules(Request[Review], frozen=True):
    """Applies the rules to a run's steps."""

    deadline: ClassVar[float] = 120
    run: Run


class RenderReport(Request[bytes], frozen=True):
    """Renders a stored run's report as one self-contained HTML file."""

    deadline: ClassVar[float] = 120
    run: Run
    earlier: Run | None = None  # the run that this one is compared with


class RenderSheet(Request[str], frozen=True):
    sheet: Sheet
    brand: Brand


class RenderFixList(Request[bytes], frozen=True):
    """Renders a run's fix list as Markdown."""

    run: Run


class RenderCsv(Request[bytes], frozen=True):
    """Renders a run's results as CSV."""

    run: Run


class CropPicture(Request[tuple[bytes, int, int]], frozen=True):
    """Cuts a horizontal band out of a stored picture. Returns a JPEG, its width and its height."""

    run_id: str
    name: str  # of the picture's file in the run's folder
    top: int
    side: int  # The result is shrunk to fit a square of this size.
    height: int | None = None  # of the band; the default is `side`


class CropHighlights(Request[tuple[Highlight, ...]], frozen=True):
    """Cuts out the evidence that the report shows first for one question or item."""

    run: Run
    earlier: Run | None  # the run that this one is compared with
    subject: HighlightSubject
    number: int  # It counts from 1, in the report's order.


class PictureComparison(Struct, frozen=True):
    difference: Difference
    picture: bytes  # shows the difference; empty if there is none


class Compare(Request[PictureComparison], frozen=True):
    """Compares two captures pixel by pixel."""

    deadline: ClassVar[float] = 120
    before: Capture
    before_picture: bytes
    after: Capture
    after_picture: bytes
    threshold: int
    tolerance: float
    align: bool


class AsPng(Request[tuple[bytes, int, int]], frozen=True):
    """Converts any image file. Returns a PNG, its width and its height."""

    picture: bytes


RendererRequest = (
    ApplyRules
    | RenderReport
    | RenderSheet
    | RenderFixList
    | RenderCsv
    | CropPicture
    | CropHighlights
    | Compare
    | AsPng
)
