"""Builds the views of `evident status`, as sheets for the terminal or for a page of HTML.

Each view is a module with a `build_sheet` function, so that the command imports only the result
type of the view that it shows.
"""

from importlib import import_module
from typing import get_type_hints

from evident.daemon.cli.call_daemon import call_tool
from evident.daemon.cli.reply import Reply
from evident.daemon.results.base import ToolResult
from evident.evidence.report.table_sheet import Sheet

VIEWS = ("daemon", "doctor", "costs", "quality", "exposure", "proof")


def fetch_view(view: str) -> tuple[Reply[ToolResult], Sheet]:
    """Asks the daemon for a view, and returns its reply and the sheet that is built from it."""
    build_sheet = import_module(f"{__name__}.{view}").build_sheet
    reply = call_tool("evident_status", {"view": view}, get_type_hints(build_sheet)["result"])
    return reply, build_sheet(reply.result)
