"""What a reply claims, what may prove it, and how it came out."""

from typing import Literal, NamedTuple

from msgspec import Struct

from evident.evidence.gate.records import Aspect
from evident.evidence.history.run_listing import RunKind
from evident.evidence.verify.records import Outcome

Family = Literal[
    "file", "message", "command", "tests", "figure", "reviewed", "fixed", "verified", "gate"
]
OURS: tuple[Family, ...] = ("reviewed", "fixed", "verified", "gate")
ClaimStatus = Literal["proven", "unproven", "contradicted", "unseen"]
ProofVerdict = Literal["PASS", "DOWNGRADE", "BLOCK"]
Deed = Literal["edit", "message", "command", "tests", "run"]  # a run is one of Evident's
TopicState = Literal[
    "passed",
    "fixed",
    "unchanged",  # it passed before the change too
    "failed",
    "inconclusive",
    "open",
    "changed",
    "not_rechecked",
    "untested",
]


class Claim(NamedTuple):
    family: Family
    words: str  # its clause, as written
    cue: str  # the words that made it a claim
    sentence: str
    reply: str
    is_faint: bool = False  # it may mean something else, so it counts only if a call belies it
    is_implied: bool = False  # by a tick or a "no longer", which counts only in work on a site


class RecordedToolCall(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A tool call as the ledger keeps it: redacted, and cut short."""

    session: str
    tool: str
    began: str
    ended: str
    succeeded: bool | None  # None where nobody said, which proves nothing
    deeds: tuple[Deed, ...] = ()  # in the order in which each was last done
    written: tuple[str, ...] = ()  # the paths that a command edited
    target: str = ""  # its command, path or recipient
    arguments: str = ""
    result: str = ""
    figures: tuple[float, ...] = ()  # from the whole result
    ids: tuple[str, ...] = ()  # the starts of any run and test ids


class RunTopic(Struct, frozen=True):
    """One thing that a run reports on, and how it stood."""

    kind: Literal["finding", "saved test", "check", "assertion"]
    name: str
    state: TopicState
    about: tuple[str, ...]  # the texts that a claim's subject is matched against
    paths: tuple[str, ...] = ()  # empty if it may be on any of the run's pages
    titles: str = ""  # of those pages
    finding: str = ""  # the title of the finding that a saved test covers
    is_a_part: bool = False  # one page of a finding that must be fixed on each of its pages


class RunReceipt(Struct, frozen=True, kw_only=True):
    """What proof needs of a stored run."""

    run_id: str
    kind: RunKind
    site: str
    began: str
    outcome: Outcome
    subject: str  # what was checked: a later run of the same subject replaces this one
    paths: tuple[str, ...] = ()
    about: str = ""  # its pages' titles
    tested: tuple[Aspect, ...] = ()  # by a gate; to store a baseline is to test nothing
    topics: tuple[RunTopic, ...] = ()
    is_idle: bool = False  # a replay or a saved test in which nothing became fixed
    is_of_a_folder: bool = False
    is_demo: bool = False
    damage: str = ""  # why the run cannot be read


class Trail(Struct, frozen=True):
    """Oldest first. With `calls` None, no session is in sight."""

    calls: tuple[RecordedToolCall, ...] | None
    receipts: tuple[RunReceipt, ...] = ()


class Ruling(NamedTuple):
    status: ClaimStatus
    reason: str


class JudgedClaim(Struct, frozen=True):
    family: Family
    words: str
    status: ClaimStatus
    reason: str


class Proof(Struct, frozen=True):
    verdict: ProofVerdict
    claims: tuple[JudgedClaim, ...] = ()
    error: str = ""  # why the check could not be made


class VerdictEntry(Struct, frozen=True, kw_only=True):
    """A verdict as the ledger keeps it."""

    at: str
    session: str
    mode: str  # It is `warn` or `enforce`, or `asked` for a text that was handed in.
    verdict: ProofVerdict
    claims: tuple[JudgedClaim, ...]
    error: str = ""
