"""Truncates a tool call's arguments and result to fit in a message, and keeps their structure."""

import json
from contextlib import suppress
from typing import Any


def truncate_to_text(value: Any, limit: int) -> str:
    """Returns a tool's result as text of about `limit` characters, without its pictures.

    Long JSON stays valid, so that Evident can still read an exit code or the name of a secret.
    """
    if isinstance(value, dict) and value.get("_multimodal"):
        value = value.get("text_summary", "")
    if isinstance(value, str) and len(value) > limit:
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    truncated = truncate_value(value, limit)
    return truncated if isinstance(truncated, str) else json.dumps(truncated, ensure_ascii=False)


def truncate_value(value: Any, limit: int) -> Any:
    """Returns a JSON value of about `limit` characters.

    A long text loses its middle, because a command's output often ends with a summary.
    """
    if isinstance(value, dict | list | tuple):
        items = list(value.items() if isinstance(value, dict) else enumerate(value))[: limit // 40]
        long_items = sum(len(str(item)) > limit // len(items) for _, item in items)
        item_limit = limit // max(long_items, 1) - 1
        kept = {str(key)[:80]: truncate_value(item, item_limit) for key, item in items}
        return kept if isinstance(value, dict) else list(kept.values())
    if value is None or isinstance(value, int):
        return value
    text = str(value)
    return text if len(text) <= limit else f"{text[: limit // 2]} … {text[-limit // 2 :]}"
