"""Check agents in and out."""

from collections.abc import Callable
from datetime import timedelta

from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards.model import Entry, RosterRow
from ctx_tui.state.boards.states import RosterStatus
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import one_line


def _roster_of(context: Context, name: str) -> str:
    """The worktree whose board has the agent's row, or would get it."""
    return (
        max((row.worktree for row in context.boards.roster if row.key == name), default="")
        or context.board_home
    )


def _is_due_to_check_in(context: Context, name: str) -> bool:
    """An empty mailbox is recorded once a minute at most, so that polling does not fill the ledger."""
    rows = (row for row in context.boards.roster if row.key == name)
    return any(row.at is None or context.now - row.at > timedelta(minutes=1) for row in rows)


def _is_named(name: str) -> Callable[[Entry], bool]:
    return lambda row: name in (row.key, row["agent_name"])


def check_in(context: Context, name: str, host: str = "") -> Plan:
    draft, name = context.draft(context.board_home), one_line(required(name, "The name"))
    editor, cells = (
        context.editor(draft, _roster_of(context, name)),
        {"last_checked": context.stamp, "status": RosterStatus.ACTIVE},
    )
    if not editor.update_rows(sections.ROSTER, RosterRow, _is_named(name), cells):
        owner = host or (context.caller and context.caller.host) or "unknown"
        editor.add_row(
            sections.ROSTER, {"agent_name": name, "owner": owner, "checked_in_at": context.stamp} | cells
        )
    return draft.plan(PlanKind.ROSTER_IN, f"Check {name} in", agent=name)


def check_out(context: Context, name: str) -> Plan:
    draft, cells = (
        context.draft(context.board_home),
        {"last_checked": context.stamp, "status": RosterStatus.DEPARTED},
    )
    editor = context.editor(draft, _roster_of(context, name))
    has_row = editor.update_rows(sections.ROSTER, RosterRow, _is_named(name), cells)
    if not has_row and not any(gate.answers_to(name) for gate in context.reader.gates()):
        raise Refusal(f"{name} is not on the roster. `ctx-tui status` shows who is.")
    return draft.plan(PlanKind.ROSTER_OUT, f"Check {name} out", agent=name)


def note_mail_check(context: Context, draft: Draft, name: str, *, has_mail: bool) -> None:
    if not context.boards.read_only and (has_mail or _is_due_to_check_in(context, name)):
        context.editor(draft, _roster_of(context, name)).update_rows(
            sections.ROSTER, RosterRow, _is_named(name), {"last_checked": context.stamp}
        )
