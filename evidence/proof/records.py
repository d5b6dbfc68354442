"""The records of the proof checker: claims, the evidence for them, and verdicts."""

from typing import Literal, NamedTuple

from msgspec import Struct, field

from evident.evidence.gate.records import Aspect
from evident.evidence.history.run_listing import RunKind
from evident.evidence.verify.records import Outcome

ClaimFamily = Literal[
    "file", "message", "command", "tests", "figure", "reviewed", "fixed", "verified", "gate"
]
# Claims of these families can be about a website. Evident's own runs then have to prove them.
SITE_FAMILIES: tuple[ClaimFamily, ...] = ("reviewed", "fixed", "verified", "gate")
ClaimStatus = Literal["proven", "unproven", "contradicted", "unseen"]
ProofVerdict = Literal["PASS", "DOWNGRADE", "BLOCK"]
# What a tool call does. `run` means that it starts an Evident run.
Operation = Literal["edit", "message", "command", "tests", "run"]
TopicState = Literal[
    "passed",
    "fixed",
    "unchanged",  # It also passed before the change.
    "failed",
    "inconclusive",
    "open",
    "changed",
    "not_rechecked",
    "untested",
]


class Claim(NamedTuple):
    """One statement in a reply that some work is done."""

    family: ClaimFamily
    words: str  # The clause that makes the claim, as written.
    trigger: str  # The part of the clause that matched a claim pattern.
    sentence: str
    reply: str
    # An ambiguous claim may mean something else, so it counts only if evidence contradicts it.
    is_ambiguous: bool = False
    # An implied claim, such as a tick or "no longer", counts only in work on a website.
    is_implied: bool = False


class RecordedToolCall(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A tool call as the ledger stores it, redacted and truncated."""

    session: str
    tool: str
    began: str
    ended: str
    succeeded: bool | None  # None means that the outcome is unknown, which proves nothing.
    # They are ordered by the last time that the call did each one.
    operations: tuple[Operation, ...] = field(default=(), name="deeds")
    written: tuple[str, ...] = ()  # The paths that a command edited.
    target: str = ""  # The call's command, path or recipient.
    arguments: str = ""
    result: str = ""
    # The numbers in the result, read before it was truncated.
    figures: tuple[float, ...] = ()
    ids: tuple[str, ...] = ()  # The first eight characters of each run id and test id.


class RunTopic(Struct, frozen=True):
    """A finding, saved test, check or assertion that a run reports on, with its state."""

    kind: Literal["finding", "saved test", "check", "assertion"]
    name: str
    state: TopicState
    about: tuple[str, ...]  # The texts that a claim's subject is matched against.
    paths: tuple[str, ...] = ()  # It is empty if the topic may be on any of the run's pages.
    titles: str = ""  # The titles of those pages.
    finding: str = ""  # The title of the finding that a saved test covers.
    # True for one page of a finding that must be fixed separately on each of its pages.
    is_per_page: bool = False


class RunReceipt(Struct, frozen=True, kw_only=True):
    """The facts about a stored run that the checker needs."""

    run_id: str
    kind: RunKind
    site: str
    began: str
    outcome: Outcome
    subject: str  # What was checked. A later run with the same subject supersedes this one.
    paths: tuple[str, ...] = ()
    about: str = ""  # The titles of its pages.
    # What a gate tested. A gate that only stored a baseline has tested nothing.
    tested: tuple[Aspect, ...] = ()
    topics: tuple[RunTopic, ...] = ()
    fixed_nothing: bool = False  # True for a replay or a saved test in which nothing became fixed.
    is_folder: bool = False
    is_demo: bool = False
    load_error: str = ""  # Why the stored run cannot be read.


class ProofEvidence(Struct, frozen=True):
    """The tool calls and runs that a reply is checked against, oldest first.

    `calls` is None when the reply is checked outside a session.
    """

    calls: tuple[RecordedToolCall, ...] | None
    receipts: tuple[RunReceipt, ...] = ()


class ClaimResult(NamedTuple):
    status: ClaimStatus
    reason: str


class JudgedClaim(Struct, frozen=True):
    family: ClaimFamily
    words: str
    status: ClaimStatus
    reason: str


class Proof(Struct, frozen=True):
    """The verdict on a whole reply, with the result for each of its claims."""

    verdict: ProofVerdict
    claims: tuple[JudgedClaim, ...] = ()
    error: str = ""  # Why the reply could not be checked.


class VerdictEntry(Struct, frozen=True, kw_only=True):
    """A verdict as the ledger stores it."""

    at: str
    session: str
    mode: str  # It is `warn` or `enforce`, or `asked` if the check was requested.
    verdict: ProofVerdict
    claims: tuple[JudgedClaim, ...]
    error: str = ""
