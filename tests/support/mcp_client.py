"""The official MCP client, connected to the real server."""

import os
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import Implementation


@asynccontextmanager
async def connected(repo, name="a script"):
    server = StdioServerParameters(command="ctx-tui", args=["mcp"], cwd=repo.root, env=dict(os.environ))
    with open(os.devnull, "w") as quiet:
        async with Client(
            stdio_client(server, quiet), mode="legacy", client_info=Implementation(name=name, version="1")
        ) as client:

            async def call(tool, error=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error is error, result.content
                return result.content[0].text if error else result.structured_content

            yield client, call
