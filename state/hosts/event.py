"""A hook call and its answer, the same for every host. Plain classes: `dataclasses` is slow to import."""

import json
from enum import StrEnum

from ctx_tui.state.repo.checksum import checksum

SUBAGENT = "sub"
RELAYED = "Relayed by ctx-tui:"
"""Opens text of ours that a host feeds back as a prompt, so that it is never taken for the user's."""


class EventKind(StrEnum):
    START = "start"
    PROMPT = "prompt"
    TOOL = "tool"
    RESULT = "result"
    PERMISSION = "permission"
    NOTICE = "notice"
    """The host shows a prompt that only its own terminal can answer."""
    COMPACT = "compact"
    SUMMARY = "summary"
    """A request to the model that opens with a compaction's summary."""
    STOP = "stop"
    WAKE = "wake"
    END = "end"
    OTHER = "other"


class CallKind(StrEnum):
    READ = "read"
    EDIT = "edit"
    SHELL = "shell"
    OURS = "ours"
    """One of our MCP tools."""
    QUESTION = "question"
    OTHER = "other"


class ToolCall:
    def __init__(self, tool: str, kind: CallKind, arguments: dict[str, object]) -> None:
        self.tool, self.kind, self.arguments = tool, kind, arguments
        self.command = ""
        self.paths: list[str] = []
        self.failed = False
        self.subagent = ""
        self.use_id = ""
        """The host's own id for it, where the event has one."""

    @property
    def checksum(self) -> str:
        """The same before and after the call, although hosts add a description or the answers."""
        stable = {
            name: value for name, value in self.arguments.items() if name not in ("answers", "annotations")
        }
        subject = self.command or self.paths or stable
        return (SUBAGENT if self.subagent else "") + checksum(
            json.dumps([self.tool, subject, self.subagent], sort_keys=True)
        )

    @property
    def summary(self) -> str:
        subject = self.command or ", ".join(path.rpartition("/")[2] for path in self.paths)
        return " ".join(f"{self.tool} {subject[:400]}".split())[:160]


class ShellOutcome:
    """How a shell call ended, as far as its host tells."""

    def __init__(self, status: int | None, output: str, unfinished: str = "", folder: str = "") -> None:
        self.status, self.output = status, output
        self.unfinished = unfinished
        """Why it had not ended by itself."""
        self.folder = folder
        """Where it started, if the host says so only afterwards."""


class PermissionDetails:
    """What a host tells of a request for permission, besides the call."""

    def __init__(self) -> None:
        self.reason = self.rule = self.plan = self.transcript = ""
        self.hides_dialog = False


class HookEvent:
    def __init__(self, host: str, kind: EventKind, session: str, cwd: str) -> None:
        self.host, self.kind, self.session, self.cwd = host, kind, session, cwd
        self.payload: dict[str, object] = {}
        self.digest = ""
        """Of the payload as it came. Two hooks that get the same event have the same."""
        self.fault = ""
        """Why the payload could not be read."""
        self.call: ToolCall | None = None
        self.text = ""
        """What the user typed, a notice, or a compaction summary."""
        self.words = ""
        """A whole prompt, or a turn's last message."""
        self.from_subagent = False
        self.subagent = ""
        """What that subagent is called."""
        self.window = 0
        """How many tokens the context holds."""
        self.takes_context = False
        """Whether the answer to this event can carry text to the model."""
        self.patience = 0.0
        """How many seconds a permission request may wait for the app."""


class HookReply:
    def __init__(self, *, deny: str = "", context: str = "", allow: bool = False) -> None:
        self.deny, self.context, self.allow = deny, context, allow
        self.answers: dict[str, str] = {}
        self.always = False
        """Add the rule that the host offered."""


def ours_words(tool: str, arguments: dict[str, object]) -> list[str]:
    """How the hook and the MCP server both name one call."""
    given = {name: value for name, value in arguments.items() if value and isinstance(value, str)}
    return [tool, checksum(json.dumps(given, sort_keys=True))]
