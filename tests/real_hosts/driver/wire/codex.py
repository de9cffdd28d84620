"""OpenAI's Responses API, as Codex uses it."""

import json
import re

from real_hosts.driver.steps import Mcp, Say, Shell, Tool, Write
from real_hosts.driver.wire.content import event_stream, text_of


def purpose(path, request):
    if "CONTEXT CHECKPOINT COMPACTION" in json.dumps(request["input"][-1]):
        return "summary"
    return "turn" if {"apply_patch", "exec_command"} <= tools(request) else "aside"  # a title has no shell


def texts(request):
    for item in request["input"]:
        if "output" in item:
            yield item.get("call_id"), text_of(item["output"])
        elif item.get("role") in ("user", "developer"):
            yield from ((None, text_of(block)) for block in item.get("content", []))


def tools(request):
    """As hooks name them: a namespace and its tool with nothing between. Some are reached from a script."""
    groups = [group for holder in (request, *request["input"]) for group in holder.get("tools", [])]
    names = set()
    for group in groups:
        space = group["name"].removeprefix("functions") if "tools" in group else ""
        for tool in group.get("tools", [group]):
            names.add(space + tool.get("name", tool["type"]))
            names.update(re.findall(r"### `(\w+)`", tool.get("description", "")))
    return names


def summary(text):
    return Say(text)


def _function(name, arguments):
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}


def _call(step):
    match step:
        case Write(path, text):
            added = (f"+{line}" for line in text.splitlines())
            patch = "\n".join(["*** Begin Patch", f"*** Add File: {path}", *added, "*** End Patch"])
            return {"type": "custom_tool_call", "name": "apply_patch", "input": patch}
        case Shell(command, escalate):
            leave = {"sandbox_permissions": "require_escalated", "justification": "It is scripted."}
            return _function("exec_command", {"cmd": command} | (leave if escalate else {}))
        case Mcp(tool, arguments):
            return _function(tool, arguments) | {"namespace": "mcp__ctx"}
        case Tool(name, arguments):
            return _function(name, arguments)


def encode(path, step, call_id, tokens):
    if isinstance(step, Say):
        item = {"type": "message", "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": step.text}]
    else:
        item = {"call_id": call_id, **_call(step)}
    usage = {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}
    return event_stream(
        [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{call_id}", "usage": usage}},
        ]
    )
