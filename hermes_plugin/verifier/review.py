"""Sends one turn to the daemon's verifiers, and logs what they decide."""

import json
import logging
from functools import partial
from typing import Any

from ..run_evident import NotInstalled, run_evident
from ..settings import is_setting_on
from .log import LoggedObjection, VerifierDecision, log_decision
from .project_files import find_project, use_file_tool
from .turns import RecordedTurn, make_excerpt, to_text

_WAIT_SECONDS = 150  # This allows for the engagement gate, and for reading files twice.
_log = logging.getLogger(__name__)


def are_reviews_on() -> bool:
    return is_setting_on("review_turns") and is_setting_on("allow_model_interpretation")


def review_turn(
    ctx: Any, turn: RecordedTurn, reply: str, *, on_request: bool = False
) -> VerifierDecision:
    """Returns the verifiers' decision. A review that the user asked for is never skipped."""
    payload = {
        "turn": {
            "request": turn.request,
            "calls": list(turn.calls),
            "reply": to_text(reply),
            "calls_not_shown": turn.call_count - len(turn.calls),
        },
        "project": str(find_project(turn.working_folder)),
        "working_folder": str(turn.working_folder),
        "on_request": on_request,
    }
    try:
        process = run_evident(
            ctx,
            ["review-turn", "--json"],
            stdin=json.dumps(payload),
            wait=_WAIT_SECONDS,
            timeout=_WAIT_SECONDS + 30,
            read_file=partial(use_file_tool, turn.working_folder),
        )
        result = json.loads(process.stdout)
    except (NotInstalled, OSError, ValueError) as error:
        result = {"detail": f"The `evident` command failed ({error})."}
    decision = _to_decision(result, make_excerpt(turn.request))
    if decision["verdict"] == "unread":
        _log.warning("No verifier read the turn: %s", decision["reason"])
    log_decision(turn.session_id, decision)
    return decision


def _to_decision(result: dict[str, Any], excerpt: str) -> VerifierDecision:
    skipped = result.get("skipped")
    return VerifierDecision(
        kind="review",
        verdict="skipped" if skipped else result.get("standing", "unread"),
        excerpt=excerpt,
        reason=skipped or result.get("detail") or " ".join(result.get("shortfalls", ())),
        objections=[
            LoggedObjection(
                verifier=each["verifier"],
                severity=each["severity"],
                reason=each["reason"],
                quote=each["quote"],
            )
            for each in result.get("objections", ())
        ],
        run_id=result.get("run_id", ""),
    )
