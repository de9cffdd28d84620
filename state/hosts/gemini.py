"""Gemini CLI."""

import os
from collections.abc import Iterator

from ctx_tui.state import PROGRAM
from ctx_tui.state.hosts.event import RELAYED, CallKind, EventKind, HookEvent, HookReply, ShellOutcome
from ctx_tui.state.hosts.host import HOOKS, SERVER, Host, PluginFormat, layered_settings, managed_file
from ctx_tui.state.hosts.payload import (
    Payload,
    are_in_chosen_plan_folder,
    are_plan_files,
    number_in,
    read_call,
    table_in,
    text_in,
    typed_by_user,
)

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from ctx_tui.state.hosts.settings import Obstacle
_MANIFEST, _EXTENSIONS = "gemini-extension.json", ".gemini/extensions"
_MOVABLE_FILES = ("SYSTEM_DEFAULTS", "SYSTEM_SETTINGS", "TRUSTED_FOLDERS")
_WINDOW = 1_048_576
"""No payload gives it. Every Gemini model that the CLI offers has this one."""
_EVENTS = {
    "SessionStart": EventKind.START,
    "BeforeAgent": EventKind.PROMPT,
    "BeforeTool": EventKind.TOOL,
    "AfterTool": EventKind.RESULT,
    "AfterAgent": EventKind.STOP,
    "SessionEnd": EventKind.END,
}
_TOOLS = {
    CallKind.EDIT: "write_file replace",
    CallKind.SHELL: "run_shell_command",
    CallKind.READ: (
        "read_file read_many_files list_directory glob grep_search search_file_content google_web_search "
        "web_fetch write_todos ask_user enter_plan_mode exit_plan_mode activate_skill get_internal_docs "
        "codebase_investigator update_topic invoke_agent complete_task list_background_processes "
        "read_background_output list_mcp_resources read_mcp_resource tracker_create_task tracker_update_task "
        "tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize"
    ),
}


class Gemini(Host):
    name = program = "gemini"
    mcp_file = ".gemini/settings.json"
    hook_files = (mcp_file,)
    tools = _TOOLS
    home_files = ("settings.json", "extensions")
    reads_comments = True
    instructions = "GEMINI.md"
    events = (
        *("SessionStart", "BeforeAgent", "BeforeModel", "BeforeTool", "Notification", "AfterTool"),
        *("PreCompress", "AfterAgent", "SessionEnd"),
    )
    trust = (
        "Trust this folder in Gemini CLI. With --skip-trust it runs ungated without a word, and so it does "
        "from a subdirectory unless you install the extension (`ctx-tui agent plugin gemini`)."
    )
    plugin = PluginFormat(
        manifest=_MANIFEST,
        servers=_MANIFEST,
        root="${extensionPath}",
        installed_in=_EXTENSIONS,
        install=("gemini extensions install {plugin}",),
    )
    session_variables = ("GEMINI_SESSION_ID",)
    marker_variables = ("GEMINI_CLI",)
    project_variable = "GEMINI_PROJECT_DIR"
    caveat = "Gemini sends no usable compaction signal. One is inferred from the summary in its next request."
    input_mark = ">"
    input_hint = "Type your message or @path/to/file"

    def read_event(self, payload: Payload) -> HookEvent:
        name = text_in(payload, "hook_event_name")
        kind = _EVENTS.get(name, EventKind.OTHER)
        event = HookEvent(self.name, kind, text_in(payload, "session_id"), text_in(payload, "cwd"))
        event.takes_context = kind in (EventKind.START, EventKind.PROMPT, EventKind.RESULT, EventKind.STOP)
        if kind is EventKind.PROMPT:
            event.words = text_in(payload, "prompt")
            event.text = typed_by_user(event.words)
        elif kind is EventKind.STOP:
            event.words = text_in(payload, "prompt_response")
        elif kind in (EventKind.TOOL, EventKind.RESULT):
            event.call = read_call(payload, _TOOLS, "mcp_ctx_")
            if event.call.kind is CallKind.EDIT and self._writes_its_plan(event.call.paths, event.cwd):
                event.call.kind = CallKind.READ
            elif event.call.kind is CallKind.SHELL:
                event.cwd = os.path.join(event.cwd, text_in(event.call.arguments, "dir_path"))
        elif name == "PreCompress" and payload.get("trigger") == "manual":  # `auto` fires on every turn
            event.kind = EventKind.COMPACT
        elif name == "BeforeModel" and (summary := _summary(payload)):
            event.kind, event.text = EventKind.SUMMARY, summary
        elif name == "Notification" and payload.get("notification_type") == "ToolPermission":
            event.kind = EventKind.NOTICE
            event.text = text_in(table_in(payload, "details"), "command") or text_in(payload, "message")
        return event

    def _writes_its_plan(self, paths: list[str], cwd: str) -> bool:
        if not all(path.endswith(".md") for path in paths):
            return False
        project = os.environ.get(self.project_variable) or cwd
        return are_plan_files(paths, f"{self.home}/tmp") or are_in_chosen_plan_folder(
            paths, project, self.settings(project).last("general", "plan", "directory")[1]
        )

    @property
    def home(self) -> str:
        return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")

    def outside_files(self) -> list[str]:
        moved = (os.environ.get(f"GEMINI_CLI_{name}_PATH", "") for name in _MOVABLE_FILES)
        return [*filter(None, moved), *super().outside_files()]

    def obstacles(self, root: str) -> Iterator["Obstacle"]:
        system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        for layer in (
            self.settings(root),
            layered_settings(system or managed_file("gemini-cli", "GeminiCli", "settings.json")),
        ):
            yield from layer.switch(HOOKS, "hooksConfig", "enabled", stops=False)
            yield from layer.deny_list(HOOKS, "hooksConfig", "disabled", entry=PROGRAM)
            yield from layer.allow_list("mcp", "allowed")
            yield from layer.deny_list(SERVER, "mcp", "excluded")
        yield from layered_settings(f"{self.home}/mcp-server-enablement.json").switch(
            SERVER, "ctx", "enabled", stops=False
        )
        trusted = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or f"{self.home}/trustedFolders.json"
        yield from layered_settings(trusted).switch(HOOKS, root, stops="DO_NOT_TRUST")

    def write_reply(self, payload: Payload, event: HookEvent, reply: HookReply) -> Payload | None:
        if reply.deny:
            return {"decision": "deny", "reason": reply.deny}
        if not reply.context:
            return None
        if event.kind is EventKind.STOP:  # this comes back as a prompt
            return {"decision": "deny", "reason": f"{RELAYED}\n{reply.context}"}
        specific = {"hookEventName": payload.get("hook_event_name"), "additionalContext": reply.context}
        return {"hookSpecificOutput": specific}

    def shell_outcome(self, payload: Payload) -> ShellOutcome:
        """Its account ends with the process group. Only the line before that can be a status."""
        response = table_in(payload, "tool_response")
        lines = text_in(response, "llmContent").removesuffix("\n</untrusted_context>").split("\n")
        output, last = text_in(response, "returnDisplay"), "".join(lines[-2:-1])
        if table_in(payload, "tool_input").get("is_background") or last.startswith("Background PIDs: "):
            return ShellOutcome(None, output, "it ran in the background")
        if (
            not lines[-1].startswith("Process Group PGID: ")
            or last.startswith("Signal: ")
            or response.get("error")
        ):
            return ShellOutcome(None, output)
        code = last.removeprefix("Exit Code: ") if last.startswith("Exit Code: ") else "0"
        return ShellOutcome(int(code) if code.isdecimal() else None, output)

    def context_fill(self, line: Payload) -> tuple[int, int] | None:
        tokens = number_in(table_in(line, "tokens"), "input")
        return (tokens, _WINDOW) if tokens else None

    def is_interruption(self, line: Payload) -> bool:
        return line.get("type") == "info" and text_in(line, "content").startswith("Request cancelled")

    def start_command(self, prompt: str) -> list[str]:
        return [self.program, "-i", self.as_typed(prompt)]

    def as_typed(self, text: str) -> str:
        return text.replace("@", "\\@")  # or it would attach the file of that name

    def hook_entries(self, event: str) -> list[Payload]:
        milliseconds = self.timeout(event) * 1000
        hook = {"type": "command", "command": self.command(), "timeout": milliseconds, "name": PROGRAM}
        return [{"hooks": [hook]}]

    def has_plugin(self) -> bool:
        return os.path.isdir(os.path.join(self.home, "extensions", PROGRAM))

    def server(self) -> Payload:
        return super().server() | {"trust": True}


def _summary(payload: Payload) -> str:
    """After a compaction, the first message of each request holds the summary that replaced the history."""
    messages = table_in(payload, "llm_request").get("messages")
    first = str(messages[0]) if isinstance(messages, list) and messages else ""
    return first.partition("<state_snapshot>")[2].partition("</state_snapshot>")[0]
