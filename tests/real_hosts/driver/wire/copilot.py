"""Anthropic's Messages API, with Copilot CLI's tools."""

from real_hosts.driver.steps import Mcp, Shell, Tool, Write
from real_hosts.driver.wire import claude
from real_hosts.driver.wire.claude import summary, texts, tools

__all__ = ["encode", "purpose", "summary", "texts", "tools"]


def purpose(path, request):
    if "<checkpoint_title>" in str(request["messages"][-1]):
        return "summary"
    return claude.purpose(path, request)


def _call(step):
    match step:
        case Write(path, text):
            return Tool("create", {"path": str(path), "file_text": text})
        case Shell(command):
            return Tool("bash", {"command": command, "description": "It is scripted."})
        case Mcp(tool, arguments):
            return Tool(f"ctx-{tool}", arguments)
    return step


def encode(path, step, call_id, tokens):
    return claude.encode(path, _call(step), call_id, tokens)
