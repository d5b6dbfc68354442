"""A run as it is stored: what was asked, what was captured, and how it ended."""

from datetime import UTC, datetime
from functools import cached_property
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from evident.evidence import __version__
from evident.evidence.answers.records import STAGES, AiAnswers, Analysis, Competitor
from evident.evidence.audience import LocalPath, Private, Public
from evident.evidence.capture.actions import BrowserPlan, NetworkMode, Viewport
from evident.evidence.capture.budget import Amounts, Meter
from evident.evidence.capture.isolation import Isolation
from evident.evidence.capture.request_log import Traffic
from evident.evidence.capture.scan_survey import Survey
from evident.evidence.capture.step import COLLECTOR, Step
from evident.evidence.errors import Fault, RunState
from evident.evidence.findings.merge import merge_reviews
from evident.evidence.findings.records import Finding, HostReview, ModelReview, Review
from evident.evidence.gate.records import OUTCOMES, Gate
from evident.evidence.history.records import History
from evident.evidence.history.run_listing import RunKind
from evident.evidence.llm.calls import ModelCall, ModelRoute
from evident.evidence.navigation.model_choices import Planning
from evident.evidence.run_parts import Part, PartTable, StoredAs
from evident.evidence.run_specs import (
    BrowseSpec,
    ChecksFileSpec,
    DemoSpec,
    ImageComparisonSpec,
    ObserveSpec,
    PageGateSpec,
    PageSetup,
    ReplaySpec,
    RunSpec,
    SavedTestSpec,
    ScanSpec,
    TurnSpec,
)
from evident.evidence.second_opinion.records import Opinion, SecondOpinion, objections
from evident.evidence.verify.records import FileCheck, Outcome, Verification

# Runs of these kinds are deleted as newer ones are made, and do not count towards `max_runs`.
EXPIRING = ("verify", "check", "gate", "turn")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Brand(Struct, frozen=True, omit_defaults=True):
    """The operator's brand, as it was when the run began."""

    name: Public[str] = ""
    link: Public[str] = ""
    logo: Public[str] = ""  # A data: URL.
    trouble: Private[str] = ""  # Why there is no logo, if one was set.


class Plan(Struct, frozen=True, kw_only=True):
    """What a run is to do. It is stored before the first request and never changes.

    The fields are those that every run has. The properties read what several kinds of `spec` have.
    """

    run_id: Public[str]
    created_at: Public[str]
    url: Public[str]
    spec: RunSpec
    limits: Amounts
    folder: LocalPath[str | None] = None
    moved_from: Private[str | None] = None  # Set on loading, if `folder` has been relinked.
    version: Public[str] = __version__
    collector: Public[int] = COLLECTOR
    brand: Brand = Brand()

    @property
    def kind(self) -> RunKind:
        return self.spec.kind

    @property
    def objective(self) -> str | None:
        """The buyer's question or goal that steers the run."""
        has_one = ScanSpec | BrowseSpec | ObserveSpec | ReplaySpec | DemoSpec
        return self.spec.objective if isinstance(self.spec, has_one) else None

    @property
    def label(self) -> str | None:
        """The name of the test, the checks file or the baseline that the run checks."""
        has_one = SavedTestSpec | ChecksFileSpec | PageGateSpec | ImageComparisonSpec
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
        return self.spec.route if isinstance(self.spec, ScanSpec | TurnSpec | DemoSpec) else None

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
        """Runs of one series expire together."""
        return self.spec.series if isinstance(self.spec, ChecksFileSpec | PageGateSpec) else None

    @property
    def goal_is_remembered(self) -> bool:
        return isinstance(self.spec, ScanSpec | ReplaySpec) and self.spec.goal_is_remembered

    @property
    def wants_second_opinion(self) -> bool:
        spec = self.spec
        return spec.wants_second_opinion if isinstance(spec, ScanSpec) else spec.kind == "turn"

    @property
    def is_demo(self) -> bool:
        spec = self.spec
        return spec.is_demo if isinstance(spec, ScanSpec) else isinstance(spec, DemoSpec)

    @property
    def viewport(self) -> Viewport | None:
        return self.setup.viewport

    @property
    def mobile(self) -> bool:
        return self.setup.mobile

    @property
    def network(self) -> NetworkMode:
        return self.setup.network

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
    def compared(self) -> tuple[str, ...]:
        return self.spec.compared if isinstance(self.spec, ImageComparisonSpec) else ()


class Receipt(Struct, frozen=True, kw_only=True):
    fault: Fault | None = None
    finished_at: Public[str]
    limits_reached: tuple[Meter, ...] = ()
    spent: Private[Amounts] = Amounts()
    isolation: Isolation | None = None
    traffic: Traffic = Traffic()

    @property
    def state(self) -> RunState:
        return self.fault.state if self.fault else "complete"


class Run(Struct, frozen=True, kw_only=True, dict=True):
    """Everything that is stored about a run.

    These fields are the table of a run's parts. To add a part, add a field with its `StoredAs`,
    and save it with `await active_run.put(record)`.
    """

    plan: Annotated[Plan, StoredAs("plan.json")]
    steps: Annotated[
        tuple[Step, ...],
        StoredAs("step-{number:03}.json", also="step-{number:03}-{index}.{format}"),
    ] = ()
    survey: Annotated[Survey | None, StoredAs("survey.json")] = None
    review: Annotated[Review | None, StoredAs("review.json")] = None
    receipt: Annotated[Receipt | None, StoredAs("receipt.json")] = None
    plannings: Annotated[Private[tuple[Planning, ...]], StoredAs("planning-{number}.json")] = ()
    model_review: Annotated[ModelReview | None, StoredAs("model-review.json")] = None
    # The calling agent's review.
    host_review: Annotated[HostReview | None, StoredAs("host-review.json")] = None
    second_opinion: Annotated[SecondOpinion | None, StoredAs("second-opinion.json")] = None
    # The second opinion on the calling agent's review.
    host_opinion: Annotated[SecondOpinion | None, StoredAs("host-opinion.json")] = None
    # A scan saves its AI answers in stages. Answers from the calling agent take their place.
    context: Annotated[
        AiAnswers | None,
        StoredAs("host-context.json", also="competitor-{number}-{index}.{format}", stages=STAGES),
    ] = None
    analysis: Annotated[Analysis | None, StoredAs("competitor-analysis.json")] = None
    history: Annotated[History | None, StoredAs("history.json")] = None
    verification: Annotated[Verification | None, StoredAs("verification.json")] = None
    gates: Annotated[
        tuple[Gate, ...], StoredAs("gate-{number:03}.json", also="gate-{number:03}-{role}.png")
    ] = ()
    model_calls: Annotated[
        Private[tuple[ModelCall, ...]],
        StoredAs("model-{number:03}-request.json", also="model-{number:03}-reply.json"),
    ] = ()

    @cached_property
    def judged(self) -> Review | None:
        """The rules', the model's and the agent's reviews as one. It is merged once per `Run`."""
        if not (self.review or self.host_review):
            return None
        return merge_reviews(
            self.steps, self.review or Review(), self.model_review, self.host_review
        )

    @property
    def findings(self) -> tuple[Finding, ...]:
        return judged.findings if (judged := self.judged) else ()

    @property
    def hearings(self) -> tuple[SecondOpinion, ...]:
        return tuple(filter(None, (self.second_opinion, self.host_opinion)))

    def opinions_on(self, place: int | None) -> tuple[Opinion, ...]:
        """On the finding at that place, or with None on the turn that the run is about."""
        return tuple(o for hearing in self.hearings for o in hearing.opinions if o.finding == place)

    def objections_to(self, place: int | None) -> tuple[Opinion, ...]:
        return objections(self.opinions_on(place))

    @property
    def outcome(self) -> Outcome | None:
        """Of a run that checks something. One that fell short may have failed, and never passed."""
        if self.plan.kind == "gate" and self.gates and self.receipt:
            outcome = OUTCOMES[self.gates[0].verdict]
        elif self.plan.kind in ("verify", "check") and self.receipt:
            outcome = self.verification.outcome if self.verification else "inconclusive"
        else:
            return None
        return "inconclusive" if outcome == "passed" and self.receipt.fault else outcome

    @property
    def steps_cited_before(self) -> set[int]:
        """Of the run that this one is compared with."""
        verification = self.verification or Verification("inconclusive")
        citations = (
            *(check.before for check in verification.checks),
            *(assertion.shown_before for assertion in verification.assertions),
            *(entry.before for entry in (self.history.progress if self.history else ())),
        )
        return {citation.step for citation in citations if citation}

    @property
    def competitors(self) -> tuple[Competitor, ...]:
        """With the fuller analysis of each, where there is one that binds."""
        first = self.context.competitors if self.context else ()
        fuller = self.analysis.competitors if self.analysis else first
        return tuple(
            replace(later, page=earlier.page) if later.contrasts else earlier
            for earlier, later in zip(first, fuller, strict=True)
        )


# The steps that a scan took, as a plan for `evident_browse`. Only a replay reads it.
EXECUTION_PLAN = Part("execution_plan", BrowserPlan, StoredAs("execution-plan.json"))
PARTS = PartTable(Run, on_demand=[EXECUTION_PLAN])
