"""The records of what the gate captures, stores as a baseline, and concludes."""

from typing import Literal, get_args

from msgspec import Struct

from evident.evidence.audience import Diagnostic, Private, Public
from evident.evidence.capture.actions import ColorScheme, Viewport
from evident.evidence.capture.step import Box, Landmark
from evident.evidence.gate.health.records import Health, PageBudget, PageWeight

GateVerdict = Literal["PASS", "FAIL", "INCONCLUSIVE"]
BaselineState = Literal["created", "compared", "incomparable", "missing"]
Aspect = Literal["visual", "a11y", "health"]
ASPECTS: tuple[Aspect, ...] = get_args(Aspect)
# These are in the order in which changes are reported.
ChangeKind = Literal["amount", "words", "content", "style", "layout", "pixels"]
CHANGE_KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)
Impact = Literal["critical", "serious", "moderate", "minor"]
IMPACT_WEIGHTS: dict[Impact, int] = {"critical": 10, "serious": 7, "moderate": 3, "minor": 1}
NewlyLoaded = Literal[
    "frames", "cookies", "first_input", "counters", "concealed_text", "published_files"
]
BASELINE_FORMAT = 2
OUTCOMES: dict[GateVerdict, Literal["passed", "failed", "inconclusive"]] = {
    "PASS": "passed",
    "FAIL": "failed",
    "INCONCLUSIVE": "inconclusive",
}


class GateSpec(Struct, frozen=True, kw_only=True):
    """The options of one gate."""

    name: Public[str]  # The baseline's name.
    aspects: tuple[Aspect, ...] = ASPECTS
    selector: Public[str] = ""
    ignore: Public[tuple[str, ...]] = ()
    budget: PageBudget = PageBudget()


class VaryingWords(Struct, frozen=True, omit_defaults=True):
    """A part of an element's text that differs between loads of the page."""

    start: Public[int]
    end: Public[int]
    is_number: bool
    box: Box | None = None


class FieldValue(Struct, frozen=True, omit_defaults=True):
    """What a form field holds, as far as it may be stored."""

    label: Public[str]
    digest: Public[str] = ""  # It is empty for an empty field or a password.
    text: Public[str | None] = None  # It is None if the value may be private.
    is_password: bool = False


class GateElement(Struct, frozen=True, omit_defaults=True):
    """A text, image, field or painted box that the gate's picture shows."""

    kind: Literal["text", "heading", "link", "button", "image", "field", "box"]
    text: Public[str]
    selector: Public[str]
    box: Box  # It is measured in the picture's pixels.
    looks: Public[dict[str, str]] = {}  # Its computed styles, by name.
    clipped: bool = False  # It is scrolled out of its container, and so out of the picture.
    is_drawing: bool = False  # It is a canvas, an SVG or a video.
    # It is the text of a `::before` or `::after`. If that is inline, it has its element's box.
    is_generated: bool = False
    is_framed: bool = False  # It is a text in a frame, or the name of a frame that was not loaded.
    value: FieldValue | None = None
    varying: tuple[VaryingWords, ...] = ()
    landmark: Landmark = "main"
    name: Public[str] = ""  # What a person would call it, if it has no text.

    @property
    def is_textual(self) -> bool:
        return self.kind in ("text", "heading", "link", "button")


class Variation(Struct, frozen=True, omit_defaults=True):
    """The boxes of the elements that differed between two loads of the page."""

    moved: tuple[Box, ...] = ()
    restyled: tuple[Box, ...] = ()
    replaced: tuple[Box, ...] = ()  # The text there was replaced or removed.
    regenerated: tuple[Box, ...] = ()  # Only the generated text there was replaced or removed.

    def __add__(self, other: "Variation") -> "Variation":
        return Variation(
            self.moved + other.moved,
            self.restyled + other.restyled,
            self.replaced + other.replaced,
            self.regenerated + other.regenerated,
        )


class CaptureConditions(Struct, frozen=True):
    """The conditions of a capture. Two pictures are comparable only if these are equal."""

    browser: Public[str] = ""
    fonts: Public[str] = ""  # A fingerprint of the machine's fonts.
    viewport: Viewport | None = None
    selector: Public[str] = ""
    preferences: Public[tuple[str, ...]] = ()  # The colour scheme and locale, unless the default.
    # The width of a sample in each of the machine's fonts that the page uses. Format 1 has none.
    used_fonts: Public[dict[str, float] | None] = None


class Capture(Struct, frozen=True, kw_only=True):
    """A description of one picture of a page: its size, its elements and what varies in it."""

    format: Public[int] = 1  # Format 1 has no field values, varying words or variation.
    width: Public[int]
    height: Public[int]
    whole_height: Public[int]  # It exceeds `height` if the page was too tall to picture whole.
    things: tuple[GateElement, ...] = ()
    text_truncated: bool = False
    ignored: tuple[Box, ...] = ()
    unstable: tuple[Box, ...] = ()  # The pixels here differed between two loads.
    variation: Variation = Variation()
    has_frames: bool = False
    frames: tuple[Box, ...] = ()  # Only words are compared here. Format 1 has none.
    clock: Public[str] = ""  # The time at which the page's clock started. Format 1 has none.
    # What Evident did for this page that it did not do for a capture of format 1.
    newly_loaded: tuple[NewlyLoaded, ...] = ()
    # These are the styles, fonts and images that Evident could not load, listed by origin.
    unloaded: Public[tuple[str, ...]] = ()
    conditions: CaptureConditions = CaptureConditions()

    @property
    def has_varying_words(self) -> bool:
        return any(element.varying for element in self.things)

    @property
    def varying_boxes(self) -> tuple[Box, ...]:
        words = (each.box or element.box for element in self.things for each in element.varying)
        return (*words, *self.unstable)


class Baseline(Struct, frozen=True, kw_only=True):
    format: int = BASELINE_FORMAT
    name: str
    url: str
    saved_at: str
    sha256: str  # The hash of the picture's file.
    capture: Capture


class Project(Struct, frozen=True):
    """One of the projects whose baselines share the data folder."""

    id: str
    site: str  # A folder, or a host and port.
    directory: str  # The directory that the gate was run from.


class BaselineLocation(Struct, frozen=True):
    """Where a gate's baseline is kept."""

    folder: str
    project: Project | None = None  # It is set only in the data folder, which projects share.


class Region(Struct, frozen=True, kw_only=True):
    """A changed part of the picture."""

    x: Public[int]
    y: Public[int]
    width: Public[int]
    height: Public[int]
    description: Public[str]
    elements: Public[tuple[str, ...]] = ()  # The selectors of the elements that changed.
    changed_pixels: Public[int] = 0

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, self.width, self.height)


class NamedChange(Struct, frozen=True):
    """One change in a region, in parts by which it is recognised on other pages."""

    kind: ChangeKind
    subject: Public[str]  # such as “the footer's phone number”
    verb: Public[str]
    detail: Public[str] = ""
    region: Public[int] = 0  # an index into the regions


class Difference(Struct, frozen=True):
    regions: tuple[Region, ...] = ()
    shift: Public[tuple[int, int]] = (0, 0)  # The move of the whole picture that was undone.
    tolerated: Public[int] = 0  # The number of changed areas that were under the tolerance.
    changes: tuple[NamedChange, ...] = ()


class Fingerprint(Struct, frozen=True):
    """Identifies a violation whose element may be given another generated name."""

    # This is a hash of the rule and colours, and of the element's text, URLs and ancestors' tags.
    shape: Public[str]
    names: Public[tuple[str, ...]]  # Its id, its name, and the fragment that it links to.


class AcceptedViolations(Struct, frozen=True):
    """The violations that a baseline accepts."""

    violations: tuple[str, ...]  # The key of each violation.
    fingerprints: dict[str, Fingerprint] = {}  # They are indexed by the violation's key.


class Violation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    rule: Public[str]
    criteria: Public[tuple[str, ...]]
    selector: Public[str]
    impact: Impact
    message: Public[str]
    ratio: Public[float | None] = None
    required: Public[float | None] = None
    key: Public[str]  # It identifies the element and its defect, wherever the element moves.
    fingerprint: Fingerprint | None = None
    box: Box | None = None
    advisory: bool = False  # The rule is good practice, and no criterion strictly demands it.
    accepted: bool = False

    @property
    def is_blocking(self) -> bool:
        """Tells whether the violation fails the gate."""
        return not (self.advisory or self.accepted)


class UnverifiedCheck(Struct, frozen=True):
    """An accessibility check that could not be decided."""

    rule: Public[str]
    criteria: Public[tuple[str, ...]]
    selector: Public[str]
    reason: Public[str]


class Audit(Struct, frozen=True):
    violations: tuple[Violation, ...]
    unverified: tuple[UnverifiedCheck, ...]
    score: Public[int]

    @property
    def blocking(self) -> list[Violation]:
        return [violation for violation in self.violations if violation.is_blocking]


class PageInView(Struct, frozen=True):
    """Says which of a run's several pages and views a gate is of."""

    page: Public[str]  # Its path.
    viewport: Viewport
    color_scheme: ColorScheme


class Gate(Struct, frozen=True, kw_only=True):
    """The stored result of one gate."""

    spec: GateSpec
    url: Public[str]
    verdict: GateVerdict
    baseline_state: BaselineState | None  # It is None if there was no visual check.
    reasons: Diagnostic[tuple[str, ...]]
    difference: Difference = Difference()
    audit: Audit | None = None
    health: Health | None = None
    weight: PageWeight | None = None
    weight_before: PageWeight | None = None
    view: PageInView | None = None
    shared_gaps: Diagnostic[tuple[str, ...]] = ()  # What neither the page nor its base got.
    caveats: Diagnostic[tuple[str, ...]] = ()  # The reasons that a gate of many pages repeats.
    is_unchanged: bool = False  # The base serves the same bytes, so nothing was captured.
    presence: Literal["added", "removed"] | None = None  # Whether only one side has the page.
    capture: Capture
    degraded: Diagnostic[tuple[str, ...]] = ()
    pictures: Public[dict[str, str]] = {}  # The files for "actual", "baseline" and "difference".
    location: Private[BaselineLocation | None] = None
    approve_command: Private[str] = ""  # It is set if approving this run would make it pass.
    approval_advice: Private[str] = ""  # This is the one of `reasons` that gives the command.
