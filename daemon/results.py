"""What calls return. Field names here are promises to other people's programs."""

from pathlib import Path

from msgspec import UNSET, Struct, UnsetType

from actors.store.layout import REPORT, run_dir
from evidence.budget import Meter
from evidence.finding import Finding, Match
from evidence.problem import Fault, State
from evidence.run import Run
from evidence.step import AssertionResult, Step
from evidence.summary import suggestions, summary
from evidence.text import clip

_LONGEST_URL = 500


class Outcome(Struct, frozen=True, kw_only=True):
    state: State = "complete"
    code: str | UnsetType = UNSET
    detail: str | UnsetType = UNSET


class StepBrief(Struct, frozen=True, omit_defaults=True):
    step: int
    action: str
    url: str
    title: str
    http_status: int | None
    assertions: tuple[AssertionResult, ...]
    text_truncated: bool = False
    degraded: tuple[str, ...] = ()
    control: str = ""
    shown_text: str = ""
    fault: Fault | None = None


class RunResult(Outcome, frozen=True, kw_only=True):
    run_id: str
    url: str
    objective: str | None
    summary: str
    report_path: str | None
    next_tool: str | UnsetType = UNSET
    limits_reached: tuple[Meter, ...] = ()
    matches: tuple[Match, ...] = ()
    findings: tuple[Finding, ...] = ()
    steps: tuple[StepBrief, ...] = ()
    suggestions: tuple[str, ...] = ()


def run_result(run: Run, home: Path, stage: str = "Working") -> RunResult:
    plan, receipt = run.plan, run.receipt
    waiting = f"The run goes on ({stage}); call evident_finish with its run_id to wait for it."
    fault = receipt.fault if receipt else Fault("running", "running", waiting)
    return RunResult(
        state=fault.state if fault else "complete",
        code=fault.code if fault else UNSET,
        detail=fault.detail if fault else UNSET,
        run_id=plan.run_id,
        url=plan.url,
        objective=plan.objective,
        summary=summary(run) if receipt or run.steps else "No step has finished yet.",
        report_path=str(run_dir(home, plan.run_id) / REPORT) if receipt else None,
        next_tool=UNSET if receipt else "evident_finish",
        limits_reached=receipt.limits_reached if receipt else (),
        matches=run.review.matches if run.review else (),
        findings=run.review.findings if run.review else (),
        steps=tuple(_brief(number, step) for number, step in enumerate(run.steps)),
        suggestions=suggestions(run),
    )


def _brief(number: int, step: Step) -> StepBrief:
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
        fault=step.fault,
    )
