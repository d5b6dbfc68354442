"""The fields in which results give a review's findings."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType

from evident.daemon.results.fields import Shortening, about
from evident.daemon.results.run.base import CITING
from evident.evidence.audience import Public
from evident.evidence.findings.records import IdentifiedFinding, Match
from evident.evidence.history.records import FindingProgress
from evident.evidence.second_opinion.records import Opinion, OpinionStatus


class ReportedFinding(IdentifiedFinding, frozen=True, kw_only=True):
    """A finding in a result. It carries its objections, so paging keeps them with it."""

    second_opinion: OpinionStatus | UnsetType = UNSET
    objections: tuple[Opinion, ...] | UnsetType = UNSET


class OpinionBrief(Struct, frozen=True):
    summary: str
    blocked: tuple[int, ...]  # These are indexes into `findings`.


Findings = Annotated[
    tuple[ReportedFinding, ...],
    about("What the review found, each with why it matters, what to change, and its citations."),
    Shortening(
        share=8,
        dispensable=(
            *("why", "acceptance", "rule", "priority_reason", "exhibit", "restates"),
            *("pages", "pages_in_source", "targets", *CITING.dispensable),
        ),
        quotes=CITING.quotes,
    ),
]
Matches = Annotated[
    tuple[Match, ...],
    about("The objective's best passages that were rendered. They may not answer it."),
    Shortening(share=2, dispensable=("score",), quotes=("quote",)),
]
ProgressOfFindings = Annotated[
    tuple[FindingProgress, ...],
    about("Which findings are new, fixed, changed or still open since the earlier review."),
    CITING,
]
SecondOpinionBrief = Annotated[
    OpinionBrief | UnsetType,
    about("What the verifiers made of the findings, and the indexes of those that they blocked."),
]
ReviewSummary = Annotated[
    Public[str | UnsetType],
    about("The summary of the agent's review, or else that of the model's."),
]
