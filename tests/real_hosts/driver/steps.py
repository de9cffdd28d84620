"""What the scripted model can reply. Each wire protocol spells these in its host's own way."""

from dataclasses import dataclass, field


@dataclass
class Say:
    """Ends the turn."""

    text: str


@dataclass
class Write:
    """Creates a file. Claude Code needs the path to be absolute."""

    path: object
    text: str


@dataclass
class Shell:
    command: str
    escalate: bool = False  # Codex prompts only for a command that asks to leave its sandbox


@dataclass
class Mcp:
    """Calls a tool of our MCP server."""

    tool: str
    arguments: dict = field(default_factory=dict)


@dataclass
class Tool:
    """Calls any tool by the host's own name for it."""

    name: str
    arguments: dict = field(default_factory=dict)
