"""Work out which agent run, if any, is behind a command or an MCP call."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ctx_tui.state.gate import run_files
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo import locate

ANY = "\0"
"""Matches any announced word."""

_EXPECTED_FOR_SECONDS = 900


@dataclass(frozen=True)
class AgentShell:
    variable: str
    """The one that gives it away."""
    host: str
    session: str = ""
    """Empty if the host does not tell."""


def agent_shell(environment: Mapping[str, str]) -> AgentShell | None:
    for host in HOSTS.values():
        for name in filter(environment.get, host.session_variables):
            return AgentShell(name, host.name, environment[name])
    for host in HOSTS.values():
        for name in filter(environment.get, host.marker_variables):
            return AgentShell(name, host.name)
    return None


def claim_call(primary: Path, words: Sequence[str], seconds: float = _EXPECTED_FOR_SECONDS) -> str:
    """The run whose hook announced this call within `seconds`. The announcement is used up."""
    for path in sorted((primary / locate.LOCAL / run_files.CALLS).glob("*.json"), reverse=True):
        with suppress(OSError, ValueError):
            call, age = run_files.read_json(str(path)) or {}, abs(time.time() - os.stat(path).st_mtime)
            if age > _EXPECTED_FOR_SECONDS:
                path.unlink()
            elif age <= seconds and _is_same_call(call.get("words"), words):
                path.unlink()  # fails if another process was quicker
                return str(call.get("key"))
    return ""


def _is_same_call(announced: object, words: Sequence[str]) -> bool:
    """The hook saw variables before the shell expanded them, so those match anything."""
    if not isinstance(announced, list) or len(announced) != len(words):
        return False
    return all(
        word in (seen, ANY) or not set(str(seen)).isdisjoint("$`~")
        for seen, word in zip(announced, words, strict=True)
    )
