"""Reads a chat message: its text, and the websites that it names."""

import re
from typing import Any

_FILE_EXTENSION = (
    r"(?:py|[jt]sx?|md|txt|json|ya?ml|toml|html?|css|rs|go|rb|php|java|log|csv|pdf|png|jpe?g)\b"
)
WEBSITE = re.compile(
    rf"https?://\S+|\b(?:localhost|127\.0\.0\.1):\d+"
    rf"|(?<![@\w./-])(?:[\w-]+\.)+(?!{_FILE_EXTENSION})[a-z]{{2,}}\b(?!\.\w)",
    re.IGNORECASE,
)


def extract_text(content: Any) -> str:
    """Returns the text of a message, which is either a string or a list of parts."""
    if isinstance(content, list):
        return " ".join(part.get("text", "") for part in content if isinstance(part, dict))
    return str(content or "")
