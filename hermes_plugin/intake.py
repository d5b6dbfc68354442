"""Recognising an invitation to review a site, and telling the model what is still missing."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_A_FILE = (
    r"(?:py|[jt]sx?|md|txt|json|ya?ml|toml|html?|css|rs|go|rb|php|java|log|csv|pdf|png|jpe?g)\b"
)
WEBSITE = re.compile(
    rf"https?://\S+|\b(?:localhost|127\.0\.0\.1):\d+"
    rf"|(?<![@\w./-])(?:[\w-]+\.)+(?!{_A_FILE})[a-z]{{2,}}\b(?!\.\w)",
    re.IGNORECASE,
)
# "Is this evident?" invites us. "It is evident that…" and "Is it evident why…?" do not.
_INVITATION = re.compile(
    r"\bis (?:this|it|that|(?:my|our|this|the) [\w -]{0,30}?(?:site|page|shop|store|offer|pricing)"
    r"|\S+[.:]\S+) evident\b(?! +(?:that|why|how|what|whether)\b)"
    r"|^\W*(?:hey )?evident\b[,:!]?\s+(?:please )?(?:review|scan|check|look|audit|\S+[.:]\S+)"
    r"|\b(?:use|using|with|ask|run) evident\b(?! +(?!(?:to|on|for|and)\b)[a-z]+(?:\s|$))"
    r"|^\W*evident\W*$",
    re.IGNORECASE,
)
_TURNS_TO_ANSWER = 3
_NO_WEBSITE = (
    "The user has named no website yet. Call no Evident tool in this turn. Ask which website, and "
    "unless they have said, whether they want a general look or have a buyer and a decision "
    "in mind."
)
_HAS_WEBSITE = "If {} is the website that the user means, ask nothing more and start the scan now."


def briefing() -> str:
    return Path(__file__).with_name("briefing.md").read_text(encoding="utf-8")


def before_turn(
    user_message: Any = "",
    conversation_history: Sequence[dict[str, Any]] | None = None,
    **_: object,
) -> dict[str, str] | None:
    said = _since_last_scan(conversation_history or (), text_of(user_message))
    invited = next((turn for turn, text in enumerate(said) if _INVITATION.search(text)), None)
    if invited is None:
        return None
    websites = [found[0] for text in said for found in WEBSITE.finditer(text)]
    advice = _HAS_WEBSITE.format(websites[-1]) if websites else _NO_WEBSITE
    return {"context": f"{briefing()}\n{advice}"}


def _since_last_scan(history: Sequence[dict[str, Any]], latest: str) -> list[str]:
    """The user's last few messages. Hermes keeps nothing that we add to a turn."""
    said: list[str] = []
    for message in history:
        if "evident_scan" in str(message.get("tool_calls") or ""):
            said.clear()
        elif message.get("role") == "user":
            said.append(text_of(message.get("content")))
    return (said if said[-1:] == [latest] else [*said, latest])[-_TURNS_TO_ANSWER:]


def text_of(content: Any) -> str:
    """A message is a string, or a list of parts."""
    if isinstance(content, list):
        return " ".join(part.get("text", "") for part in content if isinstance(part, dict))
    return str(content or "")
