"""The results of runs that check a site again: a verification, a checks file and the demo."""

from typing import Annotated

from msgspec import UNSET, UnsetType

from evident.daemon.results.base import UNTRUSTED, Untrusted
from evident.daemon.results.fields import Empty, Shortening, about
from evident.daemon.results.run.base import CITING, RunHeader, Steps, Suggestions
from evident.daemon.results.run.findings import Findings, Matches, ProgressOfFindings
from evident.evidence.audience import Public
from evident.evidence.capture.page_errors import ErrorOnPage
from evident.evidence.verify.records import CheckVerdict, Outcome, ReplayedAssertion

RunOutcome = Annotated[
    Outcome | UnsetType, about("How the run came out, once it has ended. Only `passed` is a pass.")
]
Checks = Annotated[
    tuple[CheckVerdict, ...],
    about("Each thing that was checked, with its outcome and what the page says now."),
    CITING._replace(share=6),
]
PageErrors = Annotated[
    tuple[ErrorOnPage, ...],
    about("The pages' uncaught exceptions, failed requests and console errors."),
    Shortening(share=2),
]
BaselineRunId = Annotated[
    Public[str | UnsetType], about("The id of the earlier run that this one is compared with.")
]


class VerifyResult(RunHeader, frozen=True, kw_only=True):
    """A check of a saved test, or a replay of a run."""

    errors: PageErrors = ()
    outcome: RunOutcome = UNSET
    reasons: Empty = ()
    regions: Empty = ()
    unstable: Empty = ()
    violations: Empty = ()
    unverified: Empty = ()
    test_id: Annotated[
        Public[str | UnsetType], about("The id of the saved test, if one was checked.")
    ] = UNSET
    baseline_run: BaselineRunId = UNSET
    checks: Checks = ()
    assertions: Annotated[
        tuple[ReplayedAssertion, ...],
        about("Each replayed assertion before and after, with the unchanged ones last."),
        Shortening(share=3, dispensable=("shown_before", "shown_after")),
    ] = ()
    progress: ProgressOfFindings = ()
    journeys: Empty = ()
    matches: Matches = ()
    findings: Findings = ()
    steps: Steps = ()
    suggestions: Suggestions = ()
    digest: Empty = ()
    unvisited: Empty = ()
    questions: Empty = ()
    untrusted: Untrusted = UNTRUSTED


class CheckResult(RunHeader, frozen=True, kw_only=True):
    """A run of a checks file."""

    errors: PageErrors = ()
    outcome: RunOutcome = UNSET
    reasons: Empty = ()
    regions: Empty = ()
    unstable: Empty = ()
    violations: Empty = ()
    unverified: Empty = ()
    checks: Checks = ()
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


class DemoResult(RunHeader, frozen=True, kw_only=True):
    """The demo's check of the corrections that it made."""

    outcome: RunOutcome = UNSET
    reasons: Empty = ()
    regions: Empty = ()
    unstable: Empty = ()
    violations: Empty = ()
    unverified: Empty = ()
    baseline_run: BaselineRunId = UNSET
    checks: Checks = ()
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
