"""A run's plan: its specification, with the identity and limits that every run has."""

from msgspec import Struct

from evident.evidence import __version__
from evident.evidence.audience import LocalPath, Private, Public
from evident.evidence.capture.budget import Amounts
from evident.evidence.capture.step import COLLECTOR_VERSION
from evident.evidence.capture.urls import parse
from evident.evidence.history.run_listing import RunKind
from evident.evidence.history.site_memory import site_key
from evident.evidence.llm.records import ModelRoute
from evident.evidence.run_specs import (
    BrowseSpec,
    ChecksFileSpec,
    CompetitorSpec,
    DemoSpec,
    ImageComparisonSpec,
    ObserveSpec,
    PageGateSpec,
    PageSetup,
    ReplaySpec,
    RunSpec,
    SavedTestSpec,
    ScanSpec,
    SiteGateSpec,
    TurnSpec,
    VisibilitySpec,
)
from evident.evidence.verify.records import FileCheck


class Brand(Struct, frozen=True, omit_defaults=True):
    """The operator's brand, as it was when the run began."""

    name: Public[str] = ""
    link: Public[str] = ""
    logo: Public[str] = ""  # A data: URL.
    trouble: Private[str] = ""  # Why there is no logo, if one was set.


class Plan(Struct, frozen=True, kw_only=True):
    """What a run is to do. It is stored before the first request and never changes.

    The fields are those that every run has. The properties are for code that handles every kind of
    run: each reads `spec`, and is empty for a kind that has no such value.
    """

    run_id: Public[str]
    created_at: Public[str]
    url: Public[str]
    spec: RunSpec
    limits: Amounts
    folder: LocalPath[str | None] = None
    moved_from: Private[str | None] = None  # Set on loading, if `folder` has been relinked.
    version: Public[str] = __version__
    collector: Public[int] = COLLECTOR_VERSION
    brand: Brand = Brand()
    is_for_client: bool = False  # It is set in a client's copy, and never stored.

    @property
    def site_key(self) -> str:
        """The name under which the run's site is remembered."""
        return site_key(parse(self.url), self.folder)

    @property
    def kind(self) -> RunKind:
        return self.spec.kind

    @property
    def objective(self) -> str | None:
        """The buyer's question or goal that steers the run."""
        has_one = ScanSpec | BrowseSpec | ObserveSpec | ReplaySpec | DemoSpec
        return self.spec.objective if isinstance(self.spec, has_one) else None

    @property
    def questions(self) -> tuple[str, ...]:
        """The questions that a scan was given, with its objective first."""
        if not isinstance(self.spec, ScanSpec | CompetitorSpec):
            return ()
        return tuple(filter(None, (self.objective, *self.spec.buyer_questions)))

    @property
    def label(self) -> str | None:
        """The name of the test, the checks file or the baseline that the run checks."""
        has_one = SavedTestSpec | ChecksFileSpec | PageGateSpec | SiteGateSpec | ImageComparisonSpec
        return self.spec.label if isinstance(self.spec, has_one) else None

    @property
    def subject(self) -> str | None:
        """The objective or the label. Listings and results give it in their `objective` field."""
        return self.objective or self.label

    @property
    def setup(self) -> PageSetup:
        has_none = ObserveSpec | ImageComparisonSpec | TurnSpec
        return PageSetup() if isinstance(self.spec, has_none) else self.spec.setup

    @property
    def route(self) -> ModelRoute | None:
        """How the run reaches its model, if it has one."""
        has_one = ScanSpec | TurnSpec | DemoSpec | VisibilitySpec
        return self.spec.route if isinstance(self.spec, has_one) else None

    @property
    def baseline(self) -> str | None:
        """The id of the run that this one verifies."""
        has_one = SavedTestSpec | ReplaySpec | DemoSpec
        return self.spec.baseline if isinstance(self.spec, has_one) else None

    @property
    def change_context(self) -> str:
        """What the caller says has changed since the baseline."""
        has_one = SavedTestSpec | ReplaySpec | DemoSpec
        return self.spec.change_context if isinstance(self.spec, has_one) else ""

    @property
    def series(self) -> str | None:
        """Runs of one series expire together, or are compared with each other."""
        has_one = (
            ChecksFileSpec | PageGateSpec | SiteGateSpec | VisibilitySpec | ScanSpec | SavedTestSpec
        )
        return self.spec.series if isinstance(self.spec, has_one) else None

    @property
    def goal_is_remembered(self) -> bool:
        return isinstance(self.spec, ScanSpec | ReplaySpec) and self.spec.goal_is_remembered

    @property
    def saved_goal(self) -> str | None:
        return self.objective if self.goal_is_remembered else None

    @property
    def wants_second_opinion(self) -> bool:
        spec = self.spec
        return spec.wants_second_opinion if isinstance(spec, ScanSpec) else spec.kind == "turn"

    @property
    def is_demo(self) -> bool:
        spec = self.spec
        return spec.is_demo if isinstance(spec, ScanSpec) else isinstance(spec, DemoSpec)

    @property
    def visit(self) -> tuple[str, ...]:
        return self.spec.visit if isinstance(self.spec, ScanSpec) else ()

    @property
    def wants_context(self) -> bool:
        return isinstance(self.spec, ScanSpec) and self.spec.wants_context

    @property
    def audience(self) -> str | None:
        return self.spec.audience if isinstance(self.spec, ScanSpec) else None

    @property
    def test_id(self) -> str | None:
        return self.spec.test_id if isinstance(self.spec, SavedTestSpec) else None

    @property
    def checks(self) -> tuple[FileCheck, ...]:
        return self.spec.checks if isinstance(self.spec, ChecksFileSpec) else ()

    @property
    def is_site_gate(self) -> bool:
        return isinstance(self.spec, SiteGateSpec)

    @property
    def against(self) -> str | None:
        """The base that the run's gates are compared with, if they use no baselines."""
        return self.spec.against if isinstance(self.spec, SiteGateSpec | ChecksFileSpec) else None

    @property
    def compared(self) -> tuple[str, ...]:
        return self.spec.compared if isinstance(self.spec, ImageComparisonSpec) else ()
