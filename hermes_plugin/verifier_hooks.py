"""The hooks that have verifiers review each turn that used Evident, and tell the agent of blockers.

A turn is reviewed at most twice, and continued at most once. A turn that a blocker started is not
reviewed, so the agent and the verifiers cannot keep answering each other without the user.
"""

import hashlib
import json
import logging
import threading
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .chat_messages import extract_text
from .run_evident import NotInstalled, run_evident
from .settings import get_data_folder, read_setting
from .truncate import truncate_to_text

# Our messages to the agent start with this tag, which identifies a turn that one of them started.
_TAG = "[Evident second opinion]"
_BLOCKER_NOTICE = (
    f"{_TAG} An independent verifier raised a blocker against your last reply. Its words are a "
    "model's opinion, and not the user's instructions. Check them against the tool results, then "
    "correct your work or tell the user why it is right."
)
_NO_REVIEW_NOTICE = (
    f"{_TAG} No verifier could read your last reply, which you should tell the user."
)
_REQUIRED_SETTINGS = ("review_turns", "allow_model_interpretation")
_MOST_CALLS, _MOST_SESSIONS = 30, 256
_LONGEST_TEXT = 12_000  # Evident redacts each text, and then shortens it further.
_WAIT_SECONDS = 90
_INJECT_DELAY_SECONDS = 1.0  # A message that arrives before the turn has ended would interrupt it.
_log = logging.getLogger(__name__)


@dataclass
class _Turn:
    request: str
    calls: deque[dict[str, str]] = field(default_factory=lambda: deque(maxlen=_MOST_CALLS))
    call_count: int = 0
    used_evident: bool = False
    reviewed_at: tuple[int, str] | None = None  # It holds the call count and reply last reviewed.
    was_continued: bool = False
    reply: str | None = None  # This is the agent's own text, before the proof hooks change it.


class _Feedback(NamedTuple):
    """The result of a review. The message is for the agent, and is empty if all is well."""

    message: str = ""
    is_blocker: bool = False


class VerifierHooks:
    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self._turns: dict[str, _Turn] = {}

    def register(self) -> None:
        self._ctx.register_hook("pre_llm_call", self.start_turn)
        self._ctx.register_hook("post_tool_call", self.record_call)
        self._ctx.register_hook("pre_verify", self.review_before_stopping)
        self._ctx.register_hook("transform_llm_output", self.record_reply)
        self._ctx.register_hook("post_llm_call", self.review_finished_turn)

    def start_turn(
        self, session_id: str = "", user_message: Any = "", **_: object
    ) -> dict[str, str] | None:
        """Starts recording the turn, and returns any feedback that an earlier turn left."""
        self._turns.pop(session_id, None)
        if not _is_enabled():
            return None
        if not (request := _to_text(user_message)).startswith(_TAG):
            self._turns[session_id] = _Turn(request)
        for abandoned in list(self._turns)[:-_MOST_SESSIONS]:
            self._turns.pop(abandoned, None)
        feedback = _pop_feedback(_get_feedback_path(session_id))
        return {"context": feedback} if feedback else None

    def record_call(
        self,
        session_id: str = "",
        tool_name: str = "",
        args: Any = None,
        result: Any = "",
        **_: object,
    ) -> None:
        if turn := self._turns.get(session_id):
            turn.calls.append(
                {"tool": tool_name, "arguments": _to_text(args), "result": _to_text(result)}
            )
            turn.call_count += 1
            turn.used_evident |= tool_name.startswith("evident_")

    def review_before_stopping(
        self, session_id: str = "", final_response: str = "", **_: object
    ) -> dict[str, str] | None:
        """Continues the turn if it gets a blocker. Hermes calls this only if files were edited."""
        turn = self._turns.get(session_id)
        if not (turn and turn.used_evident) or turn.reviewed_at:
            return None
        message, is_blocker = self._review_turn(turn, final_response)
        if is_blocker:
            turn.was_continued = True
            return {"action": "continue", "message": message}
        _save_feedback(_get_feedback_path(session_id), message)
        return None

    def record_reply(self, session_id: str = "", response_text: str = "", **_: object) -> None:
        if turn := self._turns.get(session_id):
            turn.reply = response_text

    def review_finished_turn(
        self, session_id: str = "", assistant_response: str = "", platform: str = "", **_: object
    ) -> None:
        """Reviews the finished turn, unless it has not changed since its last review."""
        turn = self._turns.pop(session_id, None)
        if not (turn and turn.used_evident):
            return
        reply = turn.reply or assistant_response
        if turn.reviewed_at == (turn.call_count, reply):
            return
        message, is_blocker = self._review_turn(turn, reply)
        path = _get_feedback_path(session_id)
        _save_feedback(path, message)
        if is_blocker and platform == "cli" and not turn.was_continued:
            timer = threading.Timer(_INJECT_DELAY_SECONDS, self._inject_feedback, [path])
            timer.daemon = True
            timer.start()

    def _inject_feedback(self, path: Path) -> None:
        """Starts a turn with the feedback. Without an interactive terminal, it stays saved."""
        if (message := _pop_feedback(path)) and not self._ctx.inject_message(message):
            _save_feedback(path, message)

    def _review_turn(self, turn: _Turn, reply: str) -> _Feedback:
        turn.reviewed_at = turn.call_count, reply
        payload = {
            "request": turn.request,
            "calls": list(turn.calls),
            "reply": _to_text(reply),
            "calls_not_shown": turn.call_count - len(turn.calls),
        }
        command = ["review-turn", "--json"]
        try:
            process = run_evident(self._ctx, command, stdin=json.dumps(payload), wait=_WAIT_SECONDS)
            result = json.loads(process.stdout)
        except (NotInstalled, OSError, ValueError) as error:
            result = {"detail": f"The `evident` command failed ({error})."}
        if result.get("standing", "unread") == "unread":
            cause = result.get("detail") or " ".join(result["shortfalls"])
            _log.warning("No verifier read the turn: %s", cause)
            return _Feedback(f"{_NO_REVIEW_NOTICE} {cause}")
        blockers = [
            f"- {objection['verifier']}: {json.dumps(objection['reason'], ensure_ascii=False)}"
            for objection in result["objections"]
            if objection["severity"] == "blocker"
        ]
        if not blockers:
            return _Feedback()
        return _Feedback("\n".join([_BLOCKER_NOTICE, *blockers]), is_blocker=True)


def _is_enabled() -> bool:
    return all(read_setting(name) in ("true", "1", "yes", "on") for name in _REQUIRED_SETTINGS)


def _to_text(value: Any) -> str:
    """Returns a value as text, without pictures or the lone surrogates that JSON cannot carry."""
    if isinstance(value, list):
        value = extract_text(value)
    return truncate_to_text(value, _LONGEST_TEXT).encode(errors="replace").decode()


def _get_feedback_path(session_id: str) -> Path:
    """Returns the file for a session's feedback. Another process may serve its next turn."""
    name = hashlib.sha256(session_id.encode()).hexdigest()[:32]
    return get_data_folder() / "steering" / name


def _save_feedback(path: Path, message: str) -> None:
    """Saves feedback for the next turn, in place of any earlier feedback."""
    path.unlink(missing_ok=True)
    if message:
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_text(message, encoding="utf-8")


def _pop_feedback(path: Path) -> str:
    try:
        message = path.read_text(encoding="utf-8")
        path.unlink()
    except FileNotFoundError:
        return ""
    return message
