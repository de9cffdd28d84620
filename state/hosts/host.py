"""What we must know of an agent host. A plain class: the hook loads every host before each tool call."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable

from ctx_tui.state import PROGRAM
from ctx_tui.state.hosts.event import CallKind, HookEvent, HookReply, PermissionDetails, ShellOutcome
from ctx_tui.state.hosts.payload import Payload

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from ctx_tui.state.hosts.settings import Obstacle, Settings
    from ctx_tui.state.hosts.transcript import CallFate
HOOKS, SERVER = "hooks", "MCP server"
"""What a setting can keep a host from loading."""

_TIMEOUT_SECONDS = {"PermissionRequest": 600, "SessionEnd": 3}


class PluginFormat:
    """How a host wants a plugin laid out, and installed."""

    def __init__(
        self,
        *,
        manifest: str,
        servers: str,
        root: str,
        installed_in: str,
        install: tuple[str, ...],
        marketplace: str = "",
    ) -> None:
        self.manifest, self.servers = manifest, servers
        """Files of the plugin. They may be the same one."""
        self.root = root
        """How a hook's command names the plugin's folder."""
        self.installed_in = installed_in
        """Under the user's home."""
        self.install = install
        """Commands, with `{marketplace}` and `{plugin}` for those folders and `{name}` for their name."""
        self.marketplace = marketplace
        """The file that lists the plugin, if the host wants one."""


class Host(ABC):
    name: str
    program: str
    hook_files: tuple[str, ...]
    mcp_file: str
    instructions = "AGENTS.md"
    events: tuple[str, ...]
    """The host's names for the events that we hook."""
    trust: str
    """What the user must do before the hooks are in force."""
    personal_files: tuple[str, ...] = ()
    """Those of its settings files that are never committed."""
    other_settings: tuple[str, ...] = ()
    """Files in a checkout that we never write, and that can switch our hooks off."""
    tools: dict[CallKind, str]
    """The names of its tools, by kind. One that is `OTHER`, or not listed, needs certification."""
    home_variable = ""
    """Moves its folder in the user's home."""
    home_files: tuple[str, ...] = ()
    """The settings in that folder."""
    lends_its_hooks = False
    """Other hosts run them too."""
    is_gated_by_lent_hooks = False
    """If not, they only give it the answer that it needs."""
    confines_its_shell = False
    """By default its shell can write only in the checkout where it started."""
    reads_comments = False
    """Whether its JSON settings may hold comments."""
    session_variables: tuple[str, ...] = ()
    """Set to the session's id in the agent's own shell, and in no terminal of the human's."""
    marker_variables: tuple[str, ...] = ()
    """Set in the agent's own shell, to something else."""
    project_variable = ""
    """Gives a hook the folder that the session started in."""
    plugin: PluginFormat | None = None
    caveat = ""
    """What the human should know about its compaction signal."""
    input_mark = ""
    """Opens its input line. Without one, nothing is ever typed into it."""
    input_hint = ""
    """What an empty input line shows, unless that is drawn dim."""
    can_be_woken = False
    """A hook can bring news to it while it is idle."""

    @abstractmethod
    def read_event(self, payload: Payload) -> HookEvent: ...

    @abstractmethod
    def write_reply(self, payload: Payload, event: HookEvent, reply: HookReply) -> Payload | None:
        """None prints nothing."""

    def shell_outcome(self, payload: Payload) -> ShellOutcome:
        """From the event that follows a shell call."""
        return ShellOutcome(None, "")

    def permission_details(self, payload: Payload) -> PermissionDetails:
        return PermissionDetails()

    def context_fill(self, line: Payload) -> tuple[int, int] | None:
        """From a transcript's line: the tokens in the context, and how many it holds, or 0 if not told."""
        return None

    def is_interruption(self, line: Payload) -> bool:
        return False

    def call_fate(self, line: Payload, use_id: str) -> "CallFate | None":
        return None

    def is_program(self, words: list[str]) -> bool:
        """Whether a process with this name and these first arguments is the host."""
        named = [word for word in words if not word.startswith("-")][:3]
        return any(self.program in word.rpartition("/")[2] or f"/{self.program}-c" in word for word in named)

    def is_daemon(self, words: list[str]) -> bool:
        return False

    def start_command(self, prompt: str) -> list[str]:
        return [self.program, prompt]

    def queue_command(self, session: str, text: str) -> list[str]:
        """How its daemon gives a running session a prompt. Empty if it has none."""
        return []

    def as_typed(self, text: str) -> str:
        """Text that the input line would not take as it is, spelled so that it does."""
        return text

    @property
    def settings_files(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.hook_files, self.mcp_file)))

    @property
    def home(self) -> str:
        return os.path.expanduser(os.environ.get(self.home_variable) or f"~/.{self.name}")

    def outside_files(self) -> list[str]:
        """Its settings that lie in no checkout, wherever the environment has moved them."""
        home = self.home
        return [os.path.join(home, name) for name in self.home_files]

    def settings(self, root: str) -> "Settings":
        return layered_settings(
            *self.outside_files(), *(os.path.join(root, name) for name in self.settings_files)
        )

    def obstacles(self, root: str) -> Iterable["Obstacle"]:
        return ()

    def is_hooked_in(self, worktree: str) -> bool:
        """Whether a session that starts in this linked worktree finds the project's hooks."""
        return self.has_hooks_in(worktree)

    def has_hooks_in(self, checkout: str) -> bool:
        tables = layered_settings(os.path.join(checkout, self.hook_files[0])).every("hooks")
        return any(f"{PROGRAM} hook {self.name}" in str(table) for _, table in tables)

    def is_sender(self, payload: Payload) -> bool:
        """Whether this payload, which came to another host's hook, is from this host."""
        return False

    def command(self, options: str = "", if_missing: str = "exit 0") -> str:
        """Does nothing for a teammate who lacks the program."""
        return (
            f"command -v {PROGRAM} >/dev/null 2>&1 || {if_missing}; exec {PROGRAM} hook {self.name}{options}"
        )

    def timeout(self, event: str) -> int:
        return _TIMEOUT_SECONDS.get(event, 30)

    def hook_entries(self, event: str) -> list[Payload]:
        return [{"hooks": [{"type": "command", "command": self.command(), "timeout": self.timeout(event)}]}]

    def mcp_file_defaults(self) -> Payload:
        """What we set beside our server in a TOML file, unless the user has."""
        return {}

    def hook_file_defaults(self) -> Payload:
        """What a file of hooks must hold besides them."""
        return {}

    def listing(self, folder: str, about: Payload) -> Payload:
        """A marketplace that holds only the plugin in `folder`, whose manifest is `about`."""
        return {}

    def has_plugin(self) -> bool:
        """Whether the user's own settings have our plugin installed and switched on."""
        return False

    def server(self) -> Payload:
        """Our entry among its MCP servers."""
        return {"command": PROGRAM, "args": ["mcp"]}


def managed_file(on_linux: str, on_macos: str, name: str) -> str:
    """Where an administrator's settings are."""
    folder = (
        f"/Library/Application Support/{on_macos}" if os.uname().sysname == "Darwin" else f"/etc/{on_linux}"
    )
    return f"{folder}/{name}"


def layered_settings(*paths: str) -> "Settings":
    """Of two files, the later wins."""
    from ctx_tui.state.hosts.settings import Settings

    return Settings(paths)
