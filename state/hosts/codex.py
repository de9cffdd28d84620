"""Codex CLI."""

from ctx_tui.state.hosts.claude_protocol import COMMON_EVENTS, ClaudeProtocol
from ctx_tui.state.hosts.payload import Payload


class Codex(ClaudeProtocol):
    name = program = "codex"
    hook_files = (".codex/hooks.json",)
    mcp_file = ".codex/config.toml"
    events = (*COMMON_EVENTS, "Stop", "SessionEnd")
    trust = (
        "Trust the project in Codex, then approve each hook in /hooks. Until then tools run ungated, "
        "silently."
    )
    session_variables = ("CODEX_SESSION_ID", "CODEX_THREAD_ID")
    patience = 60.0  # it hides its own prompt while the hook waits

    def server(self) -> Payload:
        return super().server() | {"tool_timeout_sec": 120, "default_tools_approval_mode": "approve"}
