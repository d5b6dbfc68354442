"""The pictures that a report shows. Each is embedded once, and every crop is a window onto it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

from evident.actors.renderer.crop import opened
from evident.evidence.capture.step import Box

_WINDOW = (690, 290)
_TALLEST = 900
_MARGIN = 40
_ZOOMS = (3, 2, 1.5)  # each has a class in evidence.css
_PHONE = 340
_SCREEN_RATIO = 10 / 16
_UPRIGHT_RATIO = 16 / 9


@dataclass
class EmbeddedPicture:
    id: str
    content: bytes
    frame: Box
    is_shown_whole: bool = False
    windows: list[Box] = field(default_factory=list)  # these stay sharp when the rest cannot


class Zoom(NamedTuple):
    """How a phone enlarges a crop so that its words can be read: by `factor`, about a point."""

    factor: float = 1
    x: float = 0
    y: float = 0


class PictureWindow(NamedTuple):
    picture: str
    window: Box
    boxes: Sequence[Box] = ()
    zoom: Zoom = Zoom()


class Album:
    def __init__(self, *, is_upright: bool = False) -> None:
        self.is_upright = is_upright  # as a phone's screen is
        self._by_content: dict[bytes, EmbeddedPicture] = {}

    @property
    def pictures(self) -> list[EmbeddedPicture]:
        return list(self._by_content.values())

    def whole(self, content: bytes) -> PictureWindow:
        picture = self._picture(content)
        picture.is_shown_whole = True
        return PictureWindow(picture.id, picture.frame)

    def screen(self, content: bytes, *, sharp: bool = False) -> PictureWindow:
        """The top of a picture, as a thumbnail shows it."""
        picture, view = self._picture(content), self.whole(content)
        width, ratio = picture.frame.width, _UPRIGHT_RATIO if self.is_upright else _SCREEN_RATIO
        window = Box(0, 0, width, min(picture.frame.height, round(width * ratio)))
        if sharp:
            picture.windows.append(window)
        return view._replace(window=window)

    def crop(
        self, content: bytes, boxes: Sequence[Box], beside: Sequence[Box] = ()
    ) -> PictureWindow | None:
        """Around `boxes`, with room for what is `beside` them. None if they are not pictured."""
        picture = self._picture(content)
        whole = reduce(Box.joined, boxes)
        top = Box(whole.x, whole.y, whole.width, min(whole.height, _TALLEST))
        if not (subject := top.within(picture.frame)):
            return None
        window = _around(reduce(Box.joined, beside, subject), _WINDOW, picture.frame)
        picture.windows.append(window)
        return PictureWindow(picture.id, window, boxes, _zoom(subject, window))

    def _picture(self, content: bytes) -> EmbeddedPicture:
        if content not in self._by_content:
            frame = Box(0, 0, *opened(content).size)
            self._by_content[content] = EmbeddedPicture(
                f"picture-{len(self._by_content)}", content, frame
            )
        return self._by_content[content]


def _around(subject: Box, least: tuple[int, int], frame: Box) -> Box:
    width = min(frame.width, max(least[0], subject.width + 2 * _MARGIN))
    height = min(frame.height, max(least[1], subject.height + 2 * _MARGIN))
    x = min(max(frame.x, subject.x + (subject.width - width) // 2), frame.right - width)
    y = min(max(frame.y, subject.y + (subject.height - height) // 2), frame.bottom - height)
    return Box(x, y, width, height)


def _zoom(subject: Box, window: Box) -> Zoom:
    for factor in _ZOOMS:
        size = round(window.width / factor), round(window.height / factor)
        part = _around(subject, size, window)
        if (part.width, part.height) == size and part.width >= _PHONE:
            x, y = (
                (factor * a - b) / (factor - 1) for a, b in ((part.x, window.x), (part.y, window.y))
            )
            return Zoom(factor, x, y)
    return Zoom()
