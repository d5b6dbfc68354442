"""The `/verify` command, which shows the verifiers' state or has the last turn reviewed."""

from collections import Counter, deque
from typing import Any

from ..attachments import escape_attachments
from ..settings import is_setting_on
from .feedback import save_feedback, write_feedback
from .log import VerifierDecision, read_log
from .phase_gate import is_phase_gate_on
from .review import are_reviews_on, review_turn
from .turns import RecordedTurn

_MOST_COUNTED, _MOST_LISTED = 100, 5
_USAGE = """/verify shows what the verifiers review, and what they decided.
/verify now has them review the last turn of this terminal."""
_REVIEWS_ARE_OFF = (
    "Turn reviews are off. They cost model calls. To turn them on, run `hermes evident config set "
    "review_turns true` and `hermes evident config set allow_model_interpretation true`."
)
_OPTIONS = {
    "verifier_engagement_gate": "Engagement gate",
    "verifier_project_briefs": "Project briefs",
    "verifier_file_tools": "File tools",
}


def run_verify_command(ctx: Any, typed: str, last_turn: RecordedTurn | None) -> str:
    """`last_turn` is only ever a terminal's, because a command is not told which chat sent it."""
    match typed.strip().lower():
        case "" | "status":
            return "\n".join([*_describe_settings(), "", *_describe_log(), "", _USAGE])
        case "now" if not are_reviews_on():
            return _REVIEWS_ARE_OFF
        case "now" if last_turn:
            decision = review_turn(ctx, last_turn, last_turn.reply or "", on_request=True)
            if decision["verdict"] == "blocked":
                save_feedback(last_turn.session_id, write_feedback(decision))
            return escape_attachments(_describe_review(decision))
        case "now":
            return "No turn has finished in a terminal here, so there is none to review."
    return _USAGE


def _describe_settings() -> list[str]:
    gate = f"Phase gate: {'on' if is_phase_gate_on() else 'off'}"
    if not are_reviews_on():
        return [_REVIEWS_ARE_OFF, gate]
    scope = "every turn" if is_setting_on("review_every_turn") else "turns that use Evident"
    options = [f"{name}: {'on' if is_setting_on(key) else 'off'}" for key, name in _OPTIONS.items()]
    return [f"Verifiers review {scope}.", *options, gate]


def _describe_log() -> list[str]:
    """Quotes nothing, because the log covers other people's chats too."""
    if not (entries := deque(read_log(), maxlen=_MOST_COUNTED)):
        return ["The verifiers have decided nothing yet."]
    verdicts = Counter(entry["verdict"].replace("_", " ") for entry in entries).most_common()
    latest = [
        f"{entry['time']}  {entry['verdict'].replace('_', ' ')}  "
        + (entry.get("tool") or entry.get("run_id", ""))
        for entry in list(entries)[-_MOST_LISTED:]
    ]
    counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts)
    return [f"Latest decisions: {counts}.", *latest, "`/evident inspect RUN` shows a review."]


def _describe_review(decision: VerifierDecision) -> str:
    heading = f"The reply to “{decision['excerpt']}”: {decision['verdict'].replace('_', ' ')}."
    objections = [
        f"- {objection['verifier']} ({objection['severity']}): {objection['reason']}"
        for objection in decision["objections"]
    ]
    return "\n".join(filter(None, [heading, *objections, decision["reason"]]))
