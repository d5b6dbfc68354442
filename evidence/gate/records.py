"""What the gate captures, keeps as a baseline, and concludes."""

from typing import Literal

from msgspec import Struct

from evident.evidence.audience import Diagnosis, Private, Public
from evident.evidence.capture.actions import Viewport
from evident.evidence.capture.step import Box

GateVerdict = Literal["PASS", "FAIL", "INCONCLUSIVE"]
BaselineState = Literal["created", "compared", "incomparable", "missing"]
Aspect = Literal["visual", "a11y"]
Impact = Literal["critical", "serious", "moderate", "minor"]
IMPACT_WEIGHTS: dict[Impact, int] = {"critical": 10, "serious": 7, "moderate": 3, "minor": 1}
BASELINE_FORMAT = 2
OUTCOMES: dict[GateVerdict, Literal["passed", "failed", "inconclusive"]] = {
    "PASS": "passed",
    "FAIL": "failed",
    "INCONCLUSIVE": "inconclusive",
}


class Spec(Struct, frozen=True, kw_only=True):
    """What one gate is asked."""

    name: Public[str]  # of its baseline
    aspects: tuple[Aspect, ...] = ("visual", "a11y")
    selector: Public[str] = ""
    ignore: Public[tuple[str, ...]] = ()


class VaryingWords(Struct, frozen=True, omit_defaults=True):
    """A part of a thing's text that differs between loads of the page."""

    start: Public[int]
    end: Public[int]
    is_number: bool
    box: Box | None = None


class FieldValue(Struct, frozen=True, omit_defaults=True):
    """What a form field holds, as far as it may be stored."""

    label: Public[str]
    digest: Public[str] = ""  # none for an empty field or a password
    text: Public[str | None] = None  # none if it may be private
    is_password: bool = False


class Thing(Struct, frozen=True, omit_defaults=True):
    kind: Literal["text", "heading", "link", "button", "image", "field", "box"]
    text: Public[str]
    selector: Public[str]
    box: Box  # in the picture's pixels
    looks: Public[dict[str, str]] = {}
    clipped: bool = False  # scrolled out of its container, and so out of the picture
    is_drawing: bool = False  # a canvas, an SVG or a video
    is_generated: bool = False  # by `::before` or `::after`; in a line, it has its element's box
    value: FieldValue | None = None
    varying: tuple[VaryingWords, ...] = ()

    @property
    def is_worded(self) -> bool:
        return self.kind in ("text", "heading", "link", "button")


class Variation(Struct, frozen=True, omit_defaults=True):
    """The boxes of the things that differed between two loads of the page."""

    moved: tuple[Box, ...] = ()
    restyled: tuple[Box, ...] = ()
    replaced: tuple[Box, ...] = ()  # by another text, or by none
    regenerated: tuple[Box, ...] = ()  # as `replaced`, but only the generated text there

    def __add__(self, other: "Variation") -> "Variation":
        return Variation(
            self.moved + other.moved,
            self.restyled + other.restyled,
            self.replaced + other.replaced,
            self.regenerated + other.regenerated,
        )


class Conditions(Struct, frozen=True):
    """Pictures are comparable only if all of these are equal."""

    browser: Public[str] = ""
    fonts: Public[str] = ""
    viewport: Viewport | None = None
    selector: Public[str] = ""


class Capture(Struct, frozen=True, kw_only=True):
    format: Public[int] = 1  # the first had no values of fields, varying words or variation
    width: Public[int]
    height: Public[int]
    whole_height: Public[int]
    things: tuple[Thing, ...] = ()
    text_truncated: bool = False
    ignored: tuple[Box, ...] = ()
    unstable: tuple[Box, ...] = ()  # pixels that differed between two loads
    variation: Variation = Variation()
    has_frames: bool = False
    # styles, fonts and images that Evident did not get, by origin
    unloaded: Public[tuple[str, ...]] = ()
    conditions: Conditions = Conditions()

    @property
    def has_varying_words(self) -> bool:
        return any(thing.varying for thing in self.things)

    @property
    def varying_boxes(self) -> tuple[Box, ...]:
        words = (each.box or thing.box for thing in self.things for each in thing.varying)
        return (*words, *self.unstable)


class Baseline(Struct, frozen=True, kw_only=True):
    format: int = BASELINE_FORMAT
    name: str
    url: str
    saved_at: str
    sha256: str  # of its picture
    capture: Capture


class Project(Struct, frozen=True):
    """One of the projects whose baselines share the data folder."""

    id: str
    site: str  # a folder, or a host and port
    directory: str  # that the gate was run from


class Location(Struct, frozen=True):
    """Where a gate's baseline is kept."""

    folder: str
    project: Project | None = None  # only in the data folder


class Region(Struct, frozen=True, kw_only=True):
    x: Public[int]
    y: Public[int]
    width: Public[int]
    height: Public[int]
    description: Public[str]
    elements: Public[tuple[str, ...]] = ()  # selectors
    changed_pixels: Public[int] = 0

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, self.width, self.height)


class Difference(Struct, frozen=True):
    regions: tuple[Region, ...] = ()
    shift: Public[tuple[int, int]] = (0, 0)  # of the whole picture, which was aligned
    tolerated: Public[int] = 0  # regions under the tolerance


class Fingerprint(Struct, frozen=True):
    """Identifies a violation whose element may be given another generated name."""

    # a hash of the flaw, and of the element's text, addresses and ancestors' tags
    shape: Public[str]
    names: Public[tuple[str, ...]]  # its id, its name, and the fragment that it links to


class Accepted(Struct, frozen=True):
    """The violations that a baseline accepts."""

    violations: tuple[str, ...]  # one key for each
    fingerprints: dict[str, Fingerprint] = {}  # by key


class Violation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    rule: Public[str]
    criteria: Public[tuple[str, ...]]
    selector: Public[str]
    impact: Impact
    message: Public[str]
    ratio: Public[float | None] = None
    required: Public[float | None] = None
    key: Public[str]  # the same while the element and its flaw are, wherever it moves
    fingerprint: Fingerprint | None = None
    box: Box | None = None
    advisory: bool = False  # good practice that no criterion strictly demands
    accepted: bool = False

    @property
    def blocks(self) -> bool:
        return not (self.advisory or self.accepted)


class Unverified(Struct, frozen=True):
    rule: Public[str]
    criteria: Public[tuple[str, ...]]
    selector: Public[str]
    reason: Public[str]


class Audit(Struct, frozen=True):
    violations: tuple[Violation, ...]
    unverified: tuple[Unverified, ...]
    score: Public[int]


class Gate(Struct, frozen=True, kw_only=True):
    spec: Spec
    url: Public[str]
    verdict: GateVerdict
    baseline_state: BaselineState | None  # none without a visual check
    reasons: Diagnosis[tuple[str, ...]]
    difference: Difference = Difference()
    audit: Audit | None = None
    capture: Capture
    degraded: Diagnosis[tuple[str, ...]] = ()
    pictures: Public[dict[str, str]] = {}  # the files of "actual", "baseline" and "difference"
    location: Private[Location | None] = None
    approve_command: Private[str] = ""  # if approving this run would make the gate pass
    approval_advice: Private[str] = ""  # the reason that gives the command
