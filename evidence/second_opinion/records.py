"""What verifiers say of a finding or a turn. The original is never changed."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Struct

from evident.evidence.audience import ClientSees, Private, Prose, Public

Severity = Literal["blocker", "caution", "note"]
OpinionStatus = Literal["blocked", "caution", "note", "no_objection", "partly_read", "unread"]
_GRAVEST_FIRST: dict[Severity, OpinionStatus] = {
    "blocker": "blocked",
    "caution": "caution",
    "note": "note",
}
STANDING_IN_WORDS: dict[OpinionStatus, str] = {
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


class VerifierConfig(Struct, frozen=True):
    verifiers: Private[tuple[Verifier, ...]] = (Verifier("Verifier"),)
    priorities: Private[str] = ""


class Opinion(Struct, frozen=True, kw_only=True):
    """An objection if it has a severity. With a failure, the verifier gave nothing usable."""

    verifier: Public[str]
    finding: Public[int | None] = None  # its place among the run's findings; None for a turn
    model: Private[str] = ""
    severity: Severity | None = None
    reason: Prose[str] = ""
    quote: Prose[str] = ""  # from what the verifier was shown
    failure: Annotated[str, ClientSees("The verifier gave no usable reply.")] = ""


class SecondOpinion(Struct, frozen=True):
    roster: VerifierConfig  # as it was when they read
    opinions: tuple[Opinion, ...]
    caveats: Private[tuple[str, ...]] = ()


def objections(opinions: Sequence[Opinion]) -> tuple[Opinion, ...]:
    """The gravest first."""
    return tuple(o for severity in _GRAVEST_FIRST for o in opinions if o.severity == severity)


def standing(opinions: Sequence[Opinion]) -> OpinionStatus:
    """Silence is never consent: there is no objection only if every verifier read it."""
    for severity, result in _GRAVEST_FIRST.items():
        if any(opinion.severity == severity for opinion in opinions):
            return result
    if all(opinion.failure for opinion in opinions):
        return "unread"
    return "partly_read" if any(opinion.failure for opinion in opinions) else "no_objection"
