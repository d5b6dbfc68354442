"""One captured state of a page."""

from typing import Literal

from msgspec import Struct

from evident.evidence.capture.actions import ControlIdentity, ControlKind
from evident.evidence.errors import Fault

COLLECTOR = 2  # stored with each run, and raised when pages come to be read differently
Landmark = Literal["main", "navigation", "header", "footer", "aside", "overlay"]
ElementRole = Literal["text", "heading", "link", "control", "cell", "code", "field", "generated"]
# These hold a state, on which the rest of the page may depend.
CHOICE_KINDS: frozenset[ControlKind] = frozenset(
    {"tab", "radio", "select", "switch", "checkbox", "toggle"}
)


class Box(Struct, frozen=True):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def joined(self, other: "Box") -> "Box":
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Box(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    def within(self, other: "Box") -> "Box | None":
        x, y = max(self.x, other.x), max(self.y, other.y)
        width, height = min(self.right, other.right) - x, min(self.bottom, other.bottom) - y
        return Box(x, y, width, height) if width > 0 and height > 0 else None


class Word(Struct, frozen=True, array_like=True, gc=False):
    """The next so many letters of an element, spaces aside, and where its picture has them."""

    letters: int
    x: int
    y: int
    width: int
    height: int

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, self.width, self.height)


class Image(Struct, frozen=True):
    path: str  # within the run's folder
    width: int
    height: int
    label: str
    top: int  # where the picture starts on the page, in CSS pixels


class TextMark(Struct, frozen=True):
    """What a reader sees on an element but cannot quote: a strike, raised cents, an icon."""

    kind: Literal["struck", "raised", "icon"]
    text: str
    column: str = ""


class Element(Struct, frozen=True):
    """A block of visible text, as a reader would quote it."""

    text: str
    selector: str = ""
    image: int | None = None
    box: Box | None = None
    role: ElementRole = "text"
    level: int = 0  # of a heading
    landmark: Landmark = "main"
    top: int = 0  # on the page, pictured or not
    headers: tuple[int, ...] = ()  # the elements that head this cell's row and column
    marks: tuple[TextMark, ...] = ()
    in_source: bool | None = None  # whether a reader that runs no script gets this text
    identity: str = ""  # the same while its section, role and place in that section are
    fork: int = 0  # the depth of the container that it shares with the element before
    words: tuple[Word, ...] = ()
    with_generated: str = ""  # `text` with what `::before` and `::after` add to it, if they do

    @property
    def shown(self) -> str:
        return self.with_generated or self.text

    @property
    def is_own(self) -> bool:
        """Of this page, and not of the menus, sidebars and footer that it shares with others."""
        return self.landmark in ("main", "header")


class Link(Struct, frozen=True):
    href: str
    text: str
    selector: str = ""
    visible: bool = True  # hidden links steer a walk and are never cited
    landmark: Landmark = "main"
    label: str = ""  # an accessible name that says more than the text
    element: int | None = None
    download: bool = False
    image: int | None = None
    box: Box | None = None


class Control(Struct, frozen=True):
    kind: ControlKind
    selector: str
    text: str
    group: str = ""
    active: bool | None = None  # None where the page does not say
    landmark: Landmark = "main"
    hint: str = ""  # the hidden text it seems to govern; it steers a walk and is never cited

    @property
    def identity(self) -> ControlIdentity:
        return ControlIdentity(self.kind, self.selector, self.text, self.group)


def opens_an_answer(control: Control | ControlIdentity) -> bool:
    """As a question in an FAQ does: it adds a passage, and leaves the rest as it was."""
    return control.kind in ("details", "disclosure") or "?" in control.text


class BarredControl(Struct, frozen=True):
    text: str
    reason: str


class ControlChange(Struct, frozen=True):
    control: ControlIdentity
    before: bool | None
    after: bool | None
    outcome: Literal["changed", "already_active", "no_change"]
    shown: tuple[int, ...] = ()  # elements that were not visible before
    shown_text: str = ""


class Head(Struct, frozen=True):
    """What the rendered document declares about itself."""

    language: str = ""
    description: str = ""
    canonical: str = ""
    robots: str = ""
    robots_header: str = ""
    main_headings: int = 0  # h1 elements, seen or not: a logo or a screen-reader heading counts
    social: dict[str, str] = {}
    json_ld: tuple[str, ...] = ()


class Hop(Struct, frozen=True):
    url: str
    to: str
    by: Literal["http", "page", "upgrade"]
    status: int | None = None


class Transfer(Struct, frozen=True):
    """How a page's source arrived."""

    mime: str
    size: int
    sha256: str
    peer: str


class AssertionResult(Struct, frozen=True):
    kind: str
    expected: str | bool | int
    outcome: bool | None


class Step(Struct, frozen=True, kw_only=True):
    action: str
    requested_url: str
    url: str
    purpose: str = ""
    title: str = ""
    http_status: int | None = None
    text: str = ""
    text_truncated: bool = False
    degraded: tuple[str, ...] = ()
    doubt: str = ""  # why no check may pass on it, although its text could be read
    script_errors: tuple[str, ...] = ()  # uncaught
    covered_text: tuple[str, ...] = ()  # of the blocks that something else hides, wholly or partly
    images: tuple[Image, ...] = ()
    elements: tuple[Element, ...] = ()
    links: tuple[Link, ...] = ()
    controls: tuple[Control, ...] = ()
    barred_controls: tuple[BarredControl, ...] = ()
    assertions: tuple[AssertionResult, ...] = ()
    head: Head = Head()
    change: ControlChange | None = None
    altered: bool = False  # a control has been used since the page loaded
    redirects: tuple[Hop, ...] = ()
    transfer: Transfer | None = None
    page_height: int = 0
    scroll_top: int = 0
    masked_fields: int = 0
    notes: tuple[str, ...] = ()
    fault: Fault | None = None  # it never got its page, or got another in its place
    taken_at: str = ""

    @property
    def is_whole(self) -> bool:
        """Whether something can be called absent from it."""
        return not (self.degraded or self.text_truncated)
