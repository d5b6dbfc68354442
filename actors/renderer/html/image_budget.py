"""Fitting a report's pictures into its size. Whole pages blur first, and cited crops last."""

import base64
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from PIL import Image as Pillow

from evident.actors.renderer.crop import jpeg, opened
from evident.actors.renderer.html.images import EmbeddedPicture
from evident.evidence.capture.step import Box


class Rung(NamedTuple):
    shrink: int  # the whole picture's sides are divided by this
    quality: int
    window_quality: int | None  # None where windows need no layer of their own, or get none


_READABLE = (Rung(1, 72, None), Rung(1, 45, 82), Rung(2, 60, 82), Rung(2, 35, 70), Rung(3, 35, 55))
_CROPS_ONLY = (Rung(6, 30, 55), Rung(12, 30, 30))
_SHAPES_ONLY = (Rung(12, 30, None),)
_THREADS = 2  # a decoded band is over 20 MB


class Layer(NamedTuple):
    uri: str
    box: Box


class Packed(NamedTuple):
    id: str
    layers: Sequence[Layer]
    is_reduced: bool = False

    @property
    def size(self) -> int:
        return sum(len(layer.uri) for layer in self.layers)


def packed(pictures: Sequence[EmbeddedPicture], usual: int, most: int) -> list[Packed]:
    """In `usual` characters if they stay readable at that, and never in more than `most`."""
    fitted = _shared_out(pictures, usual, _READABLE)
    for rungs in (_READABLE + _CROPS_ONLY, _CROPS_ONLY + _SHAPES_ONLY):
        if sum(each.size for each in fitted) > most:
            fitted = _shared_out(pictures, most, rungs)
    while sum(each.size for each in fitted) > max(most, 0):
        largest = max(fitted, key=lambda each: each.size)
        fitted[fitted.index(largest)] = Packed(largest.id, (), is_reduced=True)
    return fitted


def _shared_out(
    pictures: Sequence[EmbeddedPicture], room: int, rungs: Sequence[Rung]
) -> list[Packed]:
    """Room goes by area. A picture that needs less than its share stays as it was taken."""
    kept, others = [], []
    area = sum(map(_area, pictures))
    for picture in sorted(pictures, key=lambda each: len(each.content) / _area(each)):
        if picture.is_shown_whole and _encoded(picture.content) <= room * _area(picture) / area:
            kept.append(Packed(picture.id, [_layer(picture.content, picture.frame)]))
            room, area = room - kept[-1].size, area - _area(picture)
        else:
            others.append(picture)
    with ThreadPoolExecutor(_THREADS) as threads:
        return [*kept, *threads.map(lambda p: _fitted(p, room * _area(p) / area, rungs), others)]


def _fitted(picture: EmbeddedPicture, share: float, rungs: Sequence[Rung]) -> Packed:
    pixels = opened(picture.content).convert("RGB")
    for rung in rungs:
        fitted = Packed(picture.id, list(_layers(picture, pixels, rung)), rung.shrink > 1)
        if fitted.size <= share:
            break
    return fitted


def _layers(picture: EmbeddedPicture, pixels: Pillow.Image, rung: Rung) -> Iterator[Layer]:
    if picture.is_shown_whole:
        yield _layer(jpeg(pixels.reduce(rung.shrink), rung.quality), picture.frame)
    if rung.window_quality or not picture.is_shown_whole:
        for box in _merged(picture.windows):
            part = pixels.crop((box.x, box.y, box.right, box.bottom))
            yield _layer(jpeg(part, rung.window_quality or rung.quality), box)


def _merged(windows: Sequence[Box]) -> list[Box]:
    merged: list[Box] = []
    for window in sorted(windows, key=lambda box: box.y):
        overlaps = merged and merged[-1].within(window)
        merged.append(merged.pop().joined(window) if overlaps else window)
    return merged


def _area(picture: EmbeddedPicture) -> int:
    """Cited parts count again, as they may be embedded sharp over a blurred whole."""
    boxes = [*[picture.frame] * picture.is_shown_whole, *_merged(picture.windows)]
    return max(1, sum(box.width * box.height for box in boxes))


def _encoded(content: bytes) -> int:
    return len(content) * 4 // 3 + 32


def _layer(content: bytes, box: Box) -> Layer:
    kind = "png" if content.startswith(b"\x89PNG") else "jpeg"
    return Layer(f"data:image/{kind};base64,{base64.b64encode(content).decode()}", box)
