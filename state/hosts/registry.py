"""The hosts. Protected paths, session variables, commands' choices and the hook's tests follow this list."""

from ctx_tui.state.hosts import claude, codex, copilot, cursor, gemini
from ctx_tui.state.hosts.host import Host

_LISTED = (
    claude.Claude(),
    codex.Codex(),
    gemini.Gemini(),
    cursor.Cursor(),
    copilot.Copilot(),
)

HOSTS: dict[str, Host] = {host.name: host for host in _LISTED}

NAME_VARIABLE = "CTX_AGENT_NAME"
"""In a host's environment, it names the agent."""
