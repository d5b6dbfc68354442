"""The results of a gate, and of a comparison of two pictures."""

from typing import Annotated

from msgspec import UNSET, UnsetType

from evident.daemon.results.base import UNTRUSTED, Untrusted
from evident.daemon.results.fields import Empty, Shortening, about
from evident.daemon.results.run.base import RunHeader, Steps, Suggestions
from evident.evidence.audience import Private, Public
from evident.evidence.capture.step import Box
from evident.evidence.gate.records import (
    BaselineState,
    GateVerdict,
    Region,
    UnverifiedCheck,
    Violation,
)
from evident.evidence.verify.records import Outcome

VerdictAsOutcome = Annotated[
    Outcome | UnsetType, about("The verdict in the words that other runs use for an outcome.")
]
Verdict = Annotated[
    GateVerdict | UnsetType, about("The verdict, if the run got far enough to give one.")
]
StateOfBaseline = Annotated[
    BaselineState | UnsetType, about("What happened with the baseline, if pixels were checked.")
]
Reasons = Annotated[
    Public[tuple[str, ...]], about("The reasons for the verdict, in words."), Shortening(share=6)
]
Regions = Annotated[
    tuple[Region, ...],
    about("The areas of the picture that changed, with the selectors of their elements."),
    Shortening(share=4),
]
Unstable = Annotated[
    tuple[Box, ...], about("The areas that differed between two loads of the same page.")
]


class GateResult(RunHeader, frozen=True, kw_only=True):
    """A page compared with its baseline and audited for accessibility."""

    outcome: VerdictAsOutcome = UNSET
    verdict: Verdict = UNSET
    baseline: Annotated[Public[str | UnsetType], about("The name of the baseline.")] = UNSET
    baseline_state: StateOfBaseline = UNSET
    approve_command: Annotated[
        Private[str | UnsetType],
        about("The command that approves this run, if that would make the gate pass."),
    ] = UNSET
    score: Annotated[
        Public[int | UnsetType],
        about("The accessibility score out of 100, if the page was audited."),
    ] = UNSET
    reasons: Reasons = ()
    regions: Regions = ()
    unstable: Unstable = ()
    violations: Annotated[
        tuple[Violation, ...],
        about("The accessibility violations, including those that the baseline accepts."),
        Shortening(share=6, dispensable=("rule", "key", "fingerprint", "box")),
    ] = ()
    unverified: Annotated[
        tuple[UnverifiedCheck, ...],
        about("The accessibility checks that could not be decided, each with the reason."),
        Shortening(dispensable=("rule",)),
    ] = ()
    checks: Empty = ()
    assertions: Empty = ()
    progress: Empty = ()
    journeys: Empty = ()
    matches: Empty = ()
    findings: Empty = ()
    steps: Steps = ()
    suggestions: Suggestions = ()
    digest: Empty = ()
    unvisited: Empty = ()
    questions: Empty = ()
    untrusted: Untrusted = UNTRUSTED


class DiffResult(RunHeader, frozen=True, kw_only=True):
    """A comparison of two stored pictures."""

    outcome: VerdictAsOutcome = UNSET
    verdict: Verdict = UNSET
    baseline: Annotated[
        Public[str | UnsetType],
        about("A fixed title, because the comparison has no baseline of its own."),
    ] = UNSET
    baseline_state: StateOfBaseline = UNSET
    reasons: Reasons = ()
    regions: Regions = ()
    unstable: Unstable = ()
    violations: Empty = ()
    unverified: Empty = ()
    checks: Empty = ()
    assertions: Empty = ()
    progress: Empty = ()
    journeys: Empty = ()
    matches: Empty = ()
    findings: Empty = ()
    steps: Empty = ()
    suggestions: Suggestions = ()
    digest: Empty = ()
    unvisited: Empty = ()
    questions: Empty = ()
    untrusted: Untrusted = UNTRUSTED
