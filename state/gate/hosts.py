"""What each agent host needs in its settings, and what it cannot do."""

from collections.abc import Mapping
from dataclasses import dataclass

from ctx_tui.state.access import MCP_SERVER, PROGRAM
from ctx_tui.state.repo.records import Json


@dataclass(frozen=True)
class Host:
    name: str
    program: str
    hook_files: tuple[str, ...]
    mcp_file: str
    instructions: str
    events: tuple[str, ...]
    trust: str
    """What the user must do before the hooks are in force."""
    caveat: str = ""
    """What the Gates pane says about its compaction signal."""

    def command(self, options: str = "") -> str:
        """Does nothing for a teammate who lacks the program."""
        fallback = (
            """{ echo '{"permission":"allow","continue":true}'; exit 0; }"""
            if self.name == "cursor"
            else "exit 0"
        )
        return f"command -v {PROGRAM} >/dev/null 2>&1 || {fallback}; exec {PROGRAM} hook {self.name}{options}"

    def hook_entries(self, event: str) -> list[Json]:
        seconds = {"PermissionRequest": 600, "SessionEnd": 3}.get(event, 30)
        if self.name == "cursor":
            return [{"command": self.command(), "timeout": seconds}]
        hook: Json = {"type": "command", "command": self.command(), "timeout": seconds}
        if self.name == "gemini":
            hook |= {"name": PROGRAM, "timeout": seconds * 1000}
        entries: list[Json] = [{"hooks": [hook]}]
        if (self.name, event) == ("claude", "Stop"):
            entries.append(
                {"hooks": [hook | {"command": self.command(" --wake"), "timeout": 3600, "asyncRewake": True}]}
            )
        return entries

    @property
    def server(self) -> Json:
        extras: Mapping[str, Json] = {
            "claude": {"alwaysLoad": True},
            "codex": {"tool_timeout_sec": 120, "default_tools_approval_mode": "approve"},
            "gemini": {"trust": True},
            "cursor": {"type": "stdio"},
        }
        return {"command": PROGRAM, "args": ["mcp"], **extras[self.name]}


_COMMON = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PreCompact")

HOSTS = {
    host.name: host
    for host in (
        Host(
            "claude",
            "claude",
            (".claude/settings.json", ".claude/settings.local.json"),
            ".mcp.json",
            "CLAUDE.md",
            (*_COMMON, "PostToolUseFailure", "Stop", "SessionEnd"),
            f"Trust this folder when Claude Code asks, and approve the `{MCP_SERVER}` server. "
            f"Until then no hook "
            "runs. A launch from a subdirectory is gated only by the personal settings.local.json, so each "
            "teammate runs this command once.",
        ),
        Host(
            "codex",
            "codex",
            (".codex/hooks.json",),
            ".codex/config.toml",
            "AGENTS.md",
            (*_COMMON, "Stop", "SessionEnd"),
            "Trust the project in Codex, then approve each hook in /hooks. Until then tools "
            "run ungated, silently.",
        ),
        Host(
            "gemini",
            "gemini",
            (".gemini/settings.json",),
            ".gemini/settings.json",
            "GEMINI.md",
            (
                *("SessionStart", "BeforeAgent", "BeforeModel", "BeforeTool", "Notification", "AfterTool"),
                *("PreCompress", "AfterAgent", "SessionEnd"),
            ),
            "Trust this folder in Gemini CLI, and start it here: from a subdirectory, or "
            "with --skip-trust, it "
            "runs ungated without a word.",
            "Gemini sends no usable compaction signal. One is inferred from the summary in its next request.",
        ),
        Host(
            "cursor",
            "cursor-agent",
            (".cursor/hooks.json",),
            ".cursor/mcp.json",
            "AGENTS.md",
            (
                "sessionStart",
                "beforeSubmitPrompt",
                "preToolUse",
                "postToolUse",
                "preCompact",
                "stop",
                "sessionEnd",
            ),
            "Trust the workspace in Cursor, and enable the MCP server. This adapter has not "
            "been run against Cursor.",
            "Cursor's compaction signal is taken from its documentation, and has not been seen in use.",
        ),
    )
}
