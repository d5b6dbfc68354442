"""The results of a gate, and of a comparison of two pictures."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType

from evident.daemon.results.base import UNTRUSTED, Untrusted
from evident.daemon.results.fields import Empty, Shortening, about
from evident.daemon.results.run.base import RunHeader, Steps, Suggestions
from evident.evidence.audience import Diagnostic, Private, Public
from evident.evidence.capture.actions import ColorScheme
from evident.evidence.capture.step import Box
from evident.evidence.gate.health.records import HealthProblem, PageWeight
from evident.evidence.gate.records import (
    BaselineState,
    GateVerdict,
    Region,
    UnverifiedCheck,
    Violation,
)
from evident.evidence.gate.site.records import GroupedChange, PageSample, SkippedPage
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


class PageResult(Struct, frozen=True, kw_only=True, omit_defaults=True):
    page: Public[str]
    viewport: Public[str]
    color_scheme: ColorScheme
    verdict: GateVerdict
    reasons: Diagnostic[tuple[str, ...]]
    baseline: Public[str | None] = None
    baseline_state: BaselineState | None = None


class GateResult(RunHeader, frozen=True, kw_only=True):
    """Pages compared with their baselines or a base, and checked for accessibility and health.

    Regions, violations and problems are listed only if there is one page in one view.
    """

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
    problems: Annotated[
        tuple[HealthProblem, ...],
        about("The page's errors, broken links and other problems, with those that are accepted."),
        Shortening(share=4, dispensable=("key", "box")),
    ] = ()
    console_errors: Annotated[
        Diagnostic[tuple[str, ...]], about("What the page logged as errors. These fail nothing.")
    ] = ()
    weight: Annotated[
        PageWeight | UnsetType, about("The page's bytes, requests and layout shift.")
    ] = UNSET
    weight_before: Annotated[
        PageWeight | UnsetType, about("The same for its base or baseline.")
    ] = UNSET
    changes: Annotated[
        tuple[GroupedChange, ...],
        about("For several pages or views: each change once, with the pages that have it."),
        Shortening(share=2),
    ] = ()
    pages: Annotated[
        tuple[PageResult, ...],
        about("For several pages or views: the verdict on each, with those that passed last."),
        Shortening(share=4, dispensable=("baseline", "baseline_state")),
    ] = ()
    added: Annotated[Public[tuple[str, ...]], about("The pages that the base lacks.")] = ()
    removed: Annotated[Public[tuple[str, ...]], about("The pages that are gone.")] = ()
    samples: Annotated[
        tuple[PageSample, ...], about("The sets of pages of one template that were sampled.")
    ] = ()
    skipped: Annotated[
        tuple[SkippedPage, ...], about("The addresses that were not gated, each with the reason.")
    ] = ()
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
