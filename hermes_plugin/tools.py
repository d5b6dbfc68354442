"""Every tool's handler: the call goes to Evident, and its result comes back as Hermes takes it."""

import json
from typing import Any

from . import bridge

WAIT_SECONDS = 240  # Hermes ends a tool call at 300 s at the earliest


def call(ctx: Any, tool: str, arguments: dict[str, Any], **_: object) -> str | dict[str, Any]:
    result = _result(ctx, tool, arguments)
    if path := result.get("report_path"):
        result["deliver"] = f"To attach the report, end your reply with this line: {media(path)}"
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


def media(path: str) -> str:
    return f'MEDIA:"{path}"' if " " in path else f"MEDIA:{path}"


def _result(ctx: Any, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        done = bridge.run(ctx, ["call", tool, "-"], stdin=json.dumps(arguments), wait=WAIT_SECONDS)
    except bridge.NotInstalled as error:
        return {"state": "unavailable", "code": "not_installed", "detail": str(error)}
    try:
        result: dict[str, Any] = json.loads(done.stdout)
    except ValueError:
        detail = (
            f"Evident's program failed ({done.stderr.strip()[-300:]}); run `hermes evident doctor`."
        )
        return {"state": "error", "code": "command_failed", "detail": detail}
    return result
