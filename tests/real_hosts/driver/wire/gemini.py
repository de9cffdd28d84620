"""Google's generateContent API, as Gemini CLI uses it."""

import json

from real_hosts.driver.steps import Mcp, Say, Shell, Tool, Write
from real_hosts.driver.wire.content import event_stream, text_of


def purpose(path, request):
    if ":countTokens" in path:
        return "count"
    if ":streamGenerateContent" in path:
        return "turn"
    return "summary" if "<state_snapshot>" in json.dumps(request["contents"][-1]) else "aside"


def texts(request):
    for message in request["contents"]:
        for part in message["parts"] if message.get("role") != "model" else []:
            if answer := part.get("functionResponse"):
                yield answer["id"], text_of(list(answer["response"].values()))
            else:
                yield None, text_of(part)


def tools(request):
    return {
        tool["name"] for group in request.get("tools", []) for tool in group.get("functionDeclarations", [])
    }


def summary(text):
    return Say(f"<state_snapshot>{text}</state_snapshot>")


def _call(step):
    match step:
        case Write(path, text):
            return "write_file", {"file_path": str(path), "content": text}
        case Shell(command):
            return "run_shell_command", {"command": command}
        case Mcp(tool, arguments):
            return f"mcp_ctx_{tool}", arguments
        case Tool(name, arguments):
            return name, arguments


def encode(path, step, call_id, tokens):
    if isinstance(step, Say):
        part = {"text": step.text}
    else:
        name, arguments = _call(step)
        part = {"functionCall": {"id": call_id, "name": name, "args": arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    reply = {"candidates": [candidate], "usageMetadata": {"promptTokenCount": tokens}}
    return event_stream([reply]) if ":stream" in path else ("application/json", json.dumps(reply))
