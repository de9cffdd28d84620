"""The hook protocol that Claude Code defined and Codex shares."""

from ctx_tui.state.hosts.event import RELAYED, CallKind, EventKind, HookEvent, HookReply, ToolCall
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.hosts.payload import Payload, number_in, read_call, table_in, text_in, typed_by_user

COMMON_EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PreCompact"),
)

_EVENTS = {
    "SessionStart": EventKind.START,
    "UserPromptSubmit": EventKind.PROMPT,
    "PreToolUse": EventKind.TOOL,
    "PostToolUse": EventKind.RESULT,
    "PostToolUseFailure": EventKind.RESULT,
    "PermissionRequest": EventKind.PERMISSION,
    "PreCompact": EventKind.COMPACT,
    "PostCompact": EventKind.COMPACT,
    "Stop": EventKind.STOP,
    "SessionEnd": EventKind.END,
}
_TAKES_CONTEXT = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
# One table: Codex reports some of its tools under Claude Code's names.
_TOOLS = {
    CallKind.EDIT: "Write Edit MultiEdit NotebookEdit apply_patch",
    CallKind.SHELL: "Bash Monitor PowerShell",
    CallKind.QUESTION: "AskUserQuestion",
    CallKind.READ: (
        "Read Glob Grep LS LSP NotebookRead WebFetch WebSearch ToolSearch Skill TodoWrite TodoRead "
        "TaskCreate TaskUpdate TaskList TaskGet TaskOutput BashOutput EnterPlanMode ExitPlanMode Agent Task "
        "ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool "
        "update_plan view_image web_search request_user_input "
        "read_file list_dir grep_files spawn_agent wait_agent close_agent list_mcp_resources "
        "read_mcp_resource list_mcp_resource_templates tool_search list_agent_models list_agents wait "
        "send_message send_input followup_task interrupt_agent resume_agent sleep curr_time get_goal "
        "request_user_input_async send_message_to_user_async "
        "StructuredOutput ReportFindings ListAgents SendMessage Workflow TaskStop KillShell McpTaskCheck "
        "ScheduleWakeup CronList DeferredToolPlaceholder"
    ),
    CallKind.OTHER: "CronCreate CronDelete EnterWorktree ExitWorktree exec write_stdin",
}
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class ClaudeProtocol(Host):
    our_tools: tuple[str, ...] = ("mcp__ctx__",)
    """How the names of our MCP tools may begin."""
    tools = _TOOLS
    patience: float
    """How many seconds a permission request may wait for the app."""

    def read_event(self, payload: Payload) -> HookEvent:
        name = text_in(payload, "hook_event_name")
        kind = _EVENTS.get(name, EventKind.OTHER)
        if kind is EventKind.START and payload.get("source") == "compact":
            kind = EventKind.COMPACT
        event = HookEvent(self.name, kind, text_in(payload, "session_id"), text_in(payload, "cwd"))
        # A subagent shares the gate. It gets none of the parent's mail, and its prompt is not the user's.
        event.from_subagent = bool(payload.get("agent_id"))
        event.takes_context = name in _TAKES_CONTEXT and not event.from_subagent
        if event.from_subagent:
            event.subagent = text_in(payload, "agent_type") or text_in(payload, "agent_id")
        elif kind is EventKind.PROMPT:
            event.words = text_in(payload, "prompt")
            event.text = typed_by_user(event.words)
        elif kind is EventKind.STOP:
            event.words = text_in(payload, "last_assistant_message")
        event.window = number_in(table_in(payload, "context_window"), "context_window_size")
        if kind in (EventKind.TOOL, EventKind.RESULT, EventKind.PERMISSION):
            event.call, event.patience = self.read_call(payload), self.patience
        return event

    def read_call(self, payload: Payload) -> ToolCall:
        call = read_call(payload, self.tools, *self.our_tools)
        call.failed = text_in(payload, "hook_event_name").endswith("Failure")
        call.subagent, call.use_id = text_in(payload, "agent_id"), text_in(payload, "tool_use_id")
        if "*** Begin Patch" in call.command:
            lines = (line.strip() for line in call.command.split("\n"))
            call.paths = [line.partition(": ")[2] for line in lines if line.startswith(_PATCH_HEADERS)]
        return call

    def write_reply(self, payload: Payload, event: HookEvent, reply: HookReply) -> Payload | None:
        """None is "no opinion". An `allow` before a tool call would skip the host's own prompt."""
        specific: Payload = {"hookEventName": text_in(payload, "hook_event_name") or "PreToolUse"}
        if event.kind is EventKind.PERMISSION and (reply.deny or reply.allow):
            specific["decision"] = self.decision(event, reply)
        elif reply.deny:
            specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
        elif not reply.context:
            return None
        elif event.kind is EventKind.STOP:
            return {"decision": "block", "reason": f"{RELAYED}\n{reply.context}"}
        else:
            specific["additionalContext"] = reply.context
        return {"hookSpecificOutput": specific}

    def decision(self, event: HookEvent, reply: HookReply) -> Payload:
        if reply.deny:
            return {"behavior": "deny", "message": reply.deny}
        if reply.answers and event.call:
            return {"behavior": "allow", "updatedInput": {**event.call.arguments, "answers": reply.answers}}
        return {"behavior": "allow"}
