"""Gemini CLI."""

import os

from ctx_tui.state.access import PROGRAM
from ctx_tui.state.hosts.event import RELAYED, CallKind, EventKind, HookEvent, HookReply, ShellOutcome
from ctx_tui.state.hosts.host import Host, PluginFormat
from ctx_tui.state.hosts.payload import (
    Payload,
    are_plan_files,
    number_in,
    read_call,
    table_in,
    text_in,
    typed_by_user,
)

_MANIFEST, _EXTENSIONS = "gemini-extension.json", ".gemini/extensions"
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
        "codebase_investigator update_topic invoke_agent"
    ),
}


class Gemini(Host):
    name = program = "gemini"
    mcp_file = ".gemini/settings.json"
    hook_files = (mcp_file,)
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
            if event.call.kind is CallKind.EDIT and are_plan_files(event.call.paths, "~/.gemini/tmp"):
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
        home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
        return os.path.isdir(os.path.join(home, _EXTENSIONS, PROGRAM))

    def server(self) -> Payload:
        return super().server() | {"trust": True}


def _summary(payload: Payload) -> str:
    """After a compaction, the first message of each request holds the summary that replaced the history."""
    messages = table_in(payload, "llm_request").get("messages")
    first = str(messages[0]) if isinstance(messages, list) and messages else ""
    return first.partition("<state_snapshot>")[2].partition("</state_snapshot>")[0]
