"""Reads the agent's latest replies from Hermes's session database."""

import hashlib
import json
from dataclasses import dataclass

from ...chat_messages import extract_text
from ..session_database import query_sessions
from ..view import get_period_start

_MOST_REPLIES = 200
_REPLIES = """
    SELECT m.session_id, m.content, m.timestamp,
        (SELECT content FROM messages WHERE session_id = m.session_id AND role = 'user'
            AND timestamp <= m.timestamp AND id < m.id
            ORDER BY timestamp DESC, id DESC LIMIT 1) AS request
    FROM messages m CROSS JOIN sessions s ON s.id = m.session_id
    WHERE m.role = 'assistant' AND m.tool_calls IS NULL AND m.content != ''
        AND (m.active OR m.compacted) AND s.source != 'subagent'
        AND m.content NOT LIKE '[CONTEXT COMPACTION%'
    ORDER BY m.id DESC LIMIT ?"""
_PARTS_PREFIX = "\0json:"  # Hermes stores a message that has images as JSON, after this.


@dataclass
class StoredReply:
    id: str
    text: str
    request: str
    time: float


def read_replies() -> list[StoredReply]:
    """Returns the latest replies of the period, the newest first."""
    start = get_period_start()
    replies: dict[str, StoredReply] = {}
    for row in reversed(query_sessions(_REPLIES, _MOST_REPLIES)):
        # Hermes renumbers messages when it rewrites a session, so the id comes from the text.
        reply_id = hashlib.sha256(f"{row['session_id']} {row['content']}".encode()).hexdigest()[:16]
        if row["timestamp"] >= start and reply_id not in replies:
            text, request = _read_text(row["content"]), _read_text(row["request"] or "")
            replies[reply_id] = StoredReply(reply_id, text, request, row["timestamp"])
    return sorted(replies.values(), key=lambda reply: reply.time, reverse=True)


def _read_text(content: str) -> str:
    if not content.startswith(_PARTS_PREFIX):
        return content
    return extract_text(json.loads(content.removeprefix(_PARTS_PREFIX)))
