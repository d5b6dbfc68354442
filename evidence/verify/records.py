"""The records of saved tests and checks files, and of their results."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from evident.evidence.audience import Diagnostic, Private, Public
from evident.evidence.capture.actions import DEFAULT_LOCALE, ColorScheme, ControlIdentity, Viewport
from evident.evidence.findings.records import Citation
from evident.evidence.gate.health.records import PageBudget
from evident.evidence.gate.records import Aspect, BaselineState

Outcome = Literal["passed", "failed", "inconclusive"]
CriterionKind = Literal["text", "title", "description", "json_ld", "link"]
AssertionChange = Literal["unchanged", "met_after", "regression", "unknown", "incomparable"]


class Click(Struct, frozen=True):
    """A control to activate, recorded so that it can be found again by its label."""

    control: ControlIdentity
    turn: int  # The control's index among the page's controls that have the same label.
    of: int  # The number of controls that have that label.
    needed: bool = True  # This is false for an FAQ answer that only happened to be open.


class PageState(Struct, frozen=True):
    """A page, and the controls to activate on it to reach a state that a step captured."""

    url: str
    presses: tuple[Click, ...] = ()
    # The page that links to `url`. Some apps open a route only when its link is clicked.
    via: str = ""


class Criterion(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One expectation of a saved test.

    A test's id is a hash of its encoded criteria, so a new field needs a default that is omitted.
    """

    step: int
    element: int | None  # Only a criterion about visible text has an element.
    expected_text: str  # For a link, this is its address.
    was: str  # The value in the baseline run.
    approach: PageState
    finding: int | None = None
    kind: CriterionKind = "text"
    field: str = ""  # A JSON-LD field, or a link's label.
    link: int | None = None  # An index into the step's links.
    is_broken: bool = False  # If the link was broken, no other link may keep its old address.

    @property
    def text_element(self) -> int:
        """The index of the element, for a criterion about visible text."""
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
    json_ld: Public[tuple[tuple[str, str], ...]] = ()  # Pairs of a field and its value.
    links: Public[tuple[tuple[str, str], ...]] = ()  # Pairs of a label and its address.
    never_links_to: Public[tuple[str, ...]] = ()
    budget: PageBudget | None = None
    # These are None if the check has those of its file.
    viewport: Viewport | None = None
    color_scheme: ColorScheme | None = None

    # These four are about the whole site, and not about `page`.
    fact: Public[str] = ""
    value: Public[str] = ""
    nowhere_says: Public[tuple[str, ...]] = ()
    question: Public[str] = ""

    @property
    def is_site_wide(self) -> bool:
        return bool(self.fact or self.nowhere_says or self.question)

    def describe_site_wide(self) -> list[str]:
        return [
            *[f"“{self.fact}” is {self.value or 'the same'} everywhere"] * bool(self.fact),
            *(f"No page says “{words}”" for words in self.nowhere_says),
            *[f"The site answers “{self.question}”"] * bool(self.question),
        ]

    @property
    def needs_gate(self) -> bool:
        """A budget is measured as a gate is, on a load of the page in a new context."""
        return bool(self.gate or self.budget)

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
    locale: str = DEFAULT_LOCALE
    run_id: str
    finding: int | None  # This is None if the test covers only other text on the finding's page.
    title: str
    criteria: tuple[Criterion, ...]
    baseline_outcome: Outcome
    confirmed_at: str
    premises: str  # A hash of the site's goal, audience and facts when the test was confirmed.
    checks: tuple[FileCheck, ...]  # The criteria as a file's checks, and any site-wide ones.
    finding_id: str = ""  # of the finding that a pass proves fixed


class SavedTestResult(Struct, frozen=True):
    run_id: str
    outcome: Outcome
    at: str


class ChecksFileResult(Struct, frozen=True):
    series: str
    name: str
    run_id: str
    at: str
    checks: tuple[tuple[str, Outcome], ...]  # each with its name


class TestEntry(Struct, frozen=True):
    """A saved test with its results, as the store returns it."""

    test: SavedTest
    results: tuple[SavedTestResult, ...]  # The newest result comes first.
    has_source: bool  # Whether the run that the test was saved from still exists.
    is_forgotten: bool = False


class CheckVerdict(Struct, frozen=True, kw_only=True):
    """The result of one criterion, or of one entry of a checks file."""

    name: Public[str]
    outcome: Outcome
    detail: Diagnostic[str]
    expected: Public[str] = ""
    found: Public[str] = ""  # What the page says at that location.
    before: Citation | None = None  # This cites the baseline run.
    after: Citation | None = None
    finding: Public[int | None] = None  # An index into the baseline run's findings.
    baseline_state: BaselineState | None = None  # Only a check with a gate has this.
    approve_command: Private[str] = ""
    kind: CriterionKind = "text"


class ReplayedAssertion(Struct, frozen=True, kw_only=True):
    """One assertion's outcome in the baseline run and in the replay."""

    step: Public[int]  # An index into the baseline run's steps.
    kind: Public[str]
    expected: Public[str | bool | int]
    before: bool | None
    after: bool | None
    result: AssertionChange
    detail: Diagnostic[str] = ""
    after_step: Public[int | None] = None
    shown_before: Citation | None = None
    shown_after: Citation | None = None


class Verification(Struct, frozen=True):
    outcome: Outcome
    checks: tuple[CheckVerdict, ...] = ()
    assertions: tuple[ReplayedAssertion, ...] = ()
    doubts: Diagnostic[tuple[str, ...]] = ()  # Any doubt makes every check inconclusive.
    notes: Diagnostic[tuple[str, ...]] = ()
    expanded: tuple[FileCheck, ...] = ()  # The check behind each result, if a page is a pattern.


def combine_outcomes(outcomes: Iterable[Outcome]) -> Outcome:
    """Returns the worst outcome. If nothing was checked, the result is inconclusive."""
    found = set(outcomes)
    return "failed" if "failed" in found else "passed" if found == {"passed"} else "inconclusive"


class Undecidable(Exception):
    """Raised when the evidence can neither pass nor fail a check. The message says why."""
