"""Claude Code."""

import os
from collections.abc import Iterator

from ctx_tui.state import MCP_SERVER, PROGRAM
from ctx_tui.state.hosts.claude_protocol import COMMON_EVENTS, ClaudeProtocol
from ctx_tui.state.hosts.event import (
    CallKind,
    HookEvent,
    HookReply,
    PermissionDetails,
    ShellOutcome,
    ToolCall,
)
from ctx_tui.state.hosts.host import HOOKS, SERVER, PluginFormat, layered_settings, managed_file
from ctx_tui.state.hosts.payload import (
    Payload,
    are_in_chosen_plan_folder,
    are_plan_files,
    number_in,
    table_in,
    tables_in,
    text_in,
)

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from ctx_tui.state.hosts.settings import Obstacle
    from ctx_tui.state.hosts.transcript import CallFate
_TOKEN_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_SCOPES = {
    "session": "for this session",
    "localSettings": "in this project, for you",
    "projectSettings": "in this project, for everyone",
    "userSettings": "in all your projects",
}


class Claude(ClaudeProtocol):
    name = program = "claude"
    personal_files = (".claude/settings.local.json",)
    hook_files = (".claude/settings.json", *personal_files)
    mcp_file = ".mcp.json"
    home_variable, home_files = "CLAUDE_CONFIG_DIR", ("settings.json", "plugins")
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
    lends_its_hooks = True
    patience = 590.0
    input_mark = "❯"
    can_be_woken = True

    def read_call(self, payload: Payload) -> ToolCall:
        call = super().read_call(payload)
        if call.kind is CallKind.EDIT and self._writes_its_plan(payload, call.paths):
            call.kind = CallKind.READ
        return call

    def _writes_its_plan(self, payload: Payload, paths: list[str]) -> bool:
        if are_plan_files(paths, f"{self.home}/plans"):
            return True
        project = os.environ.get(self.project_variable) or text_in(payload, "cwd")
        return payload.get("permission_mode") == "plan" and are_in_chosen_plan_folder(
            paths, project, self.settings(project).last("plansDirectory")[1]
        )

    def obstacles(self, root: str) -> Iterator["Obstacle"]:
        settings = self.settings(root)
        managed = layered_settings(managed_file("claude-code", "ClaudeCode", "managed-settings.json"))
        for layer in (settings, managed):
            yield from layer.switch(HOOKS, "disableAllHooks", stops=True)
            yield from layer.deny_list(SERVER, "disabledMcpjsonServers")
            yield from layer.deny_list(SERVER, "permissions", "deny", entry=f"mcp__{MCP_SERVER}")
            yield from layer.deny_list(SERVER, "deniedMcpServers", entry={"serverName": MCP_SERVER})
            ours = ({"serverName": MCP_SERVER}, {"serverCommand": ["ctx-tui", "mcp"]})
            yield from layer.allow_list("allowedMcpServers", entries=ours)
        yield from managed.switch(HOOKS, "allowManagedHooksOnly", stops=True)
        answers = layered_settings(
            os.path.join(os.environ.get(self.home_variable) or os.path.expanduser("~"), ".claude.json")
        )
        for name in ("disabledMcpjsonServers", "disabledMcpServers"):
            yield from answers.deny_list(SERVER, "projects", root, name)

    def is_hooked_in(self, worktree: str) -> bool:
        return True  # by the personal settings of the home checkout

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

    def permission_details(self, payload: Payload) -> PermissionDetails:
        details, arguments = PermissionDetails(), table_in(payload, "tool_input")
        details.reason = text_in(payload, "decision_reason") or text_in(arguments, "description")
        details.rule = "; ".join(map(_offer, tables_in(payload, "permission_suggestions")))
        details.plan = text_in(arguments, "plan") if payload.get("tool_name") == "ExitPlanMode" else ""
        details.transcript = text_in(payload, "transcript_path")
        if subagent := text_in(payload, "agent_id"):
            details.transcript = (
                f"{details.transcript.removesuffix('.jsonl')}/subagents/agent-{subagent}.jsonl"
            )
            details.hides_dialog = True
        return details

    def decision(self, event: HookEvent, reply: HookReply) -> Payload:
        decision = super().decision(event, reply)
        if reply.allow and event.call and event.call.tool == "ExitPlanMode":
            decision["updatedInput"] = event.call.arguments  # a bare allow leaves its dialog up
        if reply.always:
            decision["updatedPermissions"] = tables_in(event.payload, "permission_suggestions")
        return decision

    def context_fill(self, line: Payload) -> tuple[int, int] | None:
        if line.get("subtype") == "compact_boundary":
            return 0, 0
        usage = table_in(table_in(line, "message"), "usage")
        tokens = sum(number_in(usage, name) for name in _TOKEN_COUNTS)
        return (tokens, 0) if tokens and not line.get("isSidechain") else None

    def is_interruption(self, line: Payload) -> bool:
        parts = tables_in(table_in(line, "message"), "content") if line.get("type") == "user" else []
        return any(text_in(part, "text").startswith("[Request interrupted by user") for part in parts)

    def call_fate(self, line: Payload, use_id: str) -> "CallFate | None":
        from ctx_tui.state.hosts.transcript import CallFate

        attachment = table_in(line, "attachment")
        if attachment.get("type") == "hook_permission_decision" and attachment.get("toolUseID") == use_id:
            return CallFate.TOOK_OUR_ANSWER
        if line.get("type") == "call-started" and line.get("toolUseId") == use_id:
            return CallFate.STARTED
        if any(part.get("tool_use_id") == use_id for part in tables_in(table_in(line, "message"), "content")):
            is_ours = table_in(line, "permissionDecision").get("source") == "hook"
            return CallFate.TOOK_OUR_ANSWER if is_ours else CallFate.ENDED
        return None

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
        plugins = layered_settings(*self.outside_files()).table("enabledPlugins")
        return any(is_on for name, is_on in plugins.items() if name.startswith(f"{PROGRAM}@"))

    def server(self) -> Payload:
        return super().server() | {"alwaysLoad": True}


def _offer(suggestion: Payload) -> str:
    """One of the changes that "always allow" would make. One that we do not know is shown as it came."""
    rules = [
        text_in(rule, "toolName") + (f"({rule['ruleContent']})" if rule.get("ruleContent") else "")
        for rule in tables_in(suggestion, "rules")
    ]
    folders, destination = suggestion.get("directories"), text_in(suggestion, "destination")
    if suggestion.get("type") == "addRules":
        what = ", ".join(rules)
    elif suggestion.get("type") == "addDirectories" and isinstance(folders, list):
        what = f"access to {', '.join(map(str, folders))}"
    else:
        what = "all edits" if suggestion.get("mode") == "acceptEdits" else str(suggestion)
    return f"{what} {_SCOPES.get(destination, destination)}".strip()
