"""The result of `evident_report` when it rejects a review."""

from typing import Annotated

from evident.daemon.results.base import UNTRUSTED, OfRun, ToolResult, Untrusted
from evident.daemon.results.fields import Shortening, about
from evident.evidence.findings.validate import Rejection


class Rejected(ToolResult, frozen=True, kw_only=True):
    """A review that was not saved."""

    run_id: OfRun
    rejected: Annotated[
        tuple[Rejection, ...],
        about("Each quote or finding that was rejected, with the reason and the nearest text."),
        Shortening(share=9, quotes=("nearest",)),
    ]
    untrusted: Untrusted = UNTRUSTED
