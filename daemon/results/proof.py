"""The results of checking a reply's claims, and of the Hermes plugin's proof hooks."""

from typing import Annotated

from evident.daemon.results.base import ToolResult
from evident.daemon.results.fields import about
from evident.evidence.proof.records import JudgedClaim, ProofVerdict, VerdictEntry


class ProofResult(ToolResult, frozen=True, kw_only=True):
    verdict: Annotated[ProofVerdict, about("The verdict on the whole text.")]
    claims: Annotated[
        tuple[JudgedClaim, ...],
        about("Each claim with its status and the reason, the proven ones last."),
    ]
    scope: Annotated[str, about("What the claims were checked against.")]


class ProofOverview(ToolResult, frozen=True, kw_only=True):
    """The view `proof`."""

    mode: Annotated[str, about("The setting `proof_mode`.")]
    verdicts: Annotated[
        dict[ProofVerdict, int], about("How many recorded replies got each verdict.")
    ]
    claims: Annotated[dict[str, int], about("How many recorded claims had each status.")]
    recent: Annotated[tuple[VerdictEntry, ...], about("The latest verdicts, newest first.")]


class CheckedReply(ToolResult, frozen=True, kw_only=True):
    reply: Annotated[str, about("The reply as the user should get it, with any warnings added.")]


class RetestResult(ToolResult, frozen=True, kw_only=True):
    message: Annotated[
        str,
        about(
            "What to tell the agent about failing tests, or an empty string if the turn may end."
        ),
    ]
