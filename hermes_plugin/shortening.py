"""Cutting a tool call down to fit in a message, without losing its shape."""

import json
from contextlib import suppress
from typing import Any


def result_text(result: Any, room: int) -> str:
    """A long result stays JSON, so that its exit code and its secrets' names can still be read."""
    if isinstance(result, dict) and result.get("_multimodal"):
        result = result.get("text_summary", "")
    if isinstance(result, str) and len(result) > room:
        with suppress(ValueError, RecursionError):
            result = json.loads(result)
    short = shortened(result, room)
    return short if isinstance(short, str) else json.dumps(short, ensure_ascii=False)


def shortened(value: Any, room: int) -> Any:
    """Plain JSON of about that size. A text keeps both its ends, since a summary comes last."""
    if isinstance(value, dict | list | tuple):
        named = list(value.items() if isinstance(value, dict) else enumerate(value))[: room // 40]
        long = sum(len(str(inner)) > room // len(named) for _, inner in named)
        kept = {str(name)[:80]: shortened(inner, room // max(long, 1) - 1) for name, inner in named}
        return kept if isinstance(value, dict) else list(kept.values())
    if value is None or isinstance(value, int):
        return value
    text = str(value)
    return text if len(text) <= room else f"{text[: room // 2]} … {text[-room // 2 :]}"
