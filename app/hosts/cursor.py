"""Cursor. Written from its documentation."""

from ctx_tui.state.access import ALWAYS_TOOLS
from ctx_tui.state.hosts.event import RELAYED, HookEvent, HookReply
from ctx_tui.state.hosts.payload import Payload, read_call, table_in, text_in, typed_by_user

_EVENTS = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "tool",
    "postToolUse": "result",
    "beforeShellExecution": "tool",
    "preCompact": "compact",
    "stop": "stop",
    "sessionEnd": "end",
}
_TOOLS = {
    "edit": "Write Delete Edit StrReplace EditNotebook",
    "shell": "Shell",
    "read": (
        "Read Grep Glob LS List SemanticSearch ReadLints WebSearch WebFetch Task TodoWrite "
        "CreatePlan AskQuestion"
    ),
}


def read_event(host: str, payload: Payload) -> HookEvent:
    name, roots = text_in(payload, "hook_event_name"), payload.get("workspace_roots")
    if name == "beforeShellExecution":
        payload = {**payload, "tool_name": "Shell", "tool_input": {"command": payload.get("command")}}
    cwd = text_in(table_in(payload, "tool_input"), "working_directory") or text_in(payload, "cwd")
    cwd = cwd or (str(roots[0]) if isinstance(roots, list) and roots else "")
    session = text_in(payload, "conversation_id") or text_in(payload, "session_id")
    event = HookEvent(host, _EVENTS.get(name, "other"), session, cwd)
    event.takes_context = event.kind in ("start", "result", "stop")
    if event.kind == "prompt":
        event.text = typed_by_user(text_in(payload, "prompt"))
    elif event.kind in ("tool", "result"):
        event.call = read_call(payload, _TOOLS, "MCP:")
        if event.call.kind == "ours" and event.call.tool not in ALWAYS_TOOLS:
            event.call.kind = "other"  # the payload does not name the server
    return event


def write_reply(payload: Payload, event: HookEvent, reply: HookReply) -> Payload | None:
    """Cursor documents no way to give no opinion, and is reported to block on empty output."""
    if reply.deny:
        return {"permission": "deny", "agent_message": reply.deny, "user_message": "Refused by ctx-tui."}
    if event.kind == "tool":
        return {"permission": "allow"}
    if event.kind == "prompt":
        return {"continue": True}
    if not reply.context:
        return {}
    return (
        {"followup_message": f"{RELAYED}\n{reply.context}"}
        if event.kind == "stop"
        else {"additional_context": reply.context}
    )
