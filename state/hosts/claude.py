"""Claude Code."""

from ctx_tui.state.access import MCP_SERVER, PROGRAM
from ctx_tui.state.hosts.claude_protocol import COMMON_EVENTS, ClaudeProtocol
from ctx_tui.state.hosts.event import CallKind, ShellOutcome, ToolCall
from ctx_tui.state.hosts.host import PluginFormat
from ctx_tui.state.hosts.payload import Payload, are_plan_files, table_in, text_in, users_settings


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
    plugin = PluginFormat(
        manifest=".claude-plugin/plugin.json",
        servers=".mcp.json",
        root="${CLAUDE_PLUGIN_ROOT}",
        installed_in=".claude/plugins",
        install=("claude plugin marketplace add {marketplace}", "claude plugin install {name}@{name}"),
        marketplace=".claude-plugin/marketplace.json",
    )
    our_tools = (*ClaudeProtocol.our_tools, f"mcp__plugin_{PROGRAM}_{MCP_SERVER}__")
    patience = 590.0

    def read_call(self, payload: Payload) -> ToolCall:
        call = super().read_call(payload)
        if call.kind is CallKind.EDIT and are_plan_files(call.paths, "~/.claude/plans"):
            call.kind = CallKind.READ
        return call

    def shell_outcome(self, payload: Payload) -> ShellOutcome:
        response = table_in(payload, "tool_response")
        unfinished = (
            "it was interrupted" if payload.get("is_interrupt") or response.get("interrupted") else ""
        )
        in_background = table_in(payload, "tool_input").get("run_in_background") or response.get(
            "backgroundTaskId"
        )
        if in_background or payload.get("tool_name") == "Monitor":
            unfinished = "it ran in the background"
        if text_in(payload, "hook_event_name").endswith("Failure"):
            first, _, output = text_in(payload, "error").partition("\n")
            code = first.removeprefix("Exit code ")
            return ShellOutcome(int(code) if code.isdecimal() else None, output, unfinished)
        output = "\n".join(filter(None, (text_in(response, "stdout"), text_in(response, "stderr"))))
        is_plain_success = "stdout" in response and not response.get("returnCodeInterpretation")
        return ShellOutcome(0 if is_plain_success else None, output, unfinished)

    def hook_entries(self, event: str) -> list[Payload]:
        entries = super().hook_entries(event)
        if event == "Stop":
            wake = {"type": "command", "command": self.command(" --wake"), "timeout": 3600}
            entries.append({"hooks": [wake | {"asyncRewake": True}]})
        return entries

    def listing(self, folder: str, about: Payload) -> Payload:
        named = {key: about[key] for key in ("name", "description")}
        return named | {"owner": about["author"], "plugins": [named | {"source": folder}]}

    def has_plugin(self) -> bool:
        plugins = table_in(
            users_settings("CLAUDE_CONFIG_DIR", "~/.claude", "settings.json"), "enabledPlugins"
        )
        return any(is_on for name, is_on in plugins.items() if name.startswith(f"{PROGRAM}@"))

    def server(self) -> Payload:
        return super().server() | {"alwaysLoad": True}
