"""Anthropic's Messages API, as Claude Code uses it."""

import json
import re

from real_hosts.driver.steps import Mcp, Say, Shell, Tool, Write
from real_hosts.driver.wire.content import event_stream, text_of


def purpose(path, request):
    if "count_tokens" in path:
        return "count"
    if any("Respond with TEXT ONLY" in text for _, text in texts(request)):
        return "summary"
    return "turn" if request.get("tools") else "aside"


def texts(request):
    for message in request["messages"]:
        if message["role"] != "assistant":
            content = message["content"]
            for block in [{"text": content}] if isinstance(content, str) else content:
                yield block.get("tool_use_id"), text_of(block.get("content", block))


def tools(request):
    """With those that it names, and loads only when they are asked for."""
    lists = (
        re.search(r"(?s)deferred tools are now available.*?\n(.*?)(\n\n|$)", text)
        for _, text in texts(request)
    )
    deferred = (name for found in lists if found for name in re.findall(r"(?m)^\w+", found[1]))
    return {*(tool["name"] for tool in request.get("tools", [])), *deferred}


def summary(text):
    return Say(f"<summary>{text}</summary>")


def _call(step):
    match step:
        case Write(path, text):
            return "Write", {"file_path": str(path), "content": text}
        case Shell(command):
            return "Bash", {"command": command}
        case Mcp(tool, arguments):
            return f"mcp__ctx__{tool}", arguments
        case Tool(name, arguments):
            return name, arguments


def encode(path, step, call_id, tokens):
    if isinstance(step, Say):
        block, why = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": step.text}
    else:
        name, arguments = _call(step)
        block, why = {"type": "tool_use", "id": call_id, "name": name, "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    usage = {"input_tokens": tokens, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "scripted"}
    return event_stream(
        [
            {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": why}, "usage": usage},
            {"type": "message_stop"},
        ]
    )
