"""The results of the status views that cover all stored runs."""

from typing import Annotated, Literal

from msgspec import Struct

from evident.daemon.results.base import ToolResult
from evident.daemon.results.fields import about
from evident.evidence.usage.records import (
    ContactedHost,
    Cost,
    Disclosure,
    FeedbackCounts,
    Reliability,
    SavedTestStatus,
)

RiskLevel = Literal["high", "medium", "low", "closed"]


class Risk(Struct, frozen=True):
    """Something that the settings leave open, or have closed."""

    level: RiskLevel
    topic: str
    detail: str


class Today(Struct, frozen=True):
    """Today's usage as the daily ceilings count it.

    It includes deleted runs, and counts unknown usage as the most that it could be.
    """

    day: str
    tokens: int
    spend: float | None
    max_daily_tokens: int | None
    max_daily_spend: float | None


class UsageView(ToolResult, frozen=True, kw_only=True):
    stored_runs: Annotated[int, about("How many stored runs were counted.")]
    unreadable_runs: Annotated[
        tuple[str, ...], about("The ids of runs that could not be read, and are in no total.")
    ]


class Costs(UsageView, frozen=True, kw_only=True):
    """The view `costs`."""

    currency: Annotated[str, about("The currency of every amount.")] = "USD"
    total: Annotated[Cost, about("The tokens and spend of all model calls.")]
    today: Annotated[Today, about("Today's usage, as the daily ceilings count it.")]
    by_day: Annotated[tuple[Cost, ...], about("The costs of each day, newest first.")]
    by_model: Annotated[tuple[Cost, ...], about("The costs of each model.")]
    by_site: Annotated[tuple[Cost, ...], about("The costs of each site.")]
    by_run: Annotated[tuple[Cost, ...], about("The costs of each run.")]


class Quality(UsageView, frozen=True, kw_only=True):
    """The view `quality`."""

    tests_by_outcome: Annotated[
        dict[str, int], about("How many saved tests last had each outcome.")
    ]
    findings_accepted: Annotated[
        int, about("How many findings the user has commented on without dismissing them.")
    ]
    findings_rejected: Annotated[int, about("How many findings the user has dismissed.")]
    by_model: Annotated[
        tuple[Reliability, ...],
        about("How often each model's replies were malformed or misquoted a page."),
    ]
    tests: Annotated[
        tuple[SavedTestStatus, ...],
        about("Each saved test with its last outcome, the failed ones first."),
    ]
    findings_by_day: Annotated[
        tuple[FeedbackCounts, ...],
        about("How many findings were accepted and dismissed on each day."),
    ]
    by_day: Annotated[tuple[Reliability, ...], about("The figures of `by_model` for each day.")]


class Exposure(UsageView, frozen=True, kw_only=True):
    """The view `exposure`."""

    posture: Annotated[tuple[Risk, ...], about("What the settings leave open, worst first.")]
    models: Annotated[tuple[Disclosure, ...], about("What was sent to each model about each site.")]
    hosts: Annotated[tuple[ContactedHost, ...], about("Every host that a run contacted, and why.")]
