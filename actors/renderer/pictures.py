"""Crops and thumbnails of a run's pictures."""

import base64
import io
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from PIL import Image as Pillow

from evidence.step import Box, Image

_CROP_HEIGHT = 340
_NARROW = 600
_CLOSE_UP = 160
_HEAVIEST = 4_000_000
_MARGIN = 48
_THUMBNAIL = (420, 262)
_QUALITY = 82


class Embedded(NamedTuple):
    uri: str
    width: int
    height: int


class Shot(NamedTuple):
    """A crop, and its highlights in the crop's own pixels."""

    picture: Embedded
    boxes: list[Box]


class Album:
    def __init__(self, pictures: Mapping[str, bytes]) -> None:
        self._pictures = pictures
        self._open: dict[str, Pillow.Image] = {}

    def shot(self, image: Image, boxes: Sequence[Box], *, narrow: bool = False) -> Shot:
        """The page's whole width, so that a price keeps its row; `narrow` is for half a column."""
        box = reduce(Box.joined, boxes)
        top, bottom = _around(box.y, min(box.bottom, box.y + 900), _CROP_HEIGHT, image.height)
        left, right = _around(box.x, box.right, _NARROW if narrow else image.width, image.width)
        crop = self._pixels(image.path).crop((left, top, right, bottom))
        return Shot(_embedded(crop), [Box(b.x - left, b.y - top, b.width, b.height) for b in boxes])

    def close_up(self, name: str, box: Box) -> Embedded | None:
        picture = self._pixels(name)
        if box.y >= picture.height:
            return None
        top, bottom = _around(box.y, min(box.bottom, box.y + 400), _CLOSE_UP, picture.height)
        left, right = _around(box.x, box.right, _NARROW, picture.width)
        return _embedded(picture.crop((left, top, right, bottom)))

    def whole(self, name: str) -> str:
        """As it is, unless that would make the report too heavy to send."""
        if len(content := self._pictures[name]) > _HEAVIEST:
            return _embedded(self._pixels(name)).uri
        return "data:image/png;base64," + base64.b64encode(content).decode()

    def thumbnail(self, image: Image) -> Embedded:
        height = min(image.height, max(image.width * _THUMBNAIL[1] // _THUMBNAIL[0], 480))
        top = self._pixels(image.path).crop((0, 0, image.width, height))
        top.thumbnail((_THUMBNAIL[0], 2 * _THUMBNAIL[1]), Pillow.Resampling.BICUBIC)
        return _embedded(top)

    def _pixels(self, name: str) -> Pillow.Image:
        if name not in self._open:
            if len(self._open) >= 4:  # a decoded band is over 20 MB
                del self._open[next(iter(self._open))]
            self._open[name] = Pillow.open(io.BytesIO(self._pictures[name]))
        return self._open[name]


def piece(picture: bytes, top: int, side: int, height: int) -> tuple[bytes, int, int]:
    whole = Pillow.open(io.BytesIO(picture))
    part = whole.crop((0, top, whole.width, min(whole.height, top + height)))
    part.thumbnail((side, side))
    return _jpeg(part), part.width, part.height


def _around(start: int, end: int, least: int, limit: int) -> tuple[int, int]:
    size = min(limit, max(least, end - start + 2 * _MARGIN))
    low = min(max(0, (start + end - size) // 2), limit - size)
    return low, low + size


def _embedded(picture: Pillow.Image) -> Embedded:
    return Embedded(
        "data:image/jpeg;base64," + base64.b64encode(_jpeg(picture)).decode(), *picture.size
    )


def _jpeg(picture: Pillow.Image) -> bytes:
    buffer = io.BytesIO()
    picture.convert("RGB").save(buffer, "JPEG", quality=_QUALITY, subsampling=0)
    return buffer.getvalue()
