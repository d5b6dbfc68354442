"""The specification of each kind of run, which says what that run was asked to do.

An `objective` is a buyer's question or goal, and it steers what is captured and searched for. A
`label` only names the run for people. `kind` is the kind that listings and results show, and some
specifications share one.
"""

from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from evident.evidence.audience import LocalPath, Private, Prose, Public
from evident.evidence.capture.actions import (
    DEFAULT_LOCALE,
    PHONE,
    BrowserPlan,
    ColorScheme,
    NetworkMode,
    SourcePlan,
    Viewport,
    list_preferences,
)
from evident.evidence.history.run_listing import RunKind
from evident.evidence.llm.records import ModelRoute, SearchService
from evident.evidence.verify.records import FileCheck


class PageSetup(Struct, frozen=True):
    """How a run loads pages. A run that renders none has no viewport."""

    viewport: Viewport | None = None
    mobile: bool = False
    network: NetworkMode = "strict"
    color_scheme: ColorScheme = "light"
    locale: Public[str] = DEFAULT_LOCALE
    # Whether the cookies that a control sets last to later pages. A scan or a check must see each
    # page as a new visitor would, while a plan goes on from what its own steps have chosen.
    keeps_choices: bool = False

    @classmethod
    def for_visitor(
        cls,
        *,
        mobile: bool = False,
        color_scheme: ColorScheme = "light",
        locale: str = DEFAULT_LOCALE,
    ) -> "PageSetup":
        """Returns the setup in which pages may load their data, on a desktop or a phone."""
        return cls(PHONE if mobile else Viewport(), mobile, "data", color_scheme, locale)

    def for_check(self, check: FileCheck) -> "PageSetup":
        """Returns the setup with the viewport and the colour scheme that the check names."""
        viewport, scheme = check.viewport or self.viewport, check.color_scheme or self.color_scheme
        return replace(self, viewport=viewport, color_scheme=scheme)

    @property
    def preferences(self) -> tuple[str, ...]:
        return list_preferences(self.color_scheme, self.locale)


class _Spec(Struct, frozen=True, kw_only=True, tag=True):
    kind: ClassVar[RunKind]


class ScanSpec(_Spec, frozen=True, kw_only=True):
    """Reviews a site."""

    kind = "scan"
    setup: PageSetup = PageSetup.for_visitor()
    objective: Prose[str | None] = None
    buyer_questions: Prose[tuple[str, ...]] = ()  # These follow the objective.
    goal_is_remembered: Private[bool] = False  # The objective is the site's saved goal.
    audience: Private[str | None] = None
    visit: Public[tuple[str, ...]] = ()  # Pages that the scan must include.
    wants_context: bool = False  # It also collects AI answers and competitors.
    wants_second_opinion: bool = False
    route: ModelRoute | None = None  # How it reaches its model, if it has one.
    is_demo: bool = False
    series: Public[str | None] = None  # It is set if `monitor` made the scan.


class CompetitorSpec(_Spec, frozen=True, kw_only=True):
    """Asks a competitor's site a scan's questions. The scan copies the results and deletes it."""

    kind = "competitor"
    setup: PageSetup
    buyer_questions: Prose[tuple[str, ...]]


class VisibilitySpec(_Spec, frozen=True, kw_only=True):
    """Puts the operator's prompts to models, and checks the answers against the site."""

    kind = "visibility"
    setup: PageSetup = PageSetup.for_visitor()
    prompts: Prose[tuple[str, ...]]
    models: Public[tuple[str, ...]]
    samples: Public[int]
    search: SearchService
    route: ModelRoute | None
    series: Public[str | None]  # Runs that can be compared are a series.


class BrowseSpec(_Spec, frozen=True, kw_only=True):
    """Takes a script's steps in the browser."""

    kind = "browse"
    setup: PageSetup
    objective: Prose[str]
    script: BrowserPlan


class ObserveSpec(_Spec, frozen=True, kw_only=True):
    """Checks the source of a script's pages, with no browser."""

    kind = "observe"
    objective: Prose[str]
    script: SourcePlan


class SavedTestSpec(_Spec, frozen=True, kw_only=True):
    """Checks a saved test against the site as it is now."""

    kind = "verify"
    setup: PageSetup
    label: Prose[str]  # The test's title.
    test_id: Public[str]
    baseline: Public[str]  # The run that the test was saved from.
    series: Public[str | None] = None  # It is set if `monitor` ran the test.
    change_context: Prose[str] = ""


class ReplaySpec(_Spec, frozen=True, kw_only=True):
    """Takes an earlier run's steps again, and compares the results."""

    kind = "verify"
    setup: PageSetup
    objective: Prose[str | None] = None  # The earlier run's, unless it was a forgotten goal.
    goal_is_remembered: Private[bool] = False
    script: Private[BrowserPlan | SourcePlan | None]  # Only a client's copy has none.
    baseline: Public[str]
    change_context: Prose[str] = ""


class ChecksFileSpec(_Spec, frozen=True, kw_only=True):
    """Runs the checks of a checks file."""

    kind = "check"
    setup: PageSetup
    label: Prose[str | None] = None  # The file's name.
    checks: tuple[FileCheck, ...]
    against: LocalPath[str | None] = None  # The base's address or folder.
    series: Public[str | None] = None  # The runs of one file are a series, and expire together.


class PageGateSpec(_Spec, frozen=True, kw_only=True):
    """Gates one page against its baseline."""

    kind = "gate"
    setup: PageSetup
    label: Prose[str]  # The baseline's name.
    series: Public[str | None] = None  # The runs of one baseline are a series.


class SiteGateSpec(_Spec, frozen=True, kw_only=True):
    """Gates several pages or views, or gates against a base."""

    kind = "gate"
    setup: PageSetup  # The first view's.
    label: Prose[str]
    against: LocalPath[str | None] = None  # The base's address or folder.
    series: Public[str | None] = None  # The runs of one site are a series.


class ImageComparisonSpec(_Spec, frozen=True, kw_only=True):
    """Compares two pictures, and loads no page."""

    kind = "gate"
    label: Prose[str]
    compared: Public[tuple[str, ...]]  # The names of the two pictures.


class TurnSpec(_Spec, frozen=True, kw_only=True):
    """Has the verifiers read one turn of a Hermes conversation."""

    kind = "turn"
    route: ModelRoute | None


class DemoSpec(_Spec, frozen=True, kw_only=True):
    """Corrects the demo's site and checks the corrections. The demo's scan is a separate run."""

    kind = "verify"
    setup: PageSetup = PageSetup.for_visitor()
    objective: Prose[str]
    baseline: Public[str]  # The demo's scan.
    change_context: Prose[str]
    route: ModelRoute | None = None


RunSpec = (
    ScanSpec
    | CompetitorSpec
    | VisibilitySpec
    | BrowseSpec
    | ObserveSpec
    | SavedTestSpec
    | ReplaySpec
    | ChecksFileSpec
    | PageGateSpec
    | SiteGateSpec
    | ImageComparisonSpec
    | TurnSpec
    | DemoSpec
)
