"""An MCP Apps host: a real MCP client, and a page in Chromium with the public host bridge."""

import subprocess
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.support.product import COMMAND, NODE_TOOLS

ALL_CAPABILITIES = {"serverResources": {}, "openLinks": {}, "downloadFile": {}}


@cache
def _bundle_bridge():
    source = Path(__file__).with_suffix(".js")
    command = [NODE_TOOLS / "rolldown", source, "--format", "iife", "--platform", "browser"]
    return subprocess.check_output(command, text=True)


def _to_json(message):
    return message.model_dump(mode="json", by_alias=True, exclude_none=True)


class AppHost:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client
        self.tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}
        self.reads = []  # the URIs that apps have asked for

    def call(self, tool, **arguments):
        return _to_json(self._portal.call(self._client.call_tool, tool, arguments))

    def read(self, uri):
        return _to_json(self._portal.call(self._client.read_resource, uri))

    def show(self, page, tool, result, capabilities=ALL_CAPABILITIES):
        """Shows a result in the app that its tool names, and returns the app's frame."""
        [app] = self.read(self.tools[tool].meta["ui"]["resourceUri"])["contents"]
        assert app["mimeType"] == "text/html;profile=mcp-app"
        if not page.evaluate("'showApp' in window"):
            page.expose_function("readResource", self._read_for_app)
            page.add_script_tag(content=_bundle_bridge())
        shown = {"html": app["text"], "result": result, "capabilities": capabilities}
        page.evaluate("shown => showApp(shown)", shown)
        return page.frame_locator("iframe")

    def _read_for_app(self, uri):
        self.reads.append(uri)
        return self.read(uri)


@contextmanager
def start_app_host(environment):
    """The client runs in a thread, because Playwright's own loop has the main one."""
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=environment)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield AppHost(portal, client)
