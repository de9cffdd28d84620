"""What goes out to a client: schemas that every model's API takes, and replies with no secret in them."""

import json
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ContentBlock, TextContent, Tool

from ctx_tui.app.mcp.paging import data_page, text_page
from ctx_tui.app.mcp.session import Json
from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo.errors import Refusal

_PAGED = ("docs", "tickets", "slice", "project", "explain")
_PAGE = {"type": "integer", "default": 1, "description": "A long reply comes in pages."}


class RedactingServer(MCPServer):
    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            arguments = {name: _without_blank(each) for name, each in tool.input_schema["properties"].items()}
            paging = {"page": _PAGE} if tool.name in _PAGED else {}
            tool.input_schema = tool.input_schema | {"properties": arguments | paging}
            tool.output_schema = None  # it would oblige every reply to hold JSON
        return tools

    async def call_tool(self, name: str, arguments: Json, context: Context[Any, Any] | None = None) -> Any:
        """A reply is cut into pages after its secrets are out, so that no cut can hide one."""
        try:
            redacted = Redacting()
            try:
                result = await super().call_tool(name, arguments, context)
            except ToolError as error:
                raise ToolError(redacted(str(error))) from None
            if not isinstance(result, CallToolResult):
                return result
            data, page = result.structured_content, _page_number(arguments)
            if data is None or list(data) == ["result"]:
                text = redacted(
                    "".join(part.text for part in result.content if isinstance(part, TextContent))
                )
                text = text_page(text, page) if name in _PAGED else text
                data, texts = data and {"result": text}, [text]
            else:
                data = redacted.within(data)
                data = data_page(data, page) if name in _PAGED else data
                texts = (
                    _for_a_model(data) if _is_agent_host(context) else [json.dumps(data, ensure_ascii=False)]
                )
        except Refusal as error:
            raise ToolError(str(error)) from None
        content: list[ContentBlock] = [TextContent(type="text", text=text) for text in texts]
        return CallToolResult(content=content, structured_content=None if _is_agent_host(context) else data)


def _page_number(arguments: Json) -> int:
    try:
        return int(arguments.get("page") or 1)
    except (TypeError, ValueError):
        raise Refusal("A page is a whole number, from 1.") from None


def _without_blank(schema: Json) -> Json:
    """Gemini's API is reported to refuse an empty choice. It is still accepted."""
    if "" not in schema.get("enum", ()):
        return schema
    rest = {key: value for key, value in schema.items() if key != "default"}
    return rest | {"enum": [choice for choice in schema["enum"] if choice]}


def _is_agent_host(context: Context[Any, Any] | None) -> bool:
    """Given structured content, a host shows its model that, with every line break escaped."""
    client = context.session.client_params if context else None
    return client is not None and any(host in client.client_info.name.lower() for host in HOSTS)


def _for_a_model(data: Json) -> list[str]:
    """The JSON, then each text of several lines as itself."""
    texts: list[str] = []

    def lifted(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: lifted(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(lifted, value))
        if not isinstance(value, str) or "\n" not in value:
            return value
        label = f"[text {len(texts) + 1}]"
        texts.append(f"{label}\n{value}")
        return f"{label}, below"

    return [json.dumps(lifted(data), ensure_ascii=False), *texts]
