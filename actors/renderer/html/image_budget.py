"""Fits a report's pictures into its size limit. Whole pages are blurred before cited crops."""

import base64
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from PIL import Image as Pillow

from evident.actors.renderer.crop import encode_jpeg, open_picture
from evident.actors.renderer.html.images import EmbeddedPicture
from evident.evidence.capture.step import Box


class QualityLevel(NamedTuple):
    shrink: int  # The whole picture's sides are divided by this.
    quality: int
    window_quality: int | None  # None if cited crops get no sharper layer of their own


_READABLE = (
    QualityLevel(1, 72, None),
    QualityLevel(1, 45, 82),
    QualityLevel(2, 60, 82),
    QualityLevel(2, 35, 70),
    QualityLevel(3, 35, 55),
)
_CROPS_ONLY = (QualityLevel(6, 30, 55), QualityLevel(12, 30, 30))
_SHAPES_ONLY = (QualityLevel(12, 30, None),)
_THREADS = 2  # One decoded picture can take over 20 MB.


class Layer(NamedTuple):
    uri: str
    box: Box


class EncodedPicture(NamedTuple):
    id: str
    layers: Sequence[Layer]
    is_reduced: bool = False

    @property
    def size(self) -> int:
        return sum(len(layer.uri) for layer in self.layers)


def fit_pictures(
    pictures: Sequence[EmbeddedPicture], usual: int, most: int
) -> list[EncodedPicture]:
    """Encodes the pictures in `usual` characters if they stay readable, and in `most` at worst."""
    fitted = _share_room(pictures, usual, _READABLE)
    for levels in (_READABLE + _CROPS_ONLY, _CROPS_ONLY + _SHAPES_ONLY):
        if sum(each.size for each in fitted) > most:
            fitted = _share_room(pictures, most, levels)
    while sum(each.size for each in fitted) > max(most, 0):
        largest = max(fitted, key=lambda each: each.size)
        fitted[fitted.index(largest)] = EncodedPicture(largest.id, (), is_reduced=True)
    return fitted


def _share_room(
    pictures: Sequence[EmbeddedPicture], room: int, levels: Sequence[QualityLevel]
) -> list[EncodedPicture]:
    """Shares `room` by area. A picture that needs less than its share is not re-encoded."""
    kept, others = [], []
    area = sum(map(_area, pictures))
    for picture in sorted(pictures, key=lambda each: len(each.content) / _area(each)):
        if (
            picture.is_shown_whole
            and _encoded_size(picture.content) <= room * _area(picture) / area
        ):
            kept.append(EncodedPicture(picture.id, [_make_layer(picture.content, picture.frame)]))
            room, area = room - kept[-1].size, area - _area(picture)
        else:
            others.append(picture)
    with ThreadPoolExecutor(_THREADS) as threads:
        return [
            *kept,
            *threads.map(lambda p: _fit_picture(p, room * _area(p) / area, levels), others),
        ]


def _fit_picture(
    picture: EmbeddedPicture, share: float, levels: Sequence[QualityLevel]
) -> EncodedPicture:
    pixels = open_picture(picture.content).convert("RGB")
    for level in levels:
        fitted = EncodedPicture(
            picture.id, list(_encode_layers(picture, pixels, level)), level.shrink > 1
        )
        if fitted.size <= share:
            break
    return fitted


def _encode_layers(
    picture: EmbeddedPicture, pixels: Pillow.Image, level: QualityLevel
) -> Iterator[Layer]:
    if picture.is_shown_whole:
        yield _make_layer(encode_jpeg(pixels.reduce(level.shrink), level.quality), picture.frame)
    if level.window_quality or not picture.is_shown_whole:
        for box in _merge_overlapping(picture.windows):
            part = pixels.crop((box.x, box.y, box.right, box.bottom))
            yield _make_layer(encode_jpeg(part, level.window_quality or level.quality), box)


def _merge_overlapping(windows: Sequence[Box]) -> list[Box]:
    merged: list[Box] = []
    for window in sorted(windows, key=lambda box: box.y):
        overlaps = merged and merged[-1].within(window)
        merged.append(merged.pop().joined(window) if overlaps else window)
    return merged


def _area(picture: EmbeddedPicture) -> int:
    """Returns the area to embed. A crop counts again, as it may be a sharp layer of its own."""
    boxes = [*[picture.frame] * picture.is_shown_whole, *_merge_overlapping(picture.windows)]
    return max(1, sum(box.width * box.height for box in boxes))


def _encoded_size(content: bytes) -> int:
    return len(content) * 4 // 3 + 32


def _make_layer(content: bytes, box: Box) -> Layer:
    kind = "png" if content.startswith(b"\x89PNG") else "jpeg"
    return Layer(f"data:image/{kind};base64,{base64.b64encode(content).decode()}", box)
