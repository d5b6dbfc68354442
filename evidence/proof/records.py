"""What a reply claims, what may prove it, and how it came out."""

from typing import Literal, NamedTuple

from msgspec import Struct

from evidence.retest.records import Outcome
from evidence.run import Kind

Family = Literal[
    "file", "message", "command", "tests", "figure", "reviewed", "fixed", "verified", "gate"
]
OURS: tuple[Family, ...] = ("reviewed", "fixed", "verified", "gate")
Status = Literal["proven", "unproven", "contradicted", "unseen"]
Verdict = Literal["PASS", "DOWNGRADE", "BLOCK"]
Deed = Literal["edit", "message", "command", "tests"]


class Claim(NamedTuple):
    family: Family
    words: str  # its clause, as written
    cue: str  # the words that made it a claim
    sentence: str


class Call(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A tool call as the ledger keeps it: redacted, and cut short."""

    session: str
    tool: str
    began: str
    ended: str
    succeeded: bool | None  # None where nobody said, which proves nothing
    deeds: tuple[Deed, ...] = ()
    target: str = ""  # its command, path or recipient
    arguments: str = ""
    result: str = ""
    figures: tuple[float, ...] = ()  # from the whole result
    ids: tuple[str, ...] = ()  # the starts of any run and test ids


class RunReceipt(Struct, frozen=True, kw_only=True):
    """What proof needs of a stored run."""

    run_id: str
    kind: Kind
    site: str
    began: str
    outcome: Outcome
    subject: str  # what was checked: a later run of the same subject replaces this one
    paths: tuple[str, ...] = ()
    about: str = ""  # its titles and purpose
    is_first_look: bool = False  # a gate that had no baseline to compare with
    is_demo: bool = False


class Trail(Struct, frozen=True):
    """Oldest first. With `calls` None, no session is in sight."""

    calls: tuple[Call, ...] | None
    receipts: tuple[RunReceipt, ...] = ()


class Ruling(NamedTuple):
    status: Status
    reason: str


class JudgedClaim(Struct, frozen=True):
    family: Family
    words: str
    status: Status
    reason: str


class Proof(Struct, frozen=True):
    verdict: Verdict
    claims: tuple[JudgedClaim, ...] = ()
    error: str = ""  # why the check could not be made
