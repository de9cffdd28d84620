"""Tell an agent of stale docs before the human sees them: those that it reads, and those that it broke."""

import os

from ctx_tui.state.docs.known import known_stale
from ctx_tui.state.hooks.run_log import ANYTHING, TOLD, WROTE, RunLog
from ctx_tui.state.hosts.event import CallKind, EventKind, HookEvent, ToolCall
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.shell.wrappers import every_command
from ctx_tui.state.shell.writes import written_paths

_PRINT_A_FILE = ("cat", "sed", "head", "tail", "nl", "less", "more", "bat", "awk")
_LINES_NAMED = 8


def note_for(event: HookEvent, root: str, primary: str, key: str) -> str:
    """For any event but the one before a tool call. A failure loses the note, and never stops the agent."""
    try:
        return _note(event, RunLog(primary, key), root)
    except Exception:
        return ""


def _note(event: HookEvent, log: RunLog, root: str) -> str:
    if event.kind is EventKind.RESULT and event.call:
        log.add(WROTE, _written(event.call, event.cwd))
        return _of_known(_read(event.call, event.cwd), log, root) if event.takes_context else ""
    if event.from_subagent:
        return ""
    if event.kind in (EventKind.START, EventKind.COMPACT):
        log.clear(TOLD)
        return _of_known(_instructions(event, root), log, root) if event.takes_context else ""
    # A prompt may also arrive in the middle of a turn, or after one that was interrupted.
    if event.kind is EventKind.PROMPT and log.read(WROTE) <= {ANYTHING}:
        from ctx_tui.state.hooks.own_change import begin_turn

        begin_turn(log, root)
    elif event.kind is EventKind.STOP and log.read(WROTE):
        from ctx_tui.state.hooks.own_change import end_turn

        return _listed(
            "Your change made these doc lines stale. Correct them now, or say why they are right:",
            end_turn(log, root),
        )
    return ""


def _listed(opening: str, lines: list[tuple[str, int, str]]) -> str:
    rows = [f"- {doc}:{line}: {reason}"[:400].replace("\n", " ") for doc, line, reason in lines]
    more = [f"- {len(rows) - _LINES_NAMED} more: see `ctx-tui docs diff`"] if rows[_LINES_NAMED:] else []
    return "\n".join((opening, *rows[:_LINES_NAMED], *more)) if rows else ""


def _written(call: ToolCall, cwd: str) -> list[str]:
    if call.kind in (CallKind.READ, CallKind.QUESTION, CallKind.OURS):
        return []
    paths = [os.path.join(cwd, os.path.expanduser(path)) for path in call.paths]
    if call.kind is CallKind.SHELL:
        from ctx_tui.state.shell.readonly import why_not_read_only

        if not why_not_read_only(call.command):
            return []
        paths += written_paths(every_command(call.command, lenient=True), cwd)
    return [*map(os.path.realpath, paths), *([] if call.kind is CallKind.EDIT else [ANYTHING])]


def _read(call: ToolCall, cwd: str) -> list[str]:
    paths = call.paths if call.kind is CallKind.READ else []
    if call.kind is CallKind.SHELL:
        for command in every_command(call.command, lenient=True):
            if command.program == "cd" and command.words[1:]:
                cwd = os.path.join(cwd, command.words[-1])
            elif command.program in _PRINT_A_FILE:
                paths += [os.path.join(cwd, word) for word in command.words[1:]]
    return [] if call.failed else [os.path.join(cwd, path) for path in paths]


def _instructions(event: HookEvent, root: str) -> list[str]:
    """What a host loads by itself, from the root down to where the session began."""
    own, folders = HOSTS[event.host].instructions, [os.path.realpath(event.cwd)]
    while folders[-1].startswith(f"{root}/"):
        folders.append(os.path.dirname(folders[-1]))
    names = (own, "AGENTS.md", f".{event.host}/{own}")
    return [os.path.join(folder, name) for folder in (root, *folders) for name in names]


def _of_known(paths: list[str], log: RunLog, root: str) -> str:
    docs = [os.path.relpath(os.path.realpath(path), root) for path in paths]
    if not docs or not (lines := known_stale(log.primary, root, docs)):
        return ""
    told = log.read(TOLD)
    lines = [(doc, line, reason) for doc, line, reason in lines if f"{doc} {reason}" not in told]
    log.add(TOLD, [f"{doc} {reason}" for doc, _, reason in lines])
    return _listed("ctx-tui found these doc lines stale, so do not rely on them:", lines)
