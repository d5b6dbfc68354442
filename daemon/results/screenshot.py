"""The results that hold pictures: that of `evident_screenshot`, and the viewer's highlights."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType

from evident.daemon.results.base import UNTRUSTED, OfRun, ToolResult, Untrusted
from evident.daemon.results.fields import about
from evident.evidence.report.rows.highlight import Highlight


class ScreenshotPiece(Struct, frozen=True):
    mime_type: str
    width: int
    height: int
    data: bytes


class Screenshot(ToolResult, frozen=True, kw_only=True):
    run_id: OfRun
    step: Annotated[int, about("The step's index.")]
    url: Annotated[str, about("The address of the step's page.")]
    path: Annotated[str, about("The path of the whole stored picture.")]
    width: Annotated[int, about("The width of the whole picture, in pixels.")]
    height: Annotated[int, about("The height of the whole picture, in pixels.")]
    label: Annotated[str, about("Which of the step's pictures this is.")]
    top: Annotated[int, about("How far down the whole picture `image` starts, in pixels.")]
    image: Annotated[
        ScreenshotPiece, about("One piece of the picture, as a JPEG that a model accepts.")
    ]
    untrusted: Untrusted = UNTRUSTED
    cursor: Annotated[
        str | UnsetType, about("Pass this back to get the next piece, if there is one.")
    ] = UNSET


class Highlights(ToolResult, frozen=True, kw_only=True):
    highlights: Annotated[
        tuple[Highlight, ...], about("Each quote with its place, and its crop if it was pictured.")
    ]
