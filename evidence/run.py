"""A run as it is stored: what was asked, what was captured, and how it ended."""

from datetime import UTC, datetime
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Struct
from msgspec.structs import replace

from evident.evidence import __version__
from evident.evidence.answers.records import STAGES, AiAnswers, Analysis, Competitor
from evident.evidence.capture.actions import BrowserPlan, NetworkMode, SourcePlan, Viewport
from evident.evidence.capture.budget import Amounts, Meter
from evident.evidence.capture.request_log import Traffic
from evident.evidence.capture.scan_survey import Survey
from evident.evidence.capture.step import COLLECTOR, Step
from evident.evidence.errors import Fault, RunState
from evident.evidence.findings.merge import merge_reviews
from evident.evidence.findings.records import Finding, HostReview, ModelReview, Review
from evident.evidence.gate.records import OUTCOMES, Gate
from evident.evidence.history.records import History
from evident.evidence.llm.calls import ModelCall, ModelRoute
from evident.evidence.navigation.model_choices import Planning
from evident.evidence.run_parts import Part, PartTable, StoredAs
from evident.evidence.second_opinion.records import Opinion, SecondOpinion, objections
from evident.evidence.verify.records import FileCheck, Outcome, Verification

FORMAT = 1
RunKind = Literal["scan", "browse", "observe", "verify", "check", "gate", "turn"]
EXPIRING = ("verify", "check", "gate", "turn")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Brand(Struct, frozen=True, omit_defaults=True):
    """The operator's, as it was when the run began."""

    name: str = ""
    link: str = ""
    logo: str = ""  # a data: address
    trouble: str = ""  # why there is no logo, if one was set


class Plan(Struct, frozen=True, kw_only=True):
    """Written before the first request, and never again."""

    format: int = FORMAT
    version: str = __version__
    run_id: str
    kind: RunKind
    created_at: str
    url: str
    folder: str | None = None
    moved_from: str | None = None  # Set as the run is loaded, if `folder` has been relinked.
    objective: str | None
    limits: Amounts
    viewport: Viewport | None = None
    mobile: bool = False
    network: NetworkMode = "strict"
    visit: tuple[str, ...] = ()
    wants_context: bool = False
    wants_second_opinion: bool = False
    route: ModelRoute | None = None  # to the model that leads a scan
    script: BrowserPlan | SourcePlan | None = None
    collector: int = COLLECTOR
    goal_is_remembered: bool = False
    audience: str | None = None
    baseline: str | None = None  # the run that this one verifies
    test_id: str | None = None
    change_context: str = ""
    checks: tuple[FileCheck, ...] = ()
    compared: tuple[str, ...] = ()  # the names of two pictures, if the run only compares them
    series: str | None = None  # Runs of one series expire together, as those of a checks file do.
    is_demo: bool = False
    brand: Brand = Brand()


class Isolation(Struct, frozen=True):
    """Which browser ran, and which layers of the boundary held around it."""

    mode: Literal["namespace", "flags", "server", "hosted"]
    browser: str
    layers: tuple[str, ...]
    note: str = ""
    server: str = ""  # the origin of a browser that is not ours, without any key


class Receipt(Struct, frozen=True, kw_only=True):
    fault: Fault | None = None
    finished_at: str
    limits_reached: tuple[Meter, ...] = ()
    spent: Amounts = Amounts()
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
    plannings: Annotated[tuple[Planning, ...], StoredAs("planning-{number}.json")] = ()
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
        tuple[ModelCall, ...],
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


class Listing(Struct, frozen=True):
    """A run's row in the index."""

    run_id: str
    kind: RunKind
    url: str
    objective: str | None
    state: RunState
    created_at: str
    summary: str
    folder: str | None = None
