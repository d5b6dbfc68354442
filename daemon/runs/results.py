"""Builds the result of a run, with one function for each kind of run."""

from pathlib import Path
from typing import Any

from msgspec import UNSET, UnsetType
from msgspec.structs import asdict

from evident.actors.store.paths import report_name, run_dir
from evident.daemon.results.base import fault_fields
from evident.daemon.results.run.base import RunHeader, StepBrief
from evident.daemon.results.run.capture import CaptureResult
from evident.daemon.results.run.findings import OpinionBrief, ReportedFinding
from evident.daemon.results.run.gate import DiffResult, GateResult
from evident.daemon.results.run.kinds import OtherThanScan, ReviewedResult, RunResult
from evident.daemon.results.run.scan import ContextBrief, ScanResult
from evident.daemon.results.run.turn import TurnResult
from evident.daemon.results.run.verify import CheckResult, DemoResult, VerifyResult
from evident.daemon.results.run.visibility import VisibilityResult
from evident.daemon.runs.gate_result import add_verdict
from evident.evidence.answers.counts import list_caveats, summarize_answers
from evident.evidence.capture.step import Step
from evident.evidence.errors import Fault
from evident.evidence.findings.records import Match
from evident.evidence.report.limit_notes import list_notes
from evident.evidence.report.order import number_in_stored_order
from evident.evidence.report.page_digest import digest
from evident.evidence.report.page_errors import list_page_errors
from evident.evidence.report.second_opinion import describe_finding_opinions, find_blocked
from evident.evidence.report.summary import page_count, summary
from evident.evidence.run import Run
from evident.evidence.snapshot.records import Coverage
from evident.evidence.text.normalize import clip
from evident.evidence.verify.records import Verification
from evident.evidence.visibility.records import Visibility

_HOW_TO_REVIEW = (
    "The findings here are by rules. Add your own with one evident_report, quoting the passages or "
    "the digest by step. For more, use evident_ask, or evident_inspect with step and text_only. "
    "For an unvisited page, scan again with it in `visit`."
)
_HOW_TO_AUDIT = (
    "To look for more contradictions, read `facts` and call evident_ask with `passages` for each "
    "topic."
)
_HOW_TO_ASK = (
    "To add what AI says of this site: give each of `questions`, alone, to a fresh subagent that "
    "has seen nothing of the site, asking for its answer from memory and up to three source "
    "URLs. Read those sources, then call evident_report with `context`. Do not answer them "
    "yourself."
)
_LONGEST_URL = 500


def run_result(run: Run, home: Path, stage: str | None = None) -> RunResult:
    """Returns the result for the run's kind.

    Give a `stage` if work on the run is going on. The result is then `running`, even if the run
    already has a receipt.
    """
    header = _build_header(run, home, stage)
    if run.plan.kind == "scan":
        return _build_scan(run, header)
    result = _build_other(run, header)
    if not run.host_review:
        return result
    return ReviewedResult(
        **asdict(header),
        run=result,
        second_opinion=_summarize_opinions(run, header),
        findings=_list_findings(run),
        review_summary=run.host_review.summary or UNSET,
    )


def _build_header(run: Run, home: Path, stage: str | None) -> RunHeader:
    plan, receipt = run.plan, None if stage else run.receipt
    waiting = (
        f"The run goes on ({stage or 'Working'}); call evident_finish with its run_id to wait for "
        "it."
    )
    return RunHeader(
        **fault_fields(receipt.fault if receipt else Fault("running", "running", waiting)),
        run_id=plan.run_id,
        url=plan.url,
        objective=plan.subject,
        summary=summary(run) if receipt or run.steps else "No step has finished yet.",
        report_path=str(run_dir(home, plan.run_id) / report_name(run)) if receipt else None,
        next_tool=UNSET if receipt else "evident_finish",
        limits_reached=receipt.limits_reached if receipt else (),
    )


def _build_scan(run: Run, header: RunHeader) -> ScanResult:
    has_ended, model_review = header.state != "running", run.model_review
    latest_review = run.host_review or model_review
    is_reviewed = run.host_review or (model_review and model_review.headline)
    awaits_review = has_ended and not is_reviewed and page_count(run) > 0
    questions = _list_unanswered_questions(run) if has_ended else ()
    return ScanResult(
        **_shared_fields(run, header),
        progress=run.history.progress if run.history else (),
        changes=run.history.changes if run.history and run.history.changes else UNSET,
        headline=(model_review and model_review.headline) or UNSET,
        standfirst=(model_review and model_review.standfirst) or UNSET,
        dropped=len(model_review.dropped) if model_review else UNSET,
        second_opinion=_summarize_opinions(run, header),
        journeys=model_review.journeys if model_review else (),
        coverage=run.search.coverage if run.search else UNSET if page_count(run) else Coverage(),
        buyer_questions=run.buyer_questions,
        facts=run.facts.abridge() if run.facts else UNSET,
        comparison=run.comparison if run.site_comparison else UNSET,
        matches=list_matches(run),
        findings=_list_findings(run),
        digest=digest(run.steps) if awaits_review else (),
        unvisited=run.survey.unvisited if run.survey else (),
        review_summary=(latest_review and latest_review.summary) or UNSET,
        how_to_review=_HOW_TO_REVIEW if awaits_review else UNSET,
        how_to_audit=_HOW_TO_AUDIT if awaits_review and run.facts else UNSET,
        context=_summarize_context(run) if has_ended else UNSET,
        questions=questions,
        how_to_ask=_HOW_TO_ASK if questions else UNSET,
    )


def _build_other(run: Run, header: RunHeader) -> OtherThanScan:
    if run.plan.kind == "gate":
        return _build_gate(run, header)
    if run.plan.kind in ("verify", "check"):
        return _build_verification(run, header)
    if run.plan.kind == "visibility":
        return _build_visibility(run, header)
    if run.plan.kind == "turn":
        return TurnResult(**_shared_fields(run, header), objections=run.objections_to(None))
    return CaptureResult(**_shared_fields(run, header))


def _build_verification(run: Run, header: RunHeader) -> VerifyResult | CheckResult | DemoResult:
    plan, verification = run.plan, run.verification or Verification("inconclusive")
    fields: dict[str, Any] = _shared_fields(run, header) | {
        "outcome": (header.state != "running" and run.outcome) or UNSET,
        "checks": verification.checks,
    }
    if plan.kind == "check":
        return CheckResult(**fields, errors=list_page_errors(run))
    if plan.is_demo:
        return DemoResult(**fields, baseline_run=plan.baseline or UNSET)
    return VerifyResult(
        **fields,
        errors=list_page_errors(run),
        test_id=plan.test_id or UNSET,
        baseline_run=plan.baseline or UNSET,
        # The unchanged ones go last, so that they are what a shortened result loses.
        assertions=tuple(sorted(verification.assertions, key=lambda a: a.result == "unchanged")),
        progress=run.history.progress if run.history else (),
        matches=list_matches(run),
        findings=_list_findings(run),
    )


def _build_visibility(run: Run, header: RunHeader) -> VisibilityResult:
    stored = run.visibility or Visibility(business="", prompts=())
    return VisibilityResult(
        **_shared_fields(run, header),
        share_of_voice=stored.share_of_voice,
        wrong_claims=stored.wrong_claims,
        cited=stored.cited,
        trend=stored.earlier,
        reused=stored.reused,
        prompts=stored.prompts,
    )


def _build_gate(run: Run, header: RunHeader) -> GateResult | DiffResult:
    fields = _shared_fields(run, header)
    return add_verdict(DiffResult(**fields) if run.plan.compared else GateResult(**fields), run)


def _shared_fields(run: Run, header: RunHeader) -> dict[str, Any]:
    return asdict(header) | {
        "steps": tuple(_summarize_step(number, step) for number, step in enumerate(run.steps)),
        "suggestions": (*list_notes(run), *filter(None, [run.plan.brand.trouble])),
    }


def list_matches(run: Run) -> tuple[Match, ...]:
    return review.matches if (review := run.merged_review) else ()


def _list_findings(run: Run) -> tuple[ReportedFinding, ...]:
    return tuple(
        ReportedFinding(
            **asdict(each.as_result()),
            second_opinion=each.opinion or UNSET,
            objections=run.objections_to(each.index) if each.opinion else UNSET,
        )
        for each in number_in_stored_order(run)
    )


def _summarize_opinions(run: Run, header: RunHeader) -> OpinionBrief | UnsetType:
    if header.state == "running" or not (brief := describe_finding_opinions(run)):
        return UNSET
    return OpinionBrief(brief, find_blocked(run))


def _list_unanswered_questions(run: Run) -> tuple[str, ...]:
    if not (run.context and run.context.brief) or run.context.is_answered:
        return ()
    return tuple(question.text for question in run.context.brief.questions)


def _summarize_context(run: Run) -> ContextBrief | UnsetType:
    if not (context := run.context):
        return UNSET
    if not context.is_answered:
        return ContextBrief(context.state, clip(context.detail, 400))
    names = ", ".join(competitor.name for competitor in context.competitors if competitor.page)
    detail = clip(context.detail, 180)
    return ContextBrief(
        context.state, detail, summarize_answers(context), list_caveats(context)[0], names
    )


def _summarize_step(number: int, step: Step) -> StepBrief:
    return StepBrief(
        number,
        step.action,
        clip(step.url, _LONGEST_URL),
        clip(step.title, 120),
        step.http_status,
        step.assertions,
        step.text_truncated,
        step.degraded[:5],
        control=step.change.outcome if step.change else "",
        shown_text=clip(step.change.shown_text, 300) if step.change else "",
        stopped_by=step.change.stopped_by if step.change else "",
        fault=step.fault,
    )
