"""The results of the self-test."""

from typing import Annotated

from msgspec import Struct

from evident.daemon.results.base import ToolResult
from evident.daemon.results.fields import about
from evident.evidence.capture.isolation import Isolation


class StorageCheck(Struct, frozen=True):
    name: str
    ok: bool
    detail: str


class Rebuilt(Struct, frozen=True, kw_only=True):
    runs: int  # The number of folders that were read.
    added: int
    dropped: int  # The number of rows that had no folder.
    unreadable: tuple[str, ...]
    set_aside: str | None  # The folder that now holds the damaged database.
    notes: tuple[str, ...]


class Diagnosis(ToolResult, frozen=True, kw_only=True):
    """The view `doctor`."""

    checks: Annotated[
        tuple[StorageCheck, ...],
        about("Each check of the data folder and the browser, and whether it passed."),
    ]
    isolation: Annotated[
        Isolation | None,
        about("How the browser was kept off the network, or null if it did not start."),
    ]


class DiagnosisAfterRebuild(Diagnosis, frozen=True, kw_only=True):
    rebuilt: Annotated[Rebuilt, about("What rebuilding the run index changed.")]
