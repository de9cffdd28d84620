"""Gemini CLI."""

import os

from ctx_tui.state.hosts.event import RELAYED, HookEvent, HookReply
from ctx_tui.state.hosts.payload import Payload, are_plan_files, read_call, table_in, text_in, typed_by_user

_EVENTS = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "tool",
    "AfterTool": "result",
    "AfterAgent": "stop",
    "SessionEnd": "end",
}
_TOOLS = {
    "edit": "write_file replace",
    "shell": "run_shell_command",
    "read": "read_file read_many_files list_directory glob grep_search search_file_content google_web_search "
    "web_fetch write_todos ask_user enter_plan_mode exit_plan_mode activate_skill get_internal_docs "
    "codebase_investigator update_topic invoke_agent",
}


def read_event(host: str, payload: Payload) -> HookEvent:
    name = text_in(payload, "hook_event_name")
    event = HookEvent(
        host, _EVENTS.get(name, "other"), text_in(payload, "session_id"), text_in(payload, "cwd")
    )
    event.takes_context = event.kind in ("start", "prompt", "result", "stop")
    if event.kind == "prompt":
        event.text = typed_by_user(text_in(payload, "prompt"))
    elif event.kind in ("tool", "result"):
        event.call = read_call(payload, _TOOLS, "mcp_ctx_")
        if event.call.kind == "edit" and are_plan_files(event.call.paths, "~/.gemini/tmp"):
            event.call.kind = "read"
        elif event.call.kind == "shell":
            event.cwd = os.path.join(event.cwd, text_in(event.call.arguments, "dir_path"))
    elif name == "PreCompress" and payload.get("trigger") == "manual":  # `auto` fires on every turn
        event.kind = "compact"
    elif name == "BeforeModel" and (summary := _summary(payload)):
        event.kind, event.text = "summary", summary
    elif name == "Notification" and payload.get("notification_type") == "ToolPermission":
        details = table_in(payload, "details")
        event.kind, event.text = "notice", text_in(details, "command") or text_in(payload, "message")
    return event


def _summary(payload: Payload) -> str:
    """After a compaction, the first message of each request holds the summary that replaced the history."""
    messages = table_in(payload, "llm_request").get("messages")
    first = str(messages[0]) if isinstance(messages, list) and messages else ""
    return first.partition("<state_snapshot>")[2].partition("</state_snapshot>")[0]


def write_reply(payload: Payload, event: HookEvent, reply: HookReply) -> Payload | None:
    if reply.deny:
        return {"decision": "deny", "reason": reply.deny}
    if not reply.context:
        return None
    if event.kind == "stop":  # this comes back as a prompt
        return {"decision": "deny", "reason": f"{RELAYED}\n{reply.context}"}
    return {
        "hookSpecificOutput": {
            "hookEventName": payload.get("hook_event_name"),
            "additionalContext": reply.context,
        }
    }
