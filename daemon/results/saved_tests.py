"""The results of saving a test, and of exporting a site's tests as checks."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType

from evident.daemon.results.base import UNTRUSTED, ToolResult, Untrusted
from evident.daemon.results.fields import about
from evident.evidence.capture.actions import DEFAULT_LOCALE
from evident.evidence.verify.records import CriterionKind, FileCheck, Outcome


class CriterionBrief(Struct, frozen=True):
    page: str
    open: tuple[str, ...]
    within: str
    was: str
    expected_text: str
    kind: CriterionKind
    field: str
    already_met: bool


class TestSaved(ToolResult, frozen=True, kw_only=True):
    test_id: Annotated[str, about("The id to give to `evident_verify`.")]
    run_id: Annotated[str, about("The id of the run that the test was saved from.")]
    title: Annotated[str, about("The test's title.")]
    finding: Annotated[
        int | None,
        about("The index of the finding that a pass would prove fixed, if there is one."),
    ]
    baseline_outcome: Annotated[
        Outcome, about("How the test comes out on the run that it was saved from.")
    ]
    already_passes: Annotated[bool, about("Whether the test passes before any edit.")]
    note: Annotated[
        str | UnsetType, about("A warning, if a pass would not show that the finding is fixed.")
    ] = UNSET
    criteria: Annotated[
        tuple[CriterionBrief, ...], about("What each place said, and what it should say.")
    ]
    next_tool: Annotated[str, about("The tool that checks the test after the edit.")] = (
        "evident_verify"
    )
    untrusted: Untrusted = UNTRUSTED


class ExportedChecks(ToolResult, frozen=True, kw_only=True):
    site: Annotated[str, about("The site's origin, or its folder.")]
    mobile: Annotated[bool, about("Whether the checks are for a phone.")]
    locale: Annotated[str, about("The locale that the checks are for.")] = DEFAULT_LOCALE
    checks: Annotated[tuple[FileCheck, ...], about("The saved tests, as entries of a checks file.")]
    left_out: Annotated[
        tuple[str, ...], about("The tests that were left out, each with the reason.")
    ]
