"""The result of `evident monitor`, for one site."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType

from evident.daemon.results.base import ToolResult
from evident.daemon.results.fields import about
from evident.evidence.history.records import SiteChange
from evident.evidence.verify.records import Outcome


class MonitoredFinding(Struct, frozen=True):
    id: str
    title: str


class FailingTest(Struct, frozen=True):
    test_id: str
    title: str
    outcome: Outcome
    detail: str
    is_new: bool  # The test's previous result had a different outcome.


class MonitorResult(ToolResult, frozen=True, kw_only=True):
    site: Annotated[str, about("The site's host and port, or its folder.")]
    outcome: Annotated[
        Outcome | UnsetType,
        about("It is `failed` if there is a change, a new finding or a failing test."),
    ] = UNSET
    is_down: Annotated[bool, about("Whether the site could not be read.")] = False
    is_first: Annotated[bool, about("Whether there was no earlier scan to compare with.")] = False
    is_compared: Annotated[
        bool, about("Whether the scan got far enough for the next one to be compared with it.")
    ] = False
    changes: Annotated[tuple[SiteChange, ...], about("The facts and answers that changed.")] = ()
    new: Annotated[tuple[MonitoredFinding, ...], about("The findings that are new or back.")] = ()
    fixed: Annotated[tuple[MonitoredFinding, ...], about("The findings that were fixed.")] = ()
    failing_tests: Annotated[tuple[FailingTest, ...], about("The saved tests that fail.")] = ()
    undecided_tests: Annotated[
        tuple[FailingTest, ...], about("The saved tests that could not be decided.")
    ] = ()
    run_id: Annotated[str | None, about("The scan's id, unless the site was down.")] = None
    report_path: Annotated[str | None, about("The path of its report.")] = None


class ReportedScan(ToolResult, frozen=True, kw_only=True):
    run_id: Annotated[str, about("The scan that the next one will be compared with.")]
