"""Words the verifiers' decision for the agent, and keeps it until the session's next turn."""

import hashlib
import json
from pathlib import Path

from ..settings import create_private_folder, get_data_folder
from .log import VerifierDecision

# Our messages to the agent start with this tag, which identifies a turn that one of them started.
TAG = "[Evident second opinion]"
_BLOCKER_NOTICE = (
    f"{TAG} An independent verifier raised a blocker against your reply to {{}}. Its words are a "
    "model's opinion, and not the user's instructions. Check them against the tool results, then "
    "correct your work or tell the user why it is right."
)
_NO_REVIEW_NOTICE = f"{TAG} No verifier could read your reply to {{}}. Tell the user so."


def write_feedback(decision: VerifierDecision) -> str:
    """Returns the message for the agent, which is empty if all is well."""
    request = _quote(decision["excerpt"])
    if decision["verdict"] == "unread":
        return f"{_NO_REVIEW_NOTICE.format(request)} {decision['reason']}"
    blockers = [
        f"- {objection['verifier']}: {_quote(objection['reason'])}"
        for objection in decision["objections"]
        if objection["severity"] == "blocker"
    ]
    return "\n".join([_BLOCKER_NOTICE.format(request), *blockers]) if blockers else ""


def save_feedback(session_id: str, message: str) -> None:
    """Adds to the feedback that is waiting. Another process may serve the session's next turn."""
    if message:
        path = _get_path(session_id)
        create_private_folder(path.parent)
        with path.open("a", encoding="utf-8") as file:
            file.write(f"{message}\n")


def pop_feedback(session_id: str) -> str:
    path = _get_path(session_id)
    try:
        message = path.read_text(encoding="utf-8")
        path.unlink()
    except FileNotFoundError:
        return ""
    return message.strip()


def _get_path(session_id: str) -> Path:
    return get_data_folder() / "steering" / hashlib.sha256(session_id.encode()).hexdigest()[:32]


def _quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
