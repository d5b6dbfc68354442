"""The results of listing, deleting and exporting stored runs."""

from typing import Annotated

from msgspec import UNSET, UnsetType

from evident.daemon.results.base import OfRun, ToolResult
from evident.daemon.results.fields import about
from evident.evidence.history.run_listing import RunListing


class RunsResult(ToolResult, frozen=True, kw_only=True):
    runs: Annotated[tuple[RunListing, ...], about("The stored runs, newest first.")]
    has_more: Annotated[bool, about("Whether there are older runs than those listed.")]


class Deleted(ToolResult, frozen=True, kw_only=True):
    run_id: Annotated[str, about("The id of the run that was deleted.")]
    deleted: Annotated[bool, about("This is always true.")] = True
    note: Annotated[str | UnsetType, about("A warning, if saved tests depended on the run.")] = (
        UNSET
    )


class Pruned(ToolResult, frozen=True, kw_only=True):
    deleted: Annotated[bool, about("Whether the runs were deleted, or only listed.")]
    runs: Annotated[tuple[RunListing, ...], about("The runs that were chosen.")]
    spared: Annotated[
        tuple[str, ...], about("The old runs that were kept, each with the reason.")
    ] = ()


class Export(ToolResult, frozen=True, kw_only=True):
    """An exported file, which the front end writes. A reply has no size limit."""

    run_id: OfRun
    name: Annotated[str, about("A name for the file.")]
    content: Annotated[bytes, about("The file's content.")]
    notes: Annotated[tuple[str, ...], about("Anything that the user should know about the file.")]


class HtmlPage(ToolResult, frozen=True, kw_only=True):
    html: Annotated[str, about("The whole page.")]
