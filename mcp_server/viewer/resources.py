"""Serves the resources that only the viewer reads: its page, a run's outline, and highlights."""

import re

import msgspec
from anyio.abc import TaskGroup
from mcp import types

from evident.daemon.results.base import ToolResult
from evident.mcp_server.daemon_call import read_from_daemon
from evident.mcp_server.viewer.outline import build_outline
from evident.mcp_server.viewer.page import PAGE_URI, build_page

_VIEW_URI = re.compile(r"evident://runs/([0-9a-f-]+)/view(?:/(question|item)/([0-9]{1,6}))?")


async def read_viewer_resource(tasks: TaskGroup, uri: str) -> types.TextResourceContents | None:
    """Returns the resource, or None if the URI is not one of the viewer's."""
    if uri == PAGE_URI:
        return build_page()
    if not (match := _VIEW_URI.fullmatch(uri)):
        return None
    run_id, subject, number = match.groups()
    content: object
    if subject:
        wanted = {"run_id": run_id, "subject": subject, "number": int(number)}
        content = (await read_from_daemon(tasks, "highlights", wanted, operator=True)).result
    else:
        summary = {"run_id": run_id, "summary_only": True}
        reply = await read_from_daemon(tasks, "evident_inspect", summary, wants_view=True)
        assert reply.view is not None
        state = msgspec.convert(reply.result, ToolResult).state
        content = build_outline(reply.view, is_running=state == "running")
    text = msgspec.json.encode(content).decode()
    return types.TextResourceContents(uri=uri, mime_type="application/json", text=text)
