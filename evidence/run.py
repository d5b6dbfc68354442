"""A run as it is stored: what was asked, what was captured, and how it ended."""

from datetime import UTC, datetime
from functools import cached_property
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from evident.evidence.answers.records import STAGES, AiAnswers, Competitor, CompetitorAnalysis
from evident.evidence.answers.site_identity import find_business_name
from evident.evidence.audience import Private, Public
from evident.evidence.capture.actions import BrowserPlan
from evident.evidence.capture.budget import Amounts, Meter
from evident.evidence.capture.isolation import Isolation
from evident.evidence.capture.request_log import RequestLog, Traffic
from evident.evidence.capture.scan_survey import Survey
from evident.evidence.capture.step import Step
from evident.evidence.competitors.findings import add_competitors_answers
from evident.evidence.competitors.matrix import compare_questions
from evident.evidence.competitors.records import ComparedQuestion, ComparedSite, SiteComparison
from evident.evidence.errors import Fault, RunState
from evident.evidence.facts.records import FactSheet
from evident.evidence.findings.merge import merge_reviews
from evident.evidence.findings.objective_matches import list_question_matches
from evident.evidence.findings.records import Finding, HostReview, ModelReview, Review
from evident.evidence.gate.records import OUTCOMES, Gate
from evident.evidence.gate.site.group_changes import ChangeGroup, group_changes
from evident.evidence.gate.site.records import SiteCoverage
from evident.evidence.gate.site.verdict import decide_site_verdict
from evident.evidence.history.records import History
from evident.evidence.llm.records import ModelCall
from evident.evidence.navigation.model_choices import PlanningRound
from evident.evidence.questions.outcomes import build_outcomes
from evident.evidence.questions.records import QuestionOutcome, SiteSearch
from evident.evidence.run_parts import Part, PartTable, StoredAs
from evident.evidence.run_plan import Plan
from evident.evidence.second_opinion.records import Opinion, SecondOpinion, list_objections
from evident.evidence.verify.records import FileCheck, Outcome, Verification
from evident.evidence.visibility.records import TrendPoint, Visibility

# Runs of these kinds are deleted as newer ones are made, and do not count towards `max_runs`.
EXPIRING = ("verify", "check", "gate", "turn", "competitor")
MONITOR = "monitor"  # the series of the scans that `monitor` makes, which it deletes itself


def now() -> str:
    """Returns the time in the form that records store, which is UTC with milliseconds."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Receipt(Struct, frozen=True, kw_only=True):
    """How a run ended, and what it used."""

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
    search: Annotated[SiteSearch | None, StoredAs("search.json")] = None
    facts: Annotated[FactSheet | None, StoredAs("facts.json")] = None
    review: Annotated[Review | None, StoredAs("review.json")] = None
    receipt: Annotated[Receipt | None, StoredAs("receipt.json")] = None
    plannings: Annotated[
        Private[tuple[PlanningRound, ...]], StoredAs("planning-{number}.json")
    ] = ()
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
    analysis: Annotated[CompetitorAnalysis | None, StoredAs("competitor-analysis.json")] = None
    # Its pictures are named as those of the context's competitors are.
    site_comparison: Annotated[SiteComparison | None, StoredAs("comparison.json")] = None
    visibility: Annotated[Visibility | None, StoredAs("visibility.json")] = None
    history: Annotated[History | None, StoredAs("history.json")] = None
    verification: Annotated[Verification | None, StoredAs("verification.json")] = None
    gates: Annotated[
        tuple[Gate, ...], StoredAs("gate-{number:03}.json", also="gate-{number:03}-{role}.png")
    ] = ()
    site_coverage: Annotated[SiteCoverage | None, StoredAs("site-gate.json")] = None
    model_calls: Annotated[
        Private[tuple[ModelCall, ...]],
        StoredAs("model-{number:03}-request.json", also="model-{number:03}-reply.json"),
    ] = ()

    @cached_property
    def merged_review(self) -> Review | None:
        """The rules', the model's and the agent's reviews as one. It is merged once per `Run`."""
        if not (self.review or self.host_review):
            return None
        by_rules = self.review or Review()
        if self.search and self.model_review and self.plan.objective:
            by_rules = replace(
                by_rules, matches=list_question_matches(self.search, self.buyer_questions)
            )
        merged = merge_reviews(self.steps, by_rules, self.model_review, self.host_review)
        if self.history and self.history.own_findings:
            merged = replace(merged, findings=(*merged.findings, *self.history.own_findings))
        return (
            add_competitors_answers(merged, self.site_comparison)
            if self.site_comparison
            else merged
        )

    @cached_property
    def buyer_questions(self) -> tuple[QuestionOutcome, ...]:
        """Each question's status, which is the model's if it gave one, and its passages."""
        verdicts = self.model_review.answers if self.model_review else ()
        return build_outcomes(self.search.questions if self.search else (), self.steps, verdicts)

    @property
    def own_site(self) -> ComparedSite | None:
        """The reviewed site, in the form in which its competitors are stored."""
        if not (self.search and self.steps):
            return None
        return ComparedSite(
            name=find_business_name(self.steps[0], self.steps),
            url=self.plan.url,
            chosen_by="operator",
            coverage=self.search.coverage,
            answers=self.buyer_questions,
            facts=self.facts.facts if self.facts else (),
        )

    @cached_property
    def comparison(self) -> tuple[ComparedQuestion, ...]:
        if not (self.site_comparison and (own := self.own_site)):
            return ()
        return compare_questions(own, self.site_comparison.sites)

    @property
    def trend(self) -> list[TrendPoint]:
        """The comparable visibility runs, ending with this one if it is complete."""
        if not (stored := self.visibility):
            return []
        searched = sum(answer.searched for answer in stored.answers)
        own = TrendPoint(self.plan.run_id, self.plan.created_at, searched, stored.share_of_voice)
        return [*stored.earlier, *[own] * bool(self.receipt and not self.receipt.fault)]

    @property
    def spent(self) -> Amounts:
        """What the run spent. It is zero until the run has its receipt."""
        return self.receipt.spent if self.receipt else Amounts()

    @property
    def other_traffic(self) -> Traffic:
        """The requests for sources and competitors."""
        parts = self.context, self.site_comparison, self.visibility
        return RequestLog.merge([part.traffic for part in parts if part])

    @property
    def findings(self) -> tuple[Finding, ...]:
        return review.findings if (review := self.merged_review) else ()

    @property
    def second_opinions(self) -> tuple[SecondOpinion, ...]:
        return tuple(filter(None, (self.second_opinion, self.host_opinion)))

    def opinions_on(self, index: int | None) -> tuple[Opinion, ...]:
        """Returns the opinions on the finding at that index, or with None those on a turn."""
        opinions = (opinion for each in self.second_opinions for opinion in each.opinions)
        return tuple(opinion for opinion in opinions if opinion.finding == index)

    def objections_to(self, index: int | None) -> tuple[Opinion, ...]:
        return list_objections(self.opinions_on(index))

    @property
    def outcome(self) -> Outcome | None:
        """The verdict of a run that checks something. An incomplete run can fail, but not pass."""
        if self.plan.is_site_gate and self.gates and self.receipt:
            outcome = OUTCOMES[decide_site_verdict(self.gates, self.site_coverage)]
        elif self.plan.kind == "gate" and self.gates and self.receipt:
            outcome = OUTCOMES[self.gates[0].verdict]
        elif self.plan.kind in ("verify", "check") and self.receipt:
            outcome = self.verification.outcome if self.verification else "inconclusive"
        else:
            return None
        return "inconclusive" if outcome == "passed" and self.receipt.fault else outcome

    @cached_property
    def change_groups(self) -> list[ChangeGroup]:
        return group_changes(self.gates) if self.plan.is_site_gate else []

    @property
    def file_checks(self) -> tuple[FileCheck, ...]:
        """The check behind each result of a checks file. A pattern gives one for each page."""
        return (self.verification and self.verification.expanded) or self.plan.checks

    @property
    def steps_cited_before(self) -> set[int]:
        """The steps that this run cites from the earlier run that it is compared with."""
        verification = self.verification or Verification("inconclusive")
        citations = (
            *(check.before for check in verification.checks),
            *(assertion.shown_before for assertion in verification.assertions),
            *(change.shown_before for change in (self.history.changes if self.history else ())),
            *(entry.before for entry in (self.history.progress if self.history else ())),
        )
        return {citation.step for citation in citations if citation}

    @property
    def competitors(self) -> tuple[Competitor, ...]:
        """The competitors, each with its fuller analysis if that has any verified contrast."""
        first = self.context.competitors if self.context else ()
        fuller = self.analysis.competitors if self.analysis else first
        return tuple(
            replace(later, page=earlier.page) if later.contrasts else earlier
            for earlier, later in zip(first, fuller, strict=True)
        )


# The steps that a scan took, as a plan for `evident_browse`. Only a replay reads it.
EXECUTION_PLAN = Part("execution_plan", BrowserPlan, StoredAs("execution-plan.json"))
PARTS = PartTable(Run, on_demand=[EXECUTION_PLAN])
