"""The records of what verifier models say about a finding or a turn.

An opinion never changes the finding or the turn that it is about.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Struct

from evident.evidence.audience import ClientSees, Private, Prose, Public

Severity = Literal["blocker", "caution", "note"]
OpinionStatus = Literal["blocked", "caution", "note", "no_objection", "partly_read", "unread"]
_MOST_SEVERE_FIRST: dict[Severity, OpinionStatus] = {
    "blocker": "blocked",
    "caution": "caution",
    "note": "note",
}
STATUS_IN_WORDS: dict[OpinionStatus, str] = {
    "blocked": "blocked",
    "caution": "caution",
    "note": "note",
    "no_objection": "no objection",
    "partly_read": "not read by every verifier",
    "unread": "not read",
}


class Verifier(Struct, frozen=True):
    name: str
    brief: str = ""
    model: str = ""
    tools: bool = True  # It may read files, if `verifier_file_tools` is on.


class VerifierConfig(Struct, frozen=True):
    verifiers: Private[tuple[Verifier, ...]] = (Verifier("Verifier"),)
    priorities: Private[str] = ""


class Opinion(Struct, frozen=True, kw_only=True):
    """One verifier's opinion.

    It is an objection if it has a severity. If it has a failure, the verifier gave no usable reply.
    """

    verifier: Public[str]
    finding: Public[int | None] = None  # Its index in the run's findings, or None for a turn.
    model: Private[str] = ""
    severity: Severity | None = None
    reason: Prose[str] = ""
    quote: Prose[str] = ""  # Words from what the verifier was shown.
    failure: Annotated[str, ClientSees("The verifier gave no usable reply.")] = ""


class SecondOpinion(Struct, frozen=True):
    roster: VerifierConfig  # The verifiers as they were configured at the time.
    opinions: tuple[Opinion, ...]
    caveats: Private[tuple[str, ...]] = ()


def list_objections(opinions: Sequence[Opinion]) -> tuple[Opinion, ...]:
    """Returns the opinions that object, the most severe first."""
    return tuple(o for severity in _MOST_SEVERE_FIRST for o in opinions if o.severity == severity)


def combine_opinions(opinions: Sequence[Opinion]) -> OpinionStatus:
    """Combines opinions into one status. `no_objection` needs a reply from every verifier."""
    for severity, result in _MOST_SEVERE_FIRST.items():
        if any(opinion.severity == severity for opinion in opinions):
            return result
    if all(opinion.failure for opinion in opinions):
        return "unread"
    return "partly_read" if any(opinion.failure for opinion in opinions) else "no_objection"
