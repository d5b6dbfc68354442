"""Run by the Python that has mcp 1.26: scans a site, has a scripted model explain it, and prints both."""

import asyncio
import json
import os
import sys
from importlib.metadata import version

from mcp import ClientSession, StdioServerParameters, types
from mcp.client.stdio import stdio_client


async def main(url, reply, command, *arguments):
    async def sample(context, params):
        return types.CreateMessageResult(
            role="assistant", model="scripted", content=types.TextContent(type="text", text=reply)
        )

    server = StdioServerParameters(command=command, args=list(arguments), env=dict(os.environ))
    async with (
        stdio_client(server) as streams,
        ClientSession(*streams, sampling_callback=sample) as session,
    ):
        await session.initialize()
        tools = await session.list_tools()
        scan = (
            await session.call_tool("evident_scan", {"url": url, "no_model": True})
        ).structuredContent
        explained = await session.call_tool(
            "evident_explain", {"run_id": scan["run_id"], "consent": True}
        )
    print(json.dumps([version("mcp"), len(tools.tools), scan, explained.structuredContent]))


asyncio.run(main(*sys.argv[1:]))
