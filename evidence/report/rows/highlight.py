"""A quote with the crop of its page, in the form that a viewer draws."""

from msgspec import Struct

from evident.evidence.capture.step import Box


class HighlightedCrop(Struct, frozen=True):
    """A part of a step's picture. Every box is in the coordinates of the whole picture."""

    jpeg: bytes
    window: Box  # the part that the JPEG shows
    close_up: Box  # the part of the window that a narrow column shows
    boxes: tuple[Box, ...]  # around the quoted words


class Highlight(Struct, frozen=True):
    label: str
    quote: str
    place: str
    crop: HighlightedCrop | None
