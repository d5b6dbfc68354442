"""The results of a second opinion on one turn of a Hermes conversation."""

from typing import Annotated

from evident.daemon.results.base import UNTRUSTED, OfRun, ToolResult, Untrusted
from evident.daemon.results.fields import Empty, Shortening, about
from evident.daemon.results.run.base import RunHeader, Suggestions
from evident.evidence.second_opinion.records import Opinion, OpinionStatus

Objections = Annotated[
    tuple[Opinion, ...],
    about("What the verifiers objected to in the turn."),
    Shortening(quotes=("quote",)),
]


class TurnResult(RunHeader, frozen=True, kw_only=True):
    """The stored run of a second opinion on a turn in Hermes."""

    reasons: Empty = ()
    regions: Empty = ()
    unstable: Empty = ()
    violations: Empty = ()
    unverified: Empty = ()
    checks: Empty = ()
    assertions: Empty = ()
    progress: Empty = ()
    objections: Objections = ()
    journeys: Empty = ()
    matches: Empty = ()
    findings: Empty = ()
    steps: Empty = ()
    suggestions: Suggestions = ()
    digest: Empty = ()
    unvisited: Empty = ()
    questions: Empty = ()
    untrusted: Untrusted = UNTRUSTED


class TurnReviewed(ToolResult, frozen=True, kw_only=True):
    """What the Hermes plugin is told when the verifiers have read a turn."""

    run_id: OfRun
    standing: Annotated[OpinionStatus, about("The most serious thing that any verifier said.")]
    skipped: Annotated[str, about("Why the engagement gate had no verifier read the turn.")]
    objections: Objections
    shortfalls: Annotated[tuple[str, ...], about("What the verifiers did not read, and why.")]
