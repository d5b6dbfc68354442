"""Serve on standard input and output, or by HTTP on the port given."""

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
from evident.mcp_server.tools import Tools


async def serve(port: int | None) -> None:
    async with anyio.create_task_group() as tasks:
        tools, stored = Tools(tasks), resources.Resources(tasks)
        server: Server[Any] = Server(
            "evident",
            version=__version__,
            instructions=resources.text_of("instructions.md"),
            on_list_tools=tools.list,
            on_call_tool=tools.call,
            on_list_resources=stored.list,
            on_list_resource_templates=stored.templates,
            on_read_resource=stored.read,
            on_list_prompts=resources.list_prompts,
            on_get_prompt=resources.get_prompt,
        )
        if port is None:
            await _serve_stdio(server, tools)
        else:
            from evident.mcp_server import http  # slow to import

            await http.serve(server, port)
        tasks.cancel_scope.cancel()


async def _serve_stdio(server: Server[Any], tools: Tools) -> None:
    relayed, messages = anyio.create_memory_object_stream[Any]()
    async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as relaying:

        async def relay() -> None:
            """Calls are cancelled when stdin closes. They must know first that this is why."""
            with relayed:
                async for message in incoming:
                    await relayed.send(message)
                tools.client_has_left = True

        relaying.start_soon(relay)
        await server.run(messages, outgoing, server.create_initialization_options())


if __name__ == "__main__":
    warnings.simplefilter("ignore", MCPDeprecationWarning)  # sampling, which older clients use
    try:
        with suppress(KeyboardInterrupt):
            anyio.run(serve, int(sys.argv[1]) if sys.argv[1:] else None)
    except ExceptionGroup as errors:
        if not (problem := first_problem(errors)):
            raise
        print(f"evident: {problem.detail}", file=sys.stderr)
        sys.exit(2)
