"""The requests that a browser worker serves, and their replies."""

from typing import ClassVar, Literal

from msgspec import Struct

from evident.actors.runtime.message import Request
from evident.evidence.capture.actions import BrowserAction, Open
from evident.evidence.capture.budget import Amounts, LeaseReport
from evident.evidence.capture.isolation import Isolation
from evident.evidence.capture.request_log import Traffic
from evident.evidence.capture.step import Step
from evident.evidence.gate.health.records import Inspection, PageWeight, ServedResponse
from evident.evidence.gate.records import Audit, Capture, GateElement
from evident.evidence.run_specs import PageSetup
from evident.sandbox.grant import Grant


class BrowserChoice(Struct, frozen=True):
    kind: Literal["jailed", "server", "hosted"]
    location: str  # A path, or an endpoint that may contain a key.
    namespace: bool = True

    def __repr__(self) -> str:
        return f"BrowserChoice({self.kind})"


class OpenSession(Request[Isolation], frozen=True, kw_only=True):
    """Opens a run's session in the worker, and replies with how its browser is isolated."""

    deadline: ClassVar[float] = 60
    run_id: str
    browser: BrowserChoice
    grant: Grant
    lease: Amounts
    setup: PageSetup
    objective: str | None
    max_response_bytes: int
    # How far down a page is pictured, besides the passages that match the objective. It is 0 for
    # the gate, which takes its own pictures and needs overlays to stay visible.
    pictured_height: int
    # Compacting takes a little longer, and saves two thirds of the bytes.
    compacts_pictures: bool = False
    command: str = "evident"  # How the operator runs Evident, for the commands in advice.
    seed: int = 1  # It decides the numbers that `Math.random` gives.
    start_ms: int | None = None  # If this is given, the clock of each page starts at this time.
    visit: int = 0  # It tells a run's sessions apart.
    wants_spare: bool = True  # A page is made ready for the next run, when this session closes.


class CapturedStep(Struct, frozen=True):
    """A step and its pictures. A step that failed has a fault and no evidence."""

    step: Step
    pictures: tuple[bytes, ...]
    lease_report: LeaseReport


class PictureFocus(Struct, frozen=True):
    """What a step is taken for."""

    phrases: tuple[str, ...] = ()  # Text to keep and picture, wherever it is on the page.
    is_brief: bool = False  # Only the first screen and the phrases are pictured.


NO_FOCUS = PictureFocus()


class TakeStep(Request[CapturedStep], frozen=True):
    deadline: ClassVar[float] = 150
    run_id: str
    action: BrowserAction
    visit: int = 0
    focus: PictureFocus = NO_FOCUS
    then_open: Open | None = None  # The next step, which the worker may start loading early.
    as_new_visitor: bool = False  # The cookies of earlier steps are dropped first.


class AwaitText(Request[CapturedStep | None], frozen=True):
    """Advances time on the open page. The reply is None if no phrase appears and nothing fails."""

    deadline: ClassVar[float] = 150
    run_id: str
    phrases: tuple[str, ...]
    visit: int = 0


class GateExamination(Struct, frozen=True):
    capture: Capture
    picture: bytes
    audit: Audit | None
    inspection: Inspection | None
    weight: PageWeight
    fonts: str = ""  # A fingerprint of the machine's fonts.


class Examine(Request[GateExamination], frozen=True, kw_only=True):
    """Captures the open page for the gate."""

    deadline: ClassVar[float] = 180
    run_id: str
    selector: str
    ignore: tuple[str, ...]
    visual: bool
    a11y: bool
    health: bool
    rules: tuple[str, ...] | None = None  # If they are given, the audit may leave out all others.
    contrast: float
    most_text: int
    # The page is pictured with these elements' words where its own vary.
    like: tuple[GateElement, ...] = ()
    visit: int = 0


class ListServed(Request[tuple[ServedResponse, ...]], frozen=True):
    """Lists the site's own responses to the open page."""

    run_id: str
    visit: int = 0


class CloseSession(Request[tuple[Traffic, LeaseReport]], frozen=True):
    deadline: ClassVar[float] = 15
    run_id: str
    visit: int = 0


class Print(Request[bytes], frozen=True):
    """Prints our own HTML as a PDF. It needs no session, and nothing is fetched for it."""

    deadline: ClassVar[float] = 180
    browser: BrowserChoice
    html: bytes


BrowserRequest = OpenSession | TakeStep | AwaitText | Examine | ListServed | CloseSession | Print
