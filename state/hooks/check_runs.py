"""Record the checks that an agent runs."""

import fcntl
import os
import sys

from ctx_tui.state.hosts.event import EventKind, HookEvent, ToolCall
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo import locate
from ctx_tui.state.shell.parse import ShellCommand
from ctx_tui.state.shell.runners import may_be_check

_FILTERS = ("cd", "tail", "head", "grep", "cat", "echo", "wc", "true", "timeout", "time", "env")


def observe(
    event: HookEvent,
    call: ToolCall,
    commands: list[ShellCommand],
    root: str,
    gate: dict[str, object],
    configured: list[str],
) -> None:
    """Call it before and after a shell call. A failure loses the proof, and never stops the agent."""
    name = f"{gate.get('key')}.{call.checksum}"
    if event.kind is EventKind.TOOL:
        is_plain = all(_cannot_edit(command, configured) for command in commands)
        _note_start(name, [root, call.command, event.cwd, *configured], beside=is_plain)
        return
    from pathlib import Path

    from ctx_tui.state.repo.errors import Refusal
    from ctx_tui.state.repo.workspace import Workspace
    from ctx_tui.state.review import recording
    from ctx_tui.state.review.paths import Bookkeeping

    try:
        outcome = HOSTS[event.host].shell_outcome(event.payload)
        bookkeeping, agent = Bookkeeping(os.path.dirname(str(gate.get("mailbox")))), str(gate.get("agent"))
        workspace = Workspace.open(Path(root))
        recording.record_end(
            workspace, name, call.command, event.cwd, configured, outcome, agent, bookkeeping
        )
    except (Refusal, OSError, ValueError):
        return


def _cannot_edit(command: ShellCommand, configured: list[str]) -> bool:
    is_known = command.program in _FILTERS or may_be_check(list(command.words), configured)
    return is_known and not command.outputs


def _note_start(name: str, arguments: list[str], *, beside: bool) -> None:
    """Reading the checkout takes a while, so a line that only checks does not wait for it."""
    try:
        folder = locate.local_folder(locate.primary_root(arguments[0]), locate.STARTED_CHECKS)
        with open(os.path.join(folder, name), "w") as note:
            fcntl.flock(note, fcntl.LOCK_EX)  # the reader holds it until it ends
            outputs = [
                (os.POSIX_SPAWN_DUP2, note.fileno(), 1),
                (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
            ]
            command = [sys.executable, "-P", "-m", "ctx_tui.state.review.start_note", *arguments]
            reader = os.posix_spawn(sys.executable, command, os.environ, file_actions=outputs, setsid=True)
        if not beside:
            os.waitpid(reader, 0)
    except (OSError, ValueError):
        return


def reminder(root: str, key: str) -> str:
    """For an agent that set its ticket to review by hand, and is about to stop."""
    from ctx_tui.state.actions.review_checks import reminder_for
    from ctx_tui.state.boards.states import TicketStatus
    from ctx_tui.state.boards.work import all_work
    from ctx_tui.state.hooks.lifecycle import hook_context

    context = hook_context(root)
    gate = context.gate(key)
    asking = (
        w
        for w in all_work(context.boards)
        if gate and gate.agent in w.agents and w.status is TicketStatus.REVIEW
    )
    return "\n\n".join(filter(None, (reminder_for(context, work) for work in asking)))
