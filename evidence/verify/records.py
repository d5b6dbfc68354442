"""What is to be checked again, and how it came out."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from evident.evidence.audience import Diagnosis, Private, Public
from evident.evidence.capture.actions import ControlIdentity
from evident.evidence.findings.records import Citation
from evident.evidence.gate.records import Aspect, BaselineState

Outcome = Literal["passed", "failed", "inconclusive"]
CriterionKind = Literal["text", "title", "description", "json_ld", "link"]
Change = Literal["unchanged", "met_after", "regression", "unknown", "incomparable"]


class Click(Struct, frozen=True):
    control: ControlIdentity
    turn: int  # among the page's controls of the same label
    of: int
    needed: bool = True  # false for an answer that merely happened to be open


class PageState(Struct, frozen=True):
    """How to bring a page into the state that a step captured."""

    url: str
    presses: tuple[Click, ...] = ()
    via: str = ""  # the page whose link led there, for an app whose routes have no address


class Criterion(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A test's id is a hash of these, so a new field must have a default that is left out."""

    step: int
    element: int | None  # only visible text has one
    expected_text: str  # for a link, its address
    was: str
    approach: PageState
    finding: int | None = None
    kind: CriterionKind = "text"
    field: str = ""  # of JSON-LD, or a link's label
    link: int | None = None  # among the step's links
    is_broken: bool = False  # the link led nowhere, so no other link may keep its old address

    @property
    def place(self) -> int:
        """The element of a criterion about visible text."""
        assert self.element is not None
        return self.element


class FileCheck(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One entry of a checks file."""

    name: Public[str]
    page: Public[str]
    open: Public[tuple[str, ...]] = ()
    within: Public[str] = ""
    says: Public[tuple[str, ...]] = ()
    never_says: Public[tuple[str, ...]] = ()
    gate: tuple[Aspect, ...] = ()
    baseline: Public[str] = ""
    selector: Public[str] = ""
    ignore: Public[tuple[str, ...]] = ()
    title: Public[str] = ""
    description: Public[str] = ""
    json_ld: Public[tuple[tuple[str, str], ...]] = ()  # each field with its value
    links: Public[tuple[tuple[str, str], ...]] = ()  # each label with its address
    never_links_to: Public[tuple[str, ...]] = ()

    @property
    def reads_text(self) -> bool:
        return bool(self.says or self.never_says)

    @property
    def reads_declarations(self) -> bool:
        return any((self.title, self.description, self.json_ld, self.links, self.never_links_to))


class SavedTest(Struct, frozen=True, kw_only=True):
    test_id: str
    site: str
    url: str
    mobile: bool
    run_id: str
    finding: int | None  # None if it tests other words of the finding's page, and not the finding
    title: str
    criteria: tuple[Criterion, ...]
    baseline_outcome: Outcome
    confirmed_at: str
    premises: str  # a hash of the goal, audience and facts under which it was confirmed
    checks: tuple[FileCheck, ...]  # the same, as a checks file would put it


class SavedTestResult(Struct, frozen=True):
    run_id: str
    outcome: Outcome
    at: str


class TestEntry(Struct, frozen=True):
    test: SavedTest
    results: tuple[SavedTestResult, ...]  # newest first
    has_source: bool
    is_forgotten: bool = False


class Checked(Struct, frozen=True, kw_only=True):
    name: Public[str]
    outcome: Outcome
    detail: Diagnosis[str]
    expected: Public[str] = ""
    found: Public[str] = ""  # what the page says there
    before: Citation | None = None  # in the baseline run
    after: Citation | None = None
    finding: Public[int | None] = None  # of the baseline run
    baseline_state: BaselineState | None = None  # of its gate
    approve_command: Private[str] = ""
    kind: CriterionKind = "text"


class Replayed(Struct, frozen=True, kw_only=True):
    step: Public[int]  # of the baseline run
    kind: Public[str]
    expected: Public[str | bool | int]
    before: bool | None
    after: bool | None
    result: Change
    detail: Diagnosis[str] = ""
    after_step: Public[int | None] = None
    shown_before: Citation | None = None
    shown_after: Citation | None = None


class Verification(Struct, frozen=True):
    outcome: Outcome
    checks: tuple[Checked, ...] = ()
    assertions: tuple[Replayed, ...] = ()
    doubts: Diagnosis[tuple[str, ...]] = ()  # each makes all of it inconclusive


def overall(outcomes: Iterable[Outcome]) -> Outcome:
    """Nothing checked is nothing passed."""
    found = set(outcomes)
    return "failed" if "failed" in found else "passed" if found == {"passed"} else "inconclusive"


class Undecidable(Exception):
    """The evidence cannot settle it, for the reason given."""
