"""Loads the scripts in probes/, and declares the types of their answers."""

import posixpath
import re
from functools import cache
from importlib.resources import files
from typing import Literal

from msgspec import Struct, json

from evident.evidence.capture.actions import ControlKind
from evident.evidence.capture.step import (
    BarredControl,
    Control,
    Element,
    FormField,
    Head,
    Landmark,
    Link,
)
from evident.evidence.capture.step_faults import LocateFailure
from evident.evidence.wrong_page.records import PageFeatures

_IMPORT = re.compile(r'^import [^;]*? from "(\.[\w./]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)

_AMONG_PAGE_SCRIPTS = ("clock.js", "seed_random.js", "watch_page.js")

Point = tuple[float, float]
Sides = tuple[float, float, float, float]  # They are left, top, right and bottom.


@cache
def read_script(name: str) -> str:
    return files(__package__).joinpath("probes", name).read_text(encoding="utf-8")


@cache
def bundle_probes() -> str:
    """Joins the probe modules into one script, because an isolated world cannot load modules."""
    ordered: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in ordered:
            for imported in _IMPORT.findall(read_script(name)):
                add(posixpath.normpath(posixpath.join(posixpath.dirname(name), imported)))
            ordered[name] = _EXPORT.sub("", _IMPORT.sub("", read_script(name)))

    add("main.js")
    return '(() => {"use strict";\n' + "\n".join(ordered.values()) + "})()"


def build_page_script(*, seed: int | None, start_ms: int | None) -> str:
    """Returns the script that runs in each document before the page's own."""
    setup = json.encode({"seed": seed, "startMs": start_ms}).decode()
    scripts = "".join(read_script(f"standalone/{name}") for name in _AMONG_PAGE_SCRIPTS)
    return f"{{const evidentSetup = {setup};\n{scripts}}}"


@cache
def axe_source() -> str:
    """Returns axe-core's script. hatch_build.py says where it comes from."""
    # Without the final 0, the script's value would be sent back.
    return files("evident_axe").joinpath("axe.min.js").read_text(encoding="utf-8") + ";0"


class FrameForks(Struct, array_like=True):
    """The depth of a frame's element, and of the containers that it shares with its neighbours."""

    before: int
    inside: int
    after: int


class ProbedFrame(Struct):
    """A frame, or an embedded object, that a visitor can see."""

    key: int
    next: int  # The index of the element that follows it.
    address: str
    title: str
    selector: str
    landmark: Landmark
    is_document: bool
    is_consent: bool
    is_foreign: bool  # Its origin is not that of the document around it.
    is_minor: bool  # It is tiny, or a widget that is pinned over the page.
    top: int
    forks: FrameForks


class ProbedText(Struct):
    elements: list[Element] = []
    truncated: bool = False
    language: str = ""
    covered: list[str] = []
    frames: list[ProbedFrame] = []
    is_counting: bool = False  # A number that never stops changing was left out.
    is_error_page: bool = False  # It is the browser's own page for a frame that it would not load.
    doubtful_runs: int = 0  # The number of text runs whose visibility needs a pixel check.


class ShownErrors(Struct):
    console: list[str]
    blocked_scripts: list[str]  # The addresses that the site's own policy blocks, or "inline".
    overlay: str  # The text of a dev server's error overlay.


class PageDescription(Struct):
    """What a page has besides its text."""

    url: str
    title: str
    head: Head
    fields: list[FormField]  # Each counts its element among those that were kept.
    signs: PageFeatures
    errors: ShownErrors
    undrawn: list[str]  # The writing systems for which there is no font.
    selectors: list[str]
    forks: list[int]
    links: list[Link]
    more_links: int
    controls: list[Control]
    barred: list[BarredControl]


class ClickTarget(Struct):
    """The point at which to click a link or a control, or the reason why there is none."""

    point: Point | None = None
    miss: LocateFailure | None = None
    reason: str = ""
    href: str = ""
    kind: ControlKind | None = None
    active: bool | None = None
    in_form: bool = False
    gesture: Literal["click", "turn", "hover", "hover_or_click", "choose", "open_and_click"] = (
        "click"
    )


class FrameOrigin(Struct):
    """Where a frame's content begins in the document around it, and how much it is scaled."""

    left: float
    top: float
    scale: float

    def move(self, point: Point) -> Point:
        return self.left + point[0] * self.scale, self.top + point[1] * self.scale


class RevealedFrame(FrameOrigin):
    is_reached: bool  # A click on the point that was asked for would reach the frame.
    screen_width: float


class FrameWindow(FrameOrigin):
    """The part of a frame that a screenshot shows, and the pinned bars that lie over it."""

    shown: Sides
    covers: list[Sides]


class Concealment(Struct):
    share: float  # The share of the page's height that holds text which is laid out but not drawn.
    has_snippet: bool  # The page has the markup of an anti-flicker snippet.


class ScrollExtent(Struct):
    """The position and size of what scrolls: the document, or a box that scrolls in its place."""

    top: float
    height: float
    window: float


class ScrollResult(Struct):
    """How far the page was scrolled, and whether the page reacted to that."""

    reached: float
    reacted: bool


class Held(ScrollExtent):
    """The extent of a page that is held still for pictures."""

    masked: int
    in_one_piece: bool


class ScreenshotArea(Struct):
    """The part of the page that one screenshot covers."""

    subjects: int  # The number of subjects in it.
    window: float
    top: float
    width: float
    height: float


class MeasuredBox(Struct, array_like=True):
    """The box of an element or a link within a screenshot, and the boxes of its words."""

    subject: int
    x: float
    y: float
    width: float
    height: float
    share: float
    words: list[tuple[int, float, float, float, float]]
