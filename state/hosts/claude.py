"""Claude Code."""

from ctx_tui.state.access import MCP_SERVER
from ctx_tui.state.hosts.claude_protocol import COMMON_EVENTS, ClaudeProtocol
from ctx_tui.state.hosts.event import CallKind, ToolCall
from ctx_tui.state.hosts.payload import Payload, are_plan_files


class Claude(ClaudeProtocol):
    name = program = "claude"
    personal_files = (".claude/settings.local.json",)
    hook_files = (".claude/settings.json", *personal_files)
    mcp_file = ".mcp.json"
    instructions = "CLAUDE.md"
    events = (*COMMON_EVENTS, "PostToolUseFailure", "Stop", "SessionEnd")
    trust = (
        f"Trust this folder when Claude Code asks, and approve the `{MCP_SERVER}` server. Until then no hook "
        "runs. A launch from a subdirectory is gated only by the personal settings.local.json, so each "
        "teammate runs this command once."
    )
    session_variables = ("CLAUDE_CODE_SESSION_ID",)  # not CLAUDECODE, which editors' terminals set too
    project_variable = "CLAUDE_PROJECT_DIR"
    patience = 590.0

    def read_call(self, payload: Payload) -> ToolCall:
        call = super().read_call(payload)
        if call.kind is CallKind.EDIT and are_plan_files(call.paths, "~/.claude/plans"):
            call.kind = CallKind.READ
        return call

    def hook_entries(self, event: str) -> list[Payload]:
        entries = super().hook_entries(event)
        if event == "Stop":
            wake = {"type": "command", "command": self.command(" --wake"), "timeout": 3600}
            entries.append({"hooks": [wake | {"asyncRewake": True}]})
        return entries

    def server(self) -> Payload:
        return super().server() | {"alwaysLoad": True}
