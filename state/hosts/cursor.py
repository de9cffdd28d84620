"""Cursor. Written from its documentation."""

import json

from ctx_tui.state.hosts.event import RELAYED, CallKind, EventKind, HookEvent, HookReply, ShellOutcome
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.hosts.payload import Payload, read_call, table_in, text_in, typed_by_user

_EVENTS = {
    "sessionStart": EventKind.START,
    "beforeSubmitPrompt": EventKind.PROMPT,
    "preToolUse": EventKind.TOOL,
    "postToolUse": EventKind.RESULT,
    "beforeShellExecution": EventKind.TOOL,
    "preCompact": EventKind.COMPACT,
    "stop": EventKind.STOP,
    "sessionEnd": EventKind.END,
}
_AS_CLAUDE_NAMES_THEM = {"UserPromptSubmit": "beforeSubmitPrompt"}
_TOOLS = {
    CallKind.EDIT: "Write Delete Edit StrReplace EditNotebook",
    CallKind.SHELL: "Shell",
    CallKind.READ: (
        "Read Grep Glob LS List SemanticSearch ReadLints WebSearch WebFetch Task TodoWrite "
        "CreatePlan AskQuestion"
    ),
}
_LET_PASS = """{ echo '{"permission":"allow","continue":true}'; exit 0; }"""


class Cursor(Host):
    name = "cursor"
    program = "cursor-agent"
    hook_files = (".cursor/hooks.json",)
    mcp_file = ".cursor/mcp.json"
    tools = _TOOLS
    home_variable, home_files = "CURSOR_CONFIG_DIR", ("hooks.json", "mcp.json")
    events = tuple(name for name in _EVENTS if name != "beforeShellExecution")
    trust = (
        "Trust the workspace in Cursor, and enable the MCP server. This adapter has not been run against "
        "Cursor."
    )
    session_variables = ("CURSOR_CONVERSATION_ID",)
    marker_variables = ("CURSOR_AGENT",)
    project_variable = "CURSOR_PROJECT_DIR"
    caveat = "Cursor's compaction signal is taken from its documentation, and has not been seen in use."

    def is_sender(self, payload: Payload) -> bool:
        return "cursor_version" in payload

    def read_event(self, payload: Payload) -> HookEvent:
        name, roots = text_in(payload, "hook_event_name"), payload.get("workspace_roots")
        name = _AS_CLAUDE_NAMES_THEM.get(name) or name[:1].lower() + name[1:]
        if name == "beforeShellExecution":
            payload = {**payload, "tool_name": "Shell", "tool_input": {"command": payload.get("command")}}
        cwd = text_in(table_in(payload, "tool_input"), "working_directory") or text_in(payload, "cwd")
        cwd = cwd or (str(roots[0]) if isinstance(roots, list) and roots else "")
        session = text_in(payload, "conversation_id") or text_in(payload, "session_id")
        event = HookEvent(self.name, _EVENTS.get(name, EventKind.OTHER), session, cwd)
        event.takes_context = event.kind in (EventKind.START, EventKind.RESULT, EventKind.STOP)
        if event.kind is EventKind.STOP and payload.get("status") in ("aborted", "error"):
            event.takes_context = False  # a follow-up would start the turn again
        if event.kind is EventKind.PROMPT:
            event.words = text_in(payload, "prompt")
            event.text = typed_by_user(event.words)
        elif event.kind in (EventKind.TOOL, EventKind.RESULT):
            from ctx_tui.state.access import ALWAYS_TOOLS

            event.call = read_call(payload, _TOOLS, "MCP:")
            if event.call.kind is CallKind.OURS and event.call.tool not in ALWAYS_TOOLS:
                event.call.kind = CallKind.OTHER  # the payload does not name the server
        return event

    def write_reply(self, payload: Payload, event: HookEvent, reply: HookReply) -> Payload | None:
        """Cursor documents no way to give no opinion, and is reported to block on empty output."""
        if reply.deny:
            return {"permission": "deny", "agent_message": reply.deny, "user_message": "Refused by ctx-tui."}
        if event.kind is EventKind.TOOL:
            return {"permission": "allow"}
        if event.kind is EventKind.PROMPT:
            return {"continue": True}
        if not reply.context:
            return {}
        if event.kind is EventKind.STOP:
            return {"followup_message": f"{RELAYED}\n{reply.context}"}
        return {"additional_context": reply.context}

    def shell_outcome(self, payload: Payload) -> ShellOutcome:
        text = text_in(payload, "tool_output")
        try:
            result = dict(json.loads(text))
        except (ValueError, TypeError):
            return ShellOutcome(None, text)
        status, output = result.get("exitCode"), text_in(result, "stdout") or text_in(result, "output")
        return ShellOutcome(status if isinstance(status, int) else None, output)

    def hook_entries(self, event: str) -> list[Payload]:
        return [{"command": self.command(if_missing=_LET_PASS), "timeout": self.timeout(event)}]

    def hook_file_defaults(self) -> Payload:
        return {"version": 1}

    def server(self) -> Payload:
        return super().server() | {"type": "stdio"}
