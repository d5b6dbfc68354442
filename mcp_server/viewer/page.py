"""Builds the viewer's page, and declares it to hosts."""

import re
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

from mcp import types

from evident.evidence import __version__

EXTENSION = "io.modelcontextprotocol/ui"
PAGE_URI = "ui://evident/viewer"
_MIME_TYPE = "text/html;profile=mcp-app"
_TOOLS_WITH_VIEWER = ("evident_scan", "evident_report", "evident_verify")
# The modules are joined in this order into one script, so their top-level names must be unique.
_MODULES = ("host.js", "elements.js", "highlights.js", "outline.js", "main.js")
_IMPORT = re.compile(r"^import [^;]*;\n", re.MULTILINE)


def get_tool_meta(tool: str) -> dict[str, Any] | None:
    """Returns the `_meta` that has a host show this tool's result in the viewer, if it should."""
    return {"ui": {"resourceUri": PAGE_URI}} if tool in _TOOLS_WITH_VIEWER else None


@cache
def build_page() -> types.TextResourceContents:
    """Returns the page. It declares no domains, so a host gives its frame no network."""
    html = Template(_read_static("page.html")).substitute(
        version=__version__,
        style=_read_static("viewer.css"),
        script="".join(_IMPORT.sub("", _read_static(name)) for name in _MODULES),
    )
    return types.TextResourceContents(
        uri=PAGE_URI, mime_type=_MIME_TYPE, text=html, _meta={"ui": {"prefersBorder": True}}
    )


def _read_static(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")
