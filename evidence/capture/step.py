"""One captured state of a page."""

import re
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from evident.evidence.audience import Diagnostic, Prose, Public
from evident.evidence.capture.actions import ControlIdentity, ControlKind
from evident.evidence.capture.gaps import Gap
from evident.evidence.capture.page_errors import PageError
from evident.evidence.capture.urls import web_url
from evident.evidence.errors import Fault

# This is stored with each run. Raise it after any change to how pages are read.
COLLECTOR_VERSION = 2
_CANONICAL_LINK = re.compile(r'<([^<>]*)>[^<]{0,200}?\brel="?canonical\b', re.IGNORECASE)
Landmark = Literal["main", "navigation", "header", "footer", "aside", "overlay"]
ElementRole = Literal["text", "heading", "link", "control", "cell", "code", "field", "generated"]
# These controls have a state, on which the rest of the page may depend.
CHOICE_KINDS: frozenset[ControlKind] = frozenset(
    {"tab", "radio", "select", "switch", "checkbox", "toggle"}
)
IN_A_FORM = "part of a form"  # This is one reason why a control is barred.
STILL_LOADING = "the page was still loading when it was read"  # This is an entry of `degraded`.
FRAME_SEPARATOR = " |> "  # It goes between a frame's selector and a selector inside the frame.


class Box(Struct, frozen=True):
    x: Public[int]
    y: Public[int]
    width: Public[int]
    height: Public[int]

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def joined(self, other: "Box") -> "Box":
        """Returns the smallest box that contains both."""
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Box(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    def within(self, other: "Box") -> "Box | None":
        """Returns the part of this box that lies inside the other, or None."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        width, height = min(self.right, other.right) - x, min(self.bottom, other.bottom) - y
        return Box(x, y, width, height) if width > 0 and height > 0 else None


class Word(Struct, frozen=True, array_like=True, gc=False):
    """A word's box in the picture. `letters` is its length in the element's text, less spaces."""

    letters: Public[int]
    x: Public[int]
    y: Public[int]
    width: Public[int]
    height: Public[int]

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, self.width, self.height)


class Image(Struct, frozen=True):
    path: Public[str]  # within the run's folder
    width: Public[int]
    height: Public[int]
    label: Public[str]
    top: Public[int]  # where the picture starts on the page, in CSS pixels


class TextMark(Struct, frozen=True):
    """What a reader sees on an element but cannot quote: a strike, raised cents, an icon.

    The label of a form's field has the mark `field`, whose text says whether it is required.
    """

    kind: Literal["struck", "raised", "icon", "field"]
    text: Public[str]
    column: Public[str] = ""


class Element(Struct, frozen=True):
    """A block of visible text, as a reader would quote it."""

    text: Public[str]
    selector: Public[str] = ""
    image: Public[int | None] = None
    box: Box | None = None
    role: ElementRole = "text"
    level: Public[int] = 0  # of a heading
    landmark: Landmark = "main"
    top: Public[int] = 0  # in CSS pixels from the top of the page, even if it has no picture
    headers: Public[tuple[int, ...]] = ()  # the elements that head this cell's row and column
    marks: tuple[TextMark, ...] = ()
    in_source: bool | None = None  # whether a reader that runs no script gets this text
    # A hash of its section, its role and its position in that section.
    identity: Public[str] = ""
    fork: Public[int] = 0  # the depth of the container that it shares with the element before
    words: tuple[Word, ...] = ()
    # `text` with what `::before` and `::after` add to it, if they do
    with_generated: Public[str] = ""
    frame: Public[str] = ""  # the address of the frame that it is in, if it is in one

    @property
    def shown(self) -> str:
        return self.with_generated or self.text

    @property
    def is_own(self) -> bool:
        """Whether it is this page's own content, and not a menu, sidebar or footer."""
        return self.landmark in ("main", "header")


class Link(Struct, frozen=True):
    href: Public[str]
    text: Public[str]
    selector: Public[str] = ""
    visible: bool = True  # Hidden links guide a scan, and are never cited.
    landmark: Landmark = "main"
    label: Public[str] = ""  # an accessible name that says more than the text
    element: Public[int | None] = None
    download: bool = False
    image: Public[int | None] = None
    box: Box | None = None
    # The address to open in place of a click. A link has one if it is in a frame, if it is a
    # control that a script made into a link, or if it names a folder's page as that is published.
    opens: Public[str] = ""


class FormField(Struct, frozen=True):
    """A field that a visitor is asked to fill in. Its value is never read."""

    label: Public[str]
    type: Public[str]
    name: Public[str]
    required: bool
    element: Public[int | None] = None  # the element that shows its label
    submit: Public[str] = ""  # the words on the button that sends its form


class Control(Struct, frozen=True):
    kind: ControlKind
    selector: Public[str]
    text: Public[str]
    group: Public[str] = ""
    active: bool | None = None  # None where the page does not say
    landmark: Landmark = "main"
    # The hidden text that it seems to reveal. This guides a scan, and is never cited.
    hint: Public[str] = ""
    turns_to: Literal["next", "previous"] | None = None  # for the buttons of a carousel
    turns_off: bool = False  # It is the off side of a switch, and is active while that is off.
    is_inferred: bool = False  # Only a listener or a style suggests that it is a control.
    in_form: bool = False

    @property
    def shares_selector(self) -> bool:
        """Whether other controls are the same element, so that only the text tells them apart."""
        return self.kind == "select" or self.turns_off

    @property
    def identity(self) -> ControlIdentity:
        return ControlIdentity(self.kind, self.selector, self.text, self.group)


def opens_an_answer(control: Control | ControlIdentity) -> bool:
    """Returns whether the control only adds a passage to the page, as a question in an FAQ does."""
    return control.kind in ("details", "disclosure") or "?" in control.text


class BarredControl(Struct, frozen=True):
    """A control that Evident never uses, such as one that submits a form."""

    text: Public[str]
    reason: Public[str]


class ControlChange(Struct, frozen=True):
    """What using a control did. `before` and `after` say whether it was active."""

    control: ControlIdentity
    before: bool | None
    after: bool | None
    outcome: Literal["changed", "already_active", "no_change"]
    shown: Public[tuple[int, ...]] = ()  # elements that were not visible before
    shown_text: Public[str] = ""
    # Why Evident's own rules kept it from working. The step then says nothing about the site.
    stopped_by: Diagnostic[str] = ""
    leads_to: Public[str] = ""  # the page that it would have opened


class Head(Struct, frozen=True):
    """What the rendered document declares about itself."""

    language: Public[str] = ""
    description: Public[str] = ""
    canonical: Public[str] = ""
    robots: Public[str] = ""
    robots_header: Public[str] = ""
    # h1 elements, seen or not: a logo or a screen-reader heading counts
    main_headings: Public[int] = 0
    social: Public[dict[str, str]] = {}
    json_ld: Public[tuple[str, ...]] = ()
    microdata: Public[tuple[str, ...]] = ()  # each item that has a price, written as JSON-LD
    has_empty_description: bool = False

    def with_headers(self, robots: str, link: str, url: str) -> "Head":
        """Adds what the response's X-Robots-Tag and Link headers declare."""
        declared = _CANONICAL_LINK.search(link)
        canonical = declared and web_url(declared[1], url)
        return replace(
            self,
            robots_header=robots,
            canonical=self.canonical or (canonical.href if canonical else ""),
        )


class Hop(Struct, frozen=True):
    """One redirect."""

    url: Public[str]
    to: Public[str]
    by: Literal["http", "page", "upgrade"]
    status: Public[int | None] = None


class Transfer(Struct, frozen=True):
    """The type, size and hash of a response, and the address that sent it."""

    mime: Public[str]
    size: Public[int]
    sha256: Public[str]
    peer: Public[str]


class AssertionResult(Struct, frozen=True):
    kind: Public[str]
    expected: Public[str | bool | int]
    outcome: bool | None


class Step(Struct, frozen=True, kw_only=True):
    """What one action did, and the text, links, controls and pictures of the page after it."""

    action: Public[str]
    requested_url: Public[str]
    url: Public[str]
    purpose: Prose[str] = ""
    title: Public[str] = ""
    http_status: Public[int | None] = None
    text: Public[str] = ""
    text_truncated: bool = False
    degraded: Diagnostic[tuple[str, ...]] = ()
    gaps: tuple[Gap, ...] = ()  # the requests that `degraded` is about
    doubt: Diagnostic[str] = ""  # why no check may pass on it, although its text could be read
    script_errors: Diagnostic[tuple[str, ...]] = ()  # only those that the page did not catch
    errors: tuple[PageError, ...] = ()  # all but those that Evident's own refusals caused
    # the text of the blocks that something else hides, wholly or partly
    covered_text: Public[tuple[str, ...]] = ()
    images: tuple[Image, ...] = ()
    elements: tuple[Element, ...] = ()
    links: tuple[Link, ...] = ()
    controls: tuple[Control, ...] = ()
    barred_controls: tuple[BarredControl, ...] = ()
    fields: tuple[FormField, ...] = ()
    assertions: tuple[AssertionResult, ...] = ()
    head: Head = Head()
    change: ControlChange | None = None
    altered: bool = False  # a control has been used since the page loaded
    redirects: tuple[Hop, ...] = ()
    transfer: Transfer | None = None
    page_height: Public[int] = 0
    scroll_top: Public[int] = 0
    masked_fields: Public[int] = 0
    notes: Diagnostic[tuple[str, ...]] = ()
    # This is set if the page did not load, or if another page loaded in its place.
    fault: Fault | None = None
    taken_at: Public[str] = ""
    pdf_page: Public[int] = 0  # This is set, from 1, if the step shows a page of a PDF.

    @property
    def is_whole(self) -> bool:
        """Whether the capture is complete, so that something can be called absent from it."""
        return not (self.degraded or self.text_truncated)

    @property
    def degraded_outside_frames(self) -> list[str]:
        """The entries of `degraded` that concern the page itself."""
        in_frames = {gap.summary for gap in self.gaps if gap.concerns_frame}
        return [entry for entry in self.degraded if entry not in in_frames]

    @property
    def has_own_content(self) -> bool:
        """Whether the site's own code and data loaded, whatever other companies' services did."""
        others = {gap.summary for gap in self.gaps if gap.concerns_frame or not gap.is_own}
        return others.issuperset(self.degraded)

    @property
    def was_stopped(self) -> bool:
        """Whether it shows a control that Evident's own rules kept from working."""
        return bool(self.change and self.change.stopped_by)
