"""The results of `evident_report` for a review that it rejects, and for one that it saves."""

from typing import Annotated

from msgspec import Struct, UnsetType

from evident.daemon.results.base import UNTRUSTED, OfRun, ToolResult, Untrusted
from evident.daemon.results.fields import Inline, Shortening, about
from evident.daemon.results.run.base import CITING
from evident.daemon.results.run.scan import ScanResult
from evident.evidence.findings.records import Author, Citation, FindingKind
from evident.evidence.findings.validate import Rejection
from evident.evidence.second_opinion.records import Opinion, OpinionStatus


class Rejected(ToolResult, frozen=True, kw_only=True):
    """A review that was not saved."""

    run_id: OfRun
    rejected: Annotated[
        tuple[Rejection, ...],
        about(
            "Each quote or finding that was rejected, with the reason. A quote that was not found "
            "has the nearest text, and one that is in several places has `candidates`."
        ),
        Shortening(share=9, quotes=("nearest",), whole=("candidates",)),
    ]
    untrusted: Untrusted = UNTRUSTED


class FindingBrief(Struct, frozen=True):
    id: str
    number: int
    title: str
    kind: FindingKind
    author: Author
    citations: tuple[Citation, ...] | UnsetType
    second_opinion: OpinionStatus | UnsetType
    objections: tuple[Opinion, ...] | UnsetType


class ReportSaved(Struct, frozen=True, kw_only=True):
    """What a model gets for a scan, without the lists that the scan's own result gave it."""

    run: Annotated[ScanResult, Inline()]
    findings: Annotated[
        tuple[FindingBrief, ...],
        about("Every finding in brief, at its index. Only the agent's have their citations."),
        CITING._replace(share=8),
    ]
    cursor: Annotated[str, about("Where `evident_inspect` starts to read the whole run.")] = "0"
    abridged: Annotated[str, about("Says what was left out.")] = (
        "What the scan's result had is left out; evident_inspect with this run_id gives it all."
    )
