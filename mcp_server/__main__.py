"""Serves MCP on standard input and output, or by HTTP if the first argument is a port."""

import sys
import warnings
from contextlib import suppress
from typing import Any

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPDeprecationWarning

from evident.evidence import __version__
from evident.evidence.errors import first_problem
from evident.mcp_server import resources
from evident.mcp_server.tools import ToolHandlers
from evident.mcp_server.viewer.page import EXTENSION


async def serve(port: int | None) -> None:
    async with anyio.create_task_group() as tasks:
        tools, resource_handlers = ToolHandlers(tasks), resources.ResourceHandlers(tasks)
        server: Server[Any] = Server(
            "evident",
            version=__version__,
            instructions=resources.read_text_file("instructions.md"),
            on_list_tools=tools.list_tools,
            on_call_tool=tools.call_tool,
            on_list_resources=resource_handlers.list_resources,
            on_list_resource_templates=resource_handlers.list_templates,
            on_read_resource=resource_handlers.read_resource,
            on_list_prompts=resources.list_prompts,
            on_get_prompt=resources.get_prompt,
        )
        server.extensions[EXTENSION] = {}
        if port is None:
            await _serve_stdio(server, tools)
        else:
            from evident.mcp_server import http  # It is slow to import.

            await http.serve(server, port)
        tasks.cancel_scope.cancel()


async def _serve_stdio(server: Server[Any], tools: ToolHandlers) -> None:
    sender, receiver = anyio.create_memory_object_stream[Any]()
    async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:

        async def forward_messages() -> None:
            """Forwards messages, and notes the client's exit before the server sees stdin close.

            The server then cancels its calls, and they must not cancel their runs.
            """
            with sender:
                async for message in incoming:
                    await sender.send(message)
                tools.client_has_left = True

        tasks.start_soon(forward_messages)
        await server.run(receiver, outgoing, server.create_initialization_options())


if __name__ == "__main__":
    # Sampling is deprecated, but older clients still use it.
    warnings.simplefilter("ignore", MCPDeprecationWarning)
    try:
        with suppress(KeyboardInterrupt):
            anyio.run(serve, int(sys.argv[1]) if sys.argv[1:] else None)
    except ExceptionGroup as errors:
        if not (problem := first_problem(errors)):
            raise
        print(f"evident: {problem.detail}", file=sys.stderr)
        sys.exit(2)
