"""GitHub Copilot CLI. Under Claude Code's event names it sends payloads much like Claude Code's."""

import os
from collections.abc import Iterator

from ctx_tui.state import MCP_SERVER
from ctx_tui.state.hosts.claude_protocol import ClaudeProtocol
from ctx_tui.state.hosts.event import CallKind, EventKind, HookEvent, HookReply, ShellOutcome, ToolCall
from ctx_tui.state.hosts.host import HOOKS, SERVER, layered_settings
from ctx_tui.state.hosts.payload import Payload, are_plan_files, table_in, text_in

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from ctx_tui.state.hosts.settings import Obstacle
_TOOLS = {
    CallKind.EDIT: "Write Edit create edit apply_patch",
    CallKind.SHELL: "Bash bash",
    CallKind.READ: (
        "Read view Grep grep rg Glob glob WebFetch WebSearch Agent task AskUserQuestion ask_user TodoWrite "
        "Skill skill sql session_store_sql list_bash read_bash stop_bash list_agents read_agent write_agent "
        "tool_search_tool fetch_copilot_cli_documentation report_intent exit_plan_mode task_complete"
    ),
    CallKind.OTHER: "write_bash",
}
_FLUSH_SECONDS = 3


class Copilot(ClaudeProtocol):
    name = program = "copilot"
    hook_files = (".github/hooks/ctx-tui.json",)
    mcp_file = ".github/mcp.json"
    other_settings = (".github/copilot/settings.json", ".github/copilot/settings.local.json")
    tools = _TOOLS
    our_tools = (f"{MCP_SERVER}-",)
    home_variable, home_files = "COPILOT_HOME", ("settings.json", "config.json", "mcp-config.json", "hooks")
    # No PermissionRequest: it comes before its own rules, so also for calls that need no asking.
    events = (
        *("SessionStart", "UserPromptSubmit", "PreToolUse", "Notification", "PostToolUse"),
        *("PostToolUseFailure", "PreCompact", "Stop", "SessionEnd"),
    )
    trust = "Trust this folder when Copilot CLI asks. Until then no hook runs."
    session_variables = ("COPILOT_AGENT_SESSION_ID",)
    project_variable = "COPILOT_PROJECT_DIR"
    is_gated_by_lent_hooks = True
    patience = 0.0

    def is_sender(self, payload: Payload) -> bool:
        """Claude Code names its transcript in every payload."""
        transcript = text_in(payload, "transcript_path")
        return "timestamp" in payload and (not transcript or transcript.endswith("/events.jsonl"))

    def read_event(self, payload: Payload) -> HookEvent:
        event = super().read_event(payload)
        event.session = text_in(payload, "parent_agent_id") or event.session or text_in(payload, "sessionId")
        if payload.get("notification_type") == "permission_prompt":
            event.kind, event.text = EventKind.NOTICE, text_in(payload, "message")
        elif event.from_subagent and event.kind not in (EventKind.TOOL, EventKind.RESULT):
            event.kind = EventKind.OTHER  # its turns and its context are its own
        elif event.kind is EventKind.STOP:
            _let_catch_up(text_in(payload, "transcript_path"), text_in(payload, "timestamp"))
            event.words = _last_message(text_in(payload, "transcript_path"))
        return event

    def read_call(self, payload: Payload) -> ToolCall:
        given = payload.get("tool_input")
        patch = given if isinstance(given, str) else text_in(table_in(payload, "tool_input"), "input")
        call = super().read_call(
            payload | {"tool_input": {"command": patch}} if "*** Begin Patch" in patch else payload
        )
        if call.kind is CallKind.EDIT and (
            call.command == "view" or are_plan_files(call.paths, f"{self.home}/session-state")
        ):
            call.kind = CallKind.READ
        return call

    def write_reply(self, payload: Payload, event: HookEvent, reply: HookReply) -> Payload | None:
        if reply.context and not reply.deny and event.kind is not EventKind.STOP:
            return {"additionalContext": reply.context}
        return super().write_reply(payload, event, reply)

    def shell_outcome(self, payload: Payload) -> ShellOutcome:
        text = text_in(table_in(payload, "tool_result"), "text_result_for_llm")
        output, _, last = text.rpartition("\n")
        code = last.rpartition(" completed with exit code ")[2].removesuffix(">")
        if last.startswith("<shellId: ") and code.isdecimal():
            return ShellOutcome(int(code), output)
        return ShellOutcome(None, text)

    def obstacles(self, root: str) -> Iterator["Obstacle"]:
        settings = layered_settings(
            *self.outside_files(), *(os.path.join(root, name) for name in self.other_settings)
        )
        for layer in (settings, layered_settings(os.path.join(root, self.hook_files[0]))):
            yield from layer.switch(HOOKS, "disableAllHooks", stops=True)
        yield from settings.deny_list(SERVER, "disabledMcpServers")

    def start_command(self, prompt: str) -> list[str]:
        return [self.program, "-i", prompt]

    def hook_entries(self, event: str) -> list[Payload]:
        return [{"type": "command", "bash": self.command(), "timeoutSec": self.timeout(event)}]

    def hook_file_defaults(self) -> Payload:
        return {"version": 1}


def _let_catch_up(transcript: str, stopped_at: str) -> None:
    """It is written in the background, so its end may still be that of an earlier turn."""
    import time

    from ctx_tui.state.hosts.transcript import latest_first

    deadline = time.monotonic() + _FLUSH_SECONDS
    while os.path.isfile(transcript) and time.monotonic() < deadline:
        if text_in(next(latest_first(transcript), {}), "timestamp") >= stopped_at:  # both are ISO, in UTC
            return
        time.sleep(0.05)


def _last_message(transcript: str) -> str:
    """Empty if the transcript does not have this turn's yet."""
    from ctx_tui.state.hosts.transcript import latest_first

    spoken = (
        line for line in latest_first(transcript) if line.get("type") in ("assistant.message", "user.message")
    )
    last = next(spoken, {})
    is_final = last.get("type") == "assistant.message" and not table_in(last, "data").get("toolRequests")
    return text_in(table_in(last, "data"), "content") if is_final else ""
