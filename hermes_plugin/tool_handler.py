"""Forwards a tool call to Evident, and converts its result to the form that Hermes expects."""

import json
from typing import Any

from .attachments import make_media_tag
from .run_evident import NotInstalled, run_evident

_WAIT_SECONDS = 240  # Hermes allows a tool call at least 300 seconds.


def call_tool(ctx: Any, tool: str, arguments: dict[str, Any], **_: object) -> str | dict[str, Any]:
    """Returns the result as JSON text, or as a multimodal message if it has a picture."""
    result = _run_tool(ctx, tool, arguments)
    if path := result.get("report_path"):
        media_tag = make_media_tag(path)
        result["deliver"] = f"To attach the report, end your reply with this line: {media_tag}"
    image = result.get("image", {})
    data = image.pop("data", None)
    text = json.dumps(result, ensure_ascii=False)
    if not data:
        return text
    picture = {
        "type": "image_url",
        "image_url": {"url": f"data:{image['mime_type']};base64,{data}"},
    }
    return {
        "_multimodal": True,
        "content": [{"type": "text", "text": text}, picture],
        "text_summary": text,
    }


def _run_tool(ctx: Any, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        process = run_evident(
            ctx, ["call", tool, "-"], stdin=json.dumps(arguments), wait=_WAIT_SECONDS
        )
    except NotInstalled as error:
        return {"state": "unavailable", "code": "not_installed", "detail": str(error)}
    try:
        result: dict[str, Any] = json.loads(process.stdout)
    except ValueError:
        cause = process.stderr.strip()[-300:]
        detail = f"The `evident` command failed ({cause}); run `hermes evident doctor`."
        return {"state": "error", "code": "command_failed", "detail": detail}
    return result
