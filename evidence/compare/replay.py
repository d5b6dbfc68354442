"""Compares a replay with its baseline, assertion by assertion."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.capture.actions import BrowserPlan, SourcePlan
from evident.evidence.capture.assertions import AnyAssertion
from evident.evidence.capture.step import Step
from evident.evidence.findings.proposal import ProposedQuote
from evident.evidence.findings.quotes import UnboundQuote, bind_quote
from evident.evidence.findings.records import Citation
from evident.evidence.run import Run
from evident.evidence.text.normalize import as_read, find_text
from evident.evidence.verify.locate_element import cite_counterpart
from evident.evidence.verify.normalize_captures import (
    FIRST_COLLECTOR,
    note_newly_read_frames,
    read_as_first_collector,
)
from evident.evidence.verify.records import (
    AssertionChange,
    Outcome,
    ReplayedAssertion,
    Verification,
    combine_outcomes,
)


class _NumberedStep(NamedTuple):
    number: int
    step: Step

    def cite(self, text: str) -> Citation | None:
        bound = bind_quote([self.step], ProposedQuote(0, text), saw_indexes=False)
        if isinstance(bound, UnboundQuote) or bound.citations[0].element is None:
            return None
        return replace(bound.citations[0], step=self.number)

    def cite_counterpart_of(self, other: "_NumberedStep", cited: Citation) -> Citation | None:
        return cite_counterpart(other.step, cited.element, self.number, self.step)


def compare_replay(
    baseline: Run,
    script: BrowserPlan | SourcePlan,
    before: Sequence[int | None],
    steps: Sequence[Step],
    after: Sequence[int | str],
) -> Verification:
    """Compares each assertion's outcome in the baseline and in the replay.

    `before` and `after` have the number of each of the script's steps in the two runs. For a step
    that the replay lacks, `after` has the reason.
    """
    assertions = []
    is_from_first_collector = baseline.plan.collector <= FIRST_COLLECTOR
    assertions_by_step: list[Sequence[AnyAssertion]] = [step.assertions for step in script.steps]
    for position, (wanted, was, now) in enumerate(
        zip(assertions_by_step, before, after, strict=True)
    ):
        old = None if was is None else _NumberedStep(was, baseline.steps[was])
        new = None if isinstance(now, str) else _NumberedStep(now, steps[now])
        fault = new.step.fault if new else None
        reason = now if isinstance(now, str) else fault.detail if fault else ""
        for index, assertion in enumerate(wanted):
            outcomes = [
                each.step.assertions[index].outcome if each else None for each in (old, new)
            ]
            if new and assertion.kind == "visible_text" and is_from_first_collector:
                outcomes[0] = _adjust_baseline_outcome(str(assertion.expected), outcomes, new.step)
            shown = (
                _cite_in_both(str(assertion.expected), old, new)
                if assertion.kind == "visible_text"
                else (None, None)
            )
            assertions.append(
                ReplayedAssertion(
                    step=position if was is None else was,
                    kind=assertion.kind,
                    expected=assertion.expected,
                    before=outcomes[0],
                    after=outcomes[1],
                    result=_classify_change(*outcomes),
                    detail=reason,
                    after_step=new.number if new else None,
                    shown_before=shown[0],
                    shown_after=shown[1],
                )
            )
    is_scan = baseline.plan.kind == "scan"
    verdicts = (
        outcome
        for assertion in assertions
        if (outcome := _judge_assertion(assertion, is_scan=is_scan))
    )
    return Verification(
        combine_outcomes(verdicts),
        assertions=tuple(assertions),
        notes=note_newly_read_frames(baseline.plan.collector, steps),
    )


def _adjust_baseline_outcome(text: str, outcomes: Sequence[bool | None], now: Step) -> bool | None:
    """Returns the baseline's outcome, or None if only a newer collector made it differ."""
    before, after = outcomes
    would_be = find_text(as_read(text), as_read(read_as_first_collector(now))) >= 0
    return None if before != after and before == would_be else before


def _cite_in_both(
    text: str, old: _NumberedStep | None, new: _NumberedStep | None
) -> tuple[Citation | None, Citation | None]:
    """Cites the text in the run that has it, and what is in its place in the other run."""
    before, after = (each and each.cite(text) for each in (old, new))
    if old and new and before and not after:
        after = new.cite_counterpart_of(old, before)
    elif old and new and after and not before:
        before = old.cite_counterpart_of(new, after)
    return before, after


def _classify_change(before: bool | None, after: bool | None) -> AssertionChange:
    if before is None or after is None:
        return "unknown"
    return "unchanged" if before == after else "met_after" if after else "regression"


def _judge_assertion(assertion: ReplayedAssertion, *, is_scan: bool) -> Outcome | None:
    """Returns what an assertion adds to the verdict, if anything.

    A scan's assertions only record what its links and controls did, so they pass if unchanged.
    """
    if is_scan and assertion.before is None and assertion.after_step is not None:
        return None
    if assertion.after is None:
        return "inconclusive"
    is_as_wanted = assertion.after or (is_scan and assertion.result == "unchanged")
    return "passed" if is_as_wanted else "failed"
