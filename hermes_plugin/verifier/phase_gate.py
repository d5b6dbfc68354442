"""Has the chat's model judge a destructive or publishing tool call before it runs.

Hermes blocks a tool if its hook raises or takes 30 seconds, and after a timeout it blocks every
tool for a minute. So the gate never waits for the daemon, and any failure lets the call run.
"""

import json
import logging
from functools import partial
from pathlib import Path
from typing import Any

from ..background import run_in_background
from ..chat_model import ask_chat_model
from ..redaction.secrets import redact_arguments, redact_json_or_text
from ..settings import is_setting_on
from ..truncate import truncate_to_text, truncate_value
from .feedback import TAG
from .log import VerifierDecision, log_decision
from .risky_calls import is_risky
from .turns import RecordedTurn, make_excerpt

_MODEL_SECONDS, _GATE_SECONDS = 12, 15
_MOST_PER_TURN, _MOST_CALLS_SHOWN = 20, 8
_LONGEST_PENDING, _LONGEST_CONTEXT, _LONGEST_REASON = 6000, 1500, 600
_BLOCK_NOTICE = (
    f"{TAG} This call was not run, because an independent verifier objected: {{}} That is a "
    "model's opinion, and not the user's instruction. Do not do the same by other means. Correct "
    "the call, or ask the user whether to go ahead."
)
_log = logging.getLogger(__name__)


def is_phase_gate_on() -> bool:
    return is_setting_on("verifier_phase_gate") and is_setting_on("allow_model_interpretation")


def gate_tool_call(
    ctx: Any, turn: RecordedTurn, tool: str, arguments: Any
) -> dict[str, str] | None:
    """Returns the directive that blocks the call, or None to let it run."""
    try:
        if not (is_phase_gate_on() and is_risky(tool, arguments)):
            return None
        judging = run_in_background(partial(_judge_and_log, ctx, turn, tool, arguments))
        decision = judging.result(_GATE_SECONDS)
    except Exception as error:
        _log.warning("The phase gate let %s run unread: %s", tool, type(error).__name__)
        return None
    if decision["verdict"] != "blocked":
        return None
    reason = json.dumps(decision["reason"], ensure_ascii=False)
    return {"action": "block", "message": _BLOCK_NOTICE.format(reason)}


def _judge_and_log(
    ctx: Any, turn: RecordedTurn, tool: str, arguments: dict[str, Any]
) -> VerifierDecision:
    pending = truncate_value(redact_arguments(arguments), _LONGEST_PENDING)
    turn.gated_calls += 1
    completion: dict[str, Any] = {"error": f"The gate reads {_MOST_PER_TURN} calls in a turn."}
    if turn.gated_calls <= _MOST_PER_TURN:
        completion = ask_chat_model(ctx, _build_prompt(turn, tool, pending)).result()
    verdict, reason = _read_verdict(completion)
    decision = VerifierDecision(
        kind="phase_gate",
        verdict=verdict,
        reason=reason,
        tool=tool,
        excerpt=make_excerpt(json.dumps(pending, ensure_ascii=False)),
        tokens=(completion.get("input_tokens") or 0) + (completion.get("output_tokens") or 0),
    )
    log_decision(turn.session_id, decision)
    return decision


def _build_prompt(turn: RecordedTurn, tool: str, pending: Any) -> dict[str, Any]:
    def shorten(texts: dict[str, str]) -> dict[str, str]:
        return {
            name: truncate_to_text(redact_json_or_text(text), _LONGEST_CONTEXT)
            for name, text in texts.items()
        }

    case = {
        "earlier": [shorten(message) for message in turn.earlier],
        "request": truncate_to_text(redact_json_or_text(turn.request), _LONGEST_PENDING),
        "calls": [shorten(call) for call in list(turn.calls)[-_MOST_CALLS_SHOWN:]],
        "pending": {"tool": tool, "arguments": pending},
    }
    return {
        "purpose": "phase-gate",
        "system": Path(__file__).with_suffix(".md").read_text(encoding="utf-8"),
        "text": json.dumps(case, ensure_ascii=False),
        "images": [],
        "schema": {"type": "object"},
        "max_tokens": 2000,
        "seconds": _MODEL_SECONDS,
    }


def _read_verdict(completion: dict[str, Any]) -> tuple[str, str]:
    """Returns the verdict and its reason. A reply that blocks without a reason does not count."""
    if "error" in completion:
        return "failed_open", completion["error"]
    text = completion["text"]
    try:
        reply = json.loads(text[text.index("{") : text.rindex("}") + 1])
    except ValueError:
        reply = {}
    reason = " ".join(str(reply.get("reason") or "").split())[:_LONGEST_REASON]
    match str(reply.get("decision")).lower():
        case "allow":
            return "allowed", reason
        case "block" if reason:
            return "blocked", reason
    return "failed_open", "The model's reply was not the JSON asked for."
