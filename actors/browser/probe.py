"""The probes' source, and the shapes of their answers."""

import re
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from typing import Literal

from msgspec import Struct

from evident.evidence.capture.actions import ControlKind
from evident.evidence.capture.step import BarredControl, Control, Element, Head, Link
from evident.evidence.wrong_page.records import Signs

_IMPORT = re.compile(r'^import [^;]*? from "\./([\w.]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)

Point = tuple[float, float]
AimMiss = Literal[
    "bad_selector",
    "missing",
    "ambiguous",
    "not_a_link",
    "download",
    "hidden",
    "covered",
    "changed",
    "barred",
]


@cache
def source(name: str) -> str:
    return files(__package__).joinpath("probes", name).read_text(encoding="utf-8")


@cache
def bundle() -> str:
    """One script, each module after those it imports: an isolated world cannot load modules."""
    ordered: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in ordered:
            for imported in _IMPORT.findall(source(name)):
                add(imported)
            ordered[name] = _EXPORT.sub("", _IMPORT.sub("", source(name)))

    add("probe.js")
    return '(() => {"use strict";\n' + "\n".join(ordered.values()) + "})()"


@cache
def axe_source() -> str:
    """Found without importing its package, of which we use nothing else."""
    file = distribution("axe-playwright-python").locate_file("axe_playwright_python/axe.min.js")
    return Path(str(file)).read_text(encoding="utf-8") + ";0"  # or its value would be sent back


class ProbedText(Struct):
    elements: list[Element]
    truncated: bool
    language: str
    covered: list[str]
    doubtful_runs: int  # stretches of text of which only the pixels can tell whether they show


class Description(Struct):
    url: str
    title: str
    head: Head
    frames: list[str]
    signs: Signs
    undrawn: list[str]  # scripts for which there is no font
    selectors: list[str]
    forks: list[int]
    links: list[Link]
    more_links: int
    controls: list[Control]
    barred: list[BarredControl]


class Aim(Struct):
    point: Point | None = None
    miss: AimMiss | None = None
    reason: str = ""
    href: str = ""
    kind: ControlKind | None = None
    active: bool | None = None


class Extent(Struct):
    """Of whatever scrolls: the document, or the box that scrolls in its place."""

    top: float
    height: float
    window: float


class Scrolled(Struct):
    reached: float
    reacted: bool


class Held(Extent):
    masked: int
    in_one_piece: bool


class Frame(Struct):
    subjects: int  # how many are in it
    window: float
    top: float
    width: float
    height: float


class Measured(Struct, array_like=True):
    subject: int
    x: float
    y: float
    width: float
    height: float
    share: float
    words: list[tuple[int, float, float, float, float]]
