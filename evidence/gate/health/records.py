"""The records of a page's health and weight, and what a baseline keeps of them."""

from typing import Literal

from msgspec import Struct

from evident.evidence.audience import Diagnostic, Private, Public
from evident.evidence.capture.page_errors import PageError
from evident.evidence.capture.step import Box

ProblemKind = Literal[
    "overlay", "exception", "control", "request", "image", "link", "changed_link", "overflow"
]


class InspectedElement(Struct, frozen=True, kw_only=True):
    """An image, a link, a control or a box that is too wide."""

    label: str
    selector: str
    box: Box | None  # It is None if the element is hidden.
    address: str = ""  # of an image or a link
    is_compared: bool = True  # It is false for a link that the gate was told to ignore.
    has_no_target: bool = False  # It links to a place on the page that is not there.
    obstacle: str = ""  # why a control cannot be clicked
    excess: int = 0  # the pixels by which the page scrolls sideways


class Inspection(Struct, frozen=True, kw_only=True):
    """What the browser found on one load of a page."""

    errors: tuple[PageError, ...] = ()
    own_failures: tuple[str, ...] = ()  # the entries of the step's `degraded` that `errors` explain
    images: tuple[InspectedElement, ...] = ()  # only the broken ones
    links: tuple[InspectedElement, ...] = ()
    controls: tuple[InspectedElement, ...] = ()
    overflow: InspectedElement | None = None
    wants_worker: bool = False


class HealthProblem(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: ProblemKind
    message: Diagnostic[str]
    selector: Public[str] = ""
    box: Box | None = None
    key: Public[str]  # It is the same on any server, and wherever the element or the code moves.
    size: Public[int] = 0  # of an overflow, in pixels
    accepted: bool = False
    may_be_ours: bool = False  # It may follow from something that Evident did not load.

    @property
    def is_blocking(self) -> bool:
        """Tells whether the problem fails the gate."""
        return not (self.accepted or self.may_be_ours)


class PageWeight(Struct, frozen=True):
    bytes: Public[int]  # after decompression
    requests: Public[int]
    layout_shift: Public[float]
    unloaded: Public[int] = 0  # the requests that got no reply, so that their bytes are not counted


class ServedResponse(Struct, frozen=True):
    """One of the site's own responses to a page."""

    url: str
    accept: str  # the request's header
    fingerprint: str


class PageBudget(Struct, frozen=True, omit_defaults=True):
    bytes: Public[int | None] = None
    requests: Public[int | None] = None
    layout_shift: Public[float | None] = None


class KnownProblem(Struct, frozen=True, omit_defaults=True):
    key: str
    size: int = 0


class HealthBaseline(Struct, frozen=True):
    """What a page's health is compared with."""

    known: tuple[KnownProblem, ...] = ()
    links: dict[str, tuple[str, ...]] = {}  # the addresses of the links that have each label
    controls: dict[str, tuple[int, int]] = {}  # how many of each label could be clicked, and not
    weight: PageWeight | None = None  # It is None if the page's health was never checked.
    url: str | None = None


class Health(Struct, frozen=True, kw_only=True):
    problems: tuple[HealthProblem, ...]
    console_errors: Diagnostic[tuple[str, ...]] = ()
    unchecked_links: Public[int] = 0
    as_baseline: Private[HealthBaseline] = HealthBaseline()  # what approving the run stores

    @property
    def blocking(self) -> list[HealthProblem]:
        return [problem for problem in self.problems if problem.is_blocking]
