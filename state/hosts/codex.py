"""Codex CLI."""

import os
from collections.abc import Iterator

from ctx_tui.state import PROGRAM
from ctx_tui.state.hosts.claude_protocol import COMMON_EVENTS, ClaudeProtocol
from ctx_tui.state.hosts.event import PermissionDetails, ShellOutcome, ToolCall
from ctx_tui.state.hosts.host import HOOKS, SERVER, PluginFormat, layered_settings
from ctx_tui.state.hosts.payload import Payload, number_in, table_in, text_in

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from ctx_tui.state.hosts.settings import Obstacle
    from ctx_tui.state.hosts.transcript import CallFate
_NAMESPACES = ("collaboration", "multi_agent_v1", "clock")
_TRANSCRIPT_TAIL = 4_000_000


class Codex(ClaudeProtocol):
    name = program = "codex"
    hook_files = (".codex/hooks.json",)
    mcp_file = ".codex/config.toml"
    home_variable, home_files = "CODEX_HOME", ("hooks.json", "config.toml", "plugins")
    events = (*COMMON_EVENTS, "Stop", "SessionEnd")
    trust = (
        "Trust the project in Codex, then approve each hook in /hooks. Until then tools run ungated, "
        "silently."
    )
    plugin = PluginFormat(
        manifest=".codex-plugin/plugin.json",
        servers=".mcp.json",
        root="${PLUGIN_ROOT}",
        installed_in=".codex/plugins",
        install=("codex plugin marketplace add {marketplace}", "codex plugin add {name}@{name}"),
        marketplace=".agents/plugins/marketplace.json",
    )
    session_variables = ("CODEX_SESSION_ID", "CODEX_THREAD_ID")
    patience = 60.0  # it hides its own prompt while the hook waits
    confines_its_shell = True
    input_mark = "›"

    def read_call(self, payload: Payload) -> ToolCall:
        """A tool's namespace comes before its name, with nothing between."""
        tool = text_in(payload, "tool_name")
        space = next((space for space in _NAMESPACES if tool.startswith(space)), "")
        return super().read_call(payload | {"tool_name": tool.removeprefix(space).lstrip("_.")})

    def obstacles(self, root: str) -> Iterator["Obstacle"]:
        settings = self.settings(root)
        for feature in ("hooks", "codex_hooks"):
            yield from settings.switch(HOOKS, "features", feature, stops=False)
        yield from settings.switch(HOOKS, "projects", root, "trust_level", stops="untrusted")
        yield from settings.switch(SERVER, "mcp_servers", "ctx", "enabled", stops=False)

    def is_hooked_in(self, worktree: str) -> bool:
        """It takes the home checkout's hooks, but only if the worktree has the folder."""
        return os.path.isdir(os.path.join(worktree, ".codex"))

    def mcp_file_defaults(self) -> Payload:
        """It waits 1 s for a server. A `required` one would stop a teammate who lacks the program."""
        return {"mcp_optional_startup_grace_ms": 30_000}

    def shell_outcome(self, payload: Payload) -> ShellOutcome:
        """Only the transcript has the exit status, and the folder that the call named."""
        from urllib.parse import unquote

        item = _execution(text_in(payload, "transcript_path"), text_in(payload, "tool_use_id"))
        status, folder = item.get("exit_code"), unquote(text_in(item, "cwd").removeprefix("file://"))
        output = text_in(item, "aggregated_output") or text_in(payload, "tool_response")
        return ShellOutcome(status if isinstance(status, int) else None, output, folder=folder)

    def listing(self, folder: str, about: Payload) -> Payload:
        plugin = {"name": about["name"], "source": {"source": "local", "path": folder}}
        return {"name": about["name"], "plugins": [plugin]}

    def has_plugin(self) -> bool:
        plugins = layered_settings(*self.outside_files()).table("plugins")
        ours = (table_in(plugins, name) for name in plugins if name.startswith(f"{PROGRAM}@"))
        return any(plugin.get("enabled", True) for plugin in ours)

    def permission_details(self, payload: Payload) -> PermissionDetails:
        details = PermissionDetails()
        details.reason = text_in(table_in(payload, "tool_input"), "description")
        details.transcript, details.hides_dialog = text_in(payload, "transcript_path"), True
        return details

    def context_fill(self, line: Payload) -> tuple[int, int] | None:
        info = table_in(table_in(line, "payload"), "info")
        tokens = number_in(table_in(info, "last_token_usage"), "total_tokens")
        return (tokens, number_in(info, "model_context_window")) if tokens else None

    def is_interruption(self, line: Payload) -> bool:
        return table_in(line, "payload").get("type") == "turn_aborted"

    def call_fate(self, line: Payload, use_id: str) -> "CallFate | None":
        from ctx_tui.state.hosts.transcript import CallFate

        item = table_in(line, "payload")
        is_output = text_in(item, "type").endswith("call_output") and item.get("call_id") == use_id
        return CallFate.ENDED if is_output else None

    def is_daemon(self, words: list[str]) -> bool:
        return "app-server" in words[:2] and "--listen" in words

    def queue_command(self, session: str, text: str) -> list[str]:
        return [self.program, "queue", f"--thread={session}", f"--message={text}"]

    def server(self) -> Payload:
        patience = {"startup_timeout_sec": 60, "tool_timeout_sec": 120}  # a busy machine needs over its 10 s
        return super().server() | patience | {"default_tools_approval_mode": "approve"}


def _execution(transcript: str, call: str) -> Payload:
    """The transcript's record of a finished command. Empty if there is none."""
    from ctx_tui.state.hosts.transcript import latest_first

    for line in latest_first(transcript, call, _TRANSCRIPT_TAIL) if call else ():
        event = table_in(line, "payload")
        item = table_in(event, "item")
        if (event.get("type"), item.get("type"), item.get("id")) == (
            "item_completed",
            "CommandExecution",
            call,
        ):
            return item
    return {}
