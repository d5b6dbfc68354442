"""The results of listing, approving and deleting the gate's baselines."""

from typing import Annotated

from evident.daemon.results.base import ToolResult
from evident.daemon.results.fields import about
from evident.evidence.gate.baseline_listing import BaselineListing
from evident.evidence.gate.health.records import HealthProblem
from evident.evidence.gate.records import Violation


class BaselineList(ToolResult, frozen=True, kw_only=True):
    """The action `list`."""

    baselines: Annotated[tuple[BaselineListing, ...], about("The stored baselines.")]


class BaselineApproved(ToolResult, frozen=True, kw_only=True):
    """The action `approve`."""

    name: Annotated[str, about("The baseline's name, or the first of several.")]
    names: Annotated[tuple[str, ...], about("The name of each baseline that was updated.")]
    summary: Annotated[str, about("What was approved, in words.")]
    approved_run: Annotated[str, about("The id of the run that was approved.")]
    path: Annotated[str, about("Where the baseline is stored.")]
    newly_accepted: Annotated[
        tuple[Violation, ...],
        about("The violations that the baseline now accepts and did not before."),
    ]
    accepted_problems: Annotated[
        tuple[HealthProblem, ...], about("The problems of health that no longer fail the gate.")
    ]


class BaselineDeleted(ToolResult, frozen=True, kw_only=True):
    """The action `delete`."""

    name: Annotated[str, about("The baseline's name.")]
    summary: Annotated[str, about("What was deleted, in words.")]
