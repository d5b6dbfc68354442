"""Keeps each session's current turn in memory, for the verifiers and the phase gate."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent.runtime_cwd import resolve_agent_cwd
from hermes_constants import get_hermes_home

from ..chat_messages import extract_text
from ..redaction.secrets import redacted
from ..truncate import truncate_to_text

_MOST_CALLS, _MOST_SESSIONS, _MOST_EARLIER = 30, 256, 4
_LONGEST_TEXT = 12_000  # Each text is redacted, and then shortened further.
_LONGEST_EXCERPT = 120


@dataclass
class RecordedTurn:
    session_id: str
    turn_id: str
    request: str
    earlier: list[dict[str, str]]  # The last messages before it, which may hold the user's consent.
    working_folder: Path
    calls: deque[dict[str, str]] = field(default_factory=lambda: deque(maxlen=_MOST_CALLS))
    call_count: int = 0
    used_evident: bool = False
    reviewed_at: tuple[int, str] | None = None  # It holds the call count and reply last reviewed.
    was_continued: bool = False
    gated_calls: int = 0
    reply: str | None = None  # This is the agent's own text, before the proof hooks change it.

    def add_call(self, tool: str, arguments: Any, result: Any) -> None:
        self.calls.append(
            {"tool": tool, "arguments": to_text(arguments), "result": to_text(result)}
        )
        self.call_count += 1
        self.used_evident |= tool.startswith("evident_")


class CurrentTurns:
    """The turns that are in progress. One process may serve several profiles."""

    def __init__(self) -> None:
        self._turns: dict[tuple[Path, str], RecordedTurn] = {}

    def start(
        self, session_id: str, turn_id: str, request: Any, history: Sequence[dict[str, Any]]
    ) -> None:
        spoken = [m for m in history if m.get("role") in ("user", "assistant") and m.get("content")]
        if spoken and spoken[-1]["role"] == "user":  # The history ends with the request itself.
            spoken.pop()
        earlier = [
            {"role": message["role"], "text": to_text(message["content"])}
            for message in spoken[-_MOST_EARLIER:]
        ]
        turn = RecordedTurn(
            session_id, turn_id, to_text(request), earlier, resolve_agent_cwd().resolve()
        )
        self._turns[get_hermes_home(), session_id] = turn
        for abandoned in list(self._turns)[:-_MOST_SESSIONS]:
            self._turns.pop(abandoned, None)

    def get(self, session_id: str, turn_id: str = "") -> RecordedTurn | None:
        """Follows the turn to its session's new id, which compression may give it."""
        home = get_hermes_home()
        for key, turn in list(self._turns.items()) if turn_id else ():
            if (key[0], turn.turn_id) == (home, turn_id) and turn.session_id != session_id:
                turn.session_id = session_id
                self._turns[home, session_id] = self._turns.pop(key, turn)
        return self._turns.get((home, session_id))

    def end(self, session_id: str, turn_id: str = "") -> RecordedTurn | None:
        turn = self.get(session_id, turn_id)
        self._turns.pop((get_hermes_home(), session_id), None)
        return turn


def to_text(value: Any) -> str:
    """Returns a value as text, without pictures or the lone surrogates that JSON cannot carry."""
    if isinstance(value, list):
        value = extract_text(value)
    return truncate_to_text(value, _LONGEST_TEXT).encode(errors="replace").decode()


def make_excerpt(text: str) -> str:
    """Redacts a text before it is cut, because half of a key is no longer recognised."""
    line = " ".join(redacted(text).split())
    return line if len(line) <= _LONGEST_EXCERPT else f"{line[:_LONGEST_EXCERPT]}…"
