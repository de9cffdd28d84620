"""A hook call and its answer, the same for every host. Plain classes: `dataclasses` is slow to import."""

import json

from ctx_tui.state.repo.checksum import checksum

SUBAGENT = "sub"
RELAYED = "Relayed by ctx-tui:"
"""Opens text of ours that a host feeds back as a prompt, so that it is never taken for the user's."""


class ToolCall:
    """A tool call."""

    def __init__(self, tool: str, kind: str, arguments: dict[str, object]) -> None:
        self.tool, self.arguments = tool, arguments
        self.kind = kind
        """`read`, `edit`, `shell`, `ours` (one of our MCP tools), `question` or `other`."""
        self.command = ""
        self.paths: list[str] = []
        self.failed = False
        self.subagent = ""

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


class HookEvent:
    def __init__(self, host: str, kind: str, session: str, cwd: str) -> None:
        self.host, self.session, self.cwd = host, session, cwd
        self.kind = kind
        """`start`, `prompt`, `tool`, `result`, `permission`, `notice`, `compact`, `summary`, `stop`, `wake`,
        `end`, or `other` for what we ignore."""
        self.call: ToolCall | None = None
        self.text = ""
        """What the user typed, a notice, or a compaction summary."""
        self.from_subagent = False
        self.takes_context = False
        """Whether the answer to this event can carry text to the model."""
        self.patience = 0.0
        """How many seconds a permission request may wait for the app."""


class HookReply:
    def __init__(self, *, deny: str = "", context: str = "", allow: bool = False) -> None:
        self.deny, self.context, self.allow = deny, context, allow
        self.answers: dict[str, str] = {}


def ours_words(tool: str, arguments: dict[str, object]) -> list[str]:
    """How the hook and the MCP server both name one call."""
    given = {name: value for name, value in arguments.items() if value and isinstance(value, str)}
    return [tool, checksum(json.dumps(given, sort_keys=True))]
