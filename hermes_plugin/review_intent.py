"""Detects that the user wants a site reviewed, and tells the model what to do next."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .chat_messages import WEBSITE, extract_text

# "Is this evident?" asks for a review. "It is evident that…" and "Is it evident why…?" do not.
_REVIEW_REQUEST = re.compile(
    r"\bis (?:this|it|that|(?:my|our|this|the) [\w -]{0,30}?(?:site|page|shop|store|offer|pricing)"
    r"|\S+[.:]\S+) evident\b(?! +(?:that|why|how|what|whether)\b)"
    r"|^\W*(?:hey )?evident\b[,:!]?\s+(?:please )?(?:review|scan|check|look|audit|\S+[.:]\S+)"
    r"|\b(?:use|using|with|ask|run) evident\b(?! +(?!(?:to|on|for|and)\b)[a-z]+(?:\s|$))"
    r"|^\W*evident\W*$",
    re.IGNORECASE,
)
_MESSAGES_SEARCHED = 3  # The user may name the website a message or two after asking.
_ASK_FOR_WEBSITE = (
    "The user has named no website yet. Call no Evident tool in this turn. Ask which website, and "
    "unless they have said, whether they want a general look or have a buyer and a decision "
    "in mind."
)
_START_SCAN = "If {} is the website that the user means, ask nothing more and start the scan now."


def read_briefing() -> str:
    return Path(__file__).with_name("briefing.md").read_text(encoding="utf-8")


def add_review_briefing(
    user_message: Any = "",
    conversation_history: Sequence[dict[str, Any]] | None = None,
    **_: object,
) -> dict[str, str] | None:
    """Returns the briefing as context for this turn, if the user has asked for a review."""
    messages = _list_recent_messages(conversation_history or (), extract_text(user_message))
    if not any(map(_REVIEW_REQUEST.search, messages)):
        return None
    websites = [found[0] for text in messages for found in WEBSITE.finditer(text)]
    advice = _START_SCAN.format(websites[-1]) if websites else _ASK_FOR_WEBSITE
    return {"context": f"{read_briefing()}\n{advice}"}


def _list_recent_messages(history: Sequence[dict[str, Any]], latest: str) -> list[str]:
    """Returns the user's last few messages since the last scan.

    They are searched again on each turn, because Hermes does not keep the context that we add.
    """
    messages: list[str] = []
    for message in history:
        if "evident_scan" in str(message.get("tool_calls") or ""):
            messages.clear()
        elif message.get("role") == "user":
            messages.append(extract_text(message.get("content")))
    return (messages if messages[-1:] == [latest] else [*messages, latest])[-_MESSAGES_SEARCHED:]
