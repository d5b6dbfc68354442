"""Loads the scripts in probes/, and declares the types of their answers."""

import posixpath
import re
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from msgspec import Struct

from evident.evidence.capture.actions import ControlKind
from evident.evidence.capture.step import BarredControl, Control, Element, Head, Link
from evident.evidence.capture.step_faults import LocateFailure
from evident.evidence.wrong_page.records import PageFeatures

_IMPORT = re.compile(r'^import [^;]*? from "(\.[\w./]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)

Point = tuple[float, float]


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


@cache
def axe_source() -> str:
    """Returns axe-core's script, without importing the Python package that ships it."""
    file = distribution("axe-playwright-python").locate_file("axe_playwright_python/axe.min.js")
    # Without the final 0, the script's value would be sent back.
    return Path(str(file)).read_text(encoding="utf-8") + ";0"


class ProbedText(Struct):
    elements: list[Element]
    truncated: bool
    language: str
    covered: list[str]
    doubtful_runs: int  # The number of text runs whose visibility needs a pixel check.


class PageDescription(Struct):
    """What a page has besides its text."""

    url: str
    title: str
    head: Head
    frames: list[str]
    signs: PageFeatures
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
