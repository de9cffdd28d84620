"""Claude Code and Codex CLI, which share one hook protocol."""

from ctx_tui.state.hosts.event import RELAYED, HookEvent, HookReply
from ctx_tui.state.hosts.payload import Payload, are_plan_files, read_call, text_in, typed_by_user

_EVENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "tool",
    "PostToolUse": "result",
    "PostToolUseFailure": "result",
    "PermissionRequest": "permission",
    "PreCompact": "compact",
    "PostCompact": "compact",
    "Stop": "stop",
    "SessionEnd": "end",
}
_TAKES_CONTEXT = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
_TOOLS = {
    "edit": "Write Edit MultiEdit NotebookEdit apply_patch",
    "shell": "Bash Monitor PowerShell",
    "question": "AskUserQuestion",
    "read": (
        "Read Glob Grep LS LSP NotebookRead WebFetch WebSearch ToolSearch Skill TodoWrite TodoRead "
        "TaskCreate TaskUpdate TaskList TaskGet TaskOutput BashOutput EnterPlanMode ExitPlanMode Agent Task "
        "ListMcpResourcesTool ReadMcpResourceTool update_plan view_image web_search request_user_input "
        "read_file list_dir grep_files spawn_agent wait_agent close_agent list_mcp_resources "
        "read_mcp_resource"
    ),
}
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
# Codex hides its own prompt while the hook waits, so it gets the terminal back sooner.
_PATIENCE = {"claude": 590.0, "codex": 60.0}


def read_event(host: str, payload: Payload) -> HookEvent:
    name = text_in(payload, "hook_event_name")
    kind = (
        "other" if "cursor_version" in payload else _EVENTS.get(name, "other")
    )  # Cursor runs Claude's hooks too
    event = HookEvent(host, kind, text_in(payload, "session_id"), text_in(payload, "cwd"))
    if kind == "start" and payload.get("source") == "compact":
        event.kind = "compact"
    # A subagent shares the gate. It gets none of the parent's mail, and what it is told is not the user's
    # word.
    event.from_subagent = bool(payload.get("agent_id"))
    event.takes_context = name in _TAKES_CONTEXT and not event.from_subagent
    if kind == "prompt" and not event.from_subagent:
        event.text = typed_by_user(text_in(payload, "prompt"))
    if kind in ("tool", "result", "permission"):
        call = event.call = read_call(payload, _TOOLS, "mcp__ctx__")
        call.failed, call.subagent = name.endswith("Failure"), text_in(payload, "agent_id")
        event.patience = _PATIENCE[host]
        if "*** Begin Patch" in call.command:
            lines = (line.strip() for line in call.command.split("\n"))
            call.paths = [line.partition(": ")[2] for line in lines if line.startswith(_PATCH_HEADERS)]
        if call.kind == "edit" and are_plan_files(call.paths, "~/.claude/plans"):
            call.kind = "read"
    return event


def write_reply(payload: Payload, event: HookEvent, reply: HookReply) -> Payload | None:
    """None is "no opinion". An `allow` before a tool call would skip the host's own prompt."""
    specific: Payload = {"hookEventName": text_in(payload, "hook_event_name") or "PreToolUse"}
    if event.kind == "permission" and (reply.deny or reply.allow):
        decision: Payload = (
            {"behavior": "deny", "message": reply.deny} if reply.deny else {"behavior": "allow"}
        )
        if reply.answers and event.call:
            decision["updatedInput"] = {**event.call.arguments, "answers": reply.answers}
        specific["decision"] = decision
    elif reply.deny:
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
    elif not reply.context:
        return None
    elif event.kind == "stop":
        return {"decision": "block", "reason": f"{RELAYED}\n{reply.context}"}
    else:
        specific["additionalContext"] = reply.context
    return {"hookSpecificOutput": specific}
