"""Record the checks that an agent runs. Any other call costs one look at the names of its programs."""

import os

from ctx_tui.state.hosts.event import EventKind, HookEvent
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.review.runners import may_be_check
from ctx_tui.state.shell.parse import ShellCommand


def observe(
    event: HookEvent,
    commands: list[ShellCommand],
    root: str,
    gate: dict[str, object],
    configured: list[str],
) -> None:
    """Call it before and after a shell call. A failure loses the proof, and never stops the agent."""
    call = event.call
    if call is None or not any(may_be_check(list(command.words), configured) for command in commands):
        return
    from pathlib import Path

    from ctx_tui.state.repo.errors import Refusal
    from ctx_tui.state.repo.workspace import Workspace
    from ctx_tui.state.review import recording
    from ctx_tui.state.review.paths import Bookkeeping

    name = f"{gate.get('key')}.{call.checksum}"
    try:
        workspace = Workspace.open(Path(root))
        if event.kind is EventKind.TOOL:
            recording.note_start(workspace, name, call.command, event.cwd, configured)
        else:
            outcome = HOSTS[event.host].shell_outcome(event.payload)
            bookkeeping = Bookkeeping(os.path.dirname(str(gate.get("mailbox"))))
            agent = str(gate.get("agent"))
            recording.record_end(
                workspace, name, call.command, event.cwd, configured, outcome, agent, bookkeeping
            )
    except (Refusal, OSError, ValueError):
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
