"""Repair and migrate the boards."""

from ctx_tui.state.actions.context import Context
from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards.migrate import migrate
from ctx_tui.state.boards.read import board_path
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import count
from ctx_tui.state.snapshot.checks import findings_in


def repair_boards(context: Context, worktree: str | None = None) -> Plan:
    draft, repaired = context.draft(worktree), []
    editor = context.editor(draft, worktree)
    for finding in findings_in(context.reader, draft.root, context.now):
        if finding.repair:
            try:
                finding.repair(editor)
                repaired.append(finding.problem.message)
            except Refusal as error:
                draft.remarks.append(f"Not repaired: {error}")
    draft.remarks += repaired
    return draft.plan("board.repair", f"Repair {count(len(repaired), 'problem')}", repaired=len(repaired))


def migrate_boards(context: Context) -> Plan:
    draft = context.draft()
    editor = context.editor(draft)
    for section in (sections.ACTIVE, sections.ROSTER, sections.LINKED):
        path = board_path(editor.tree, editor.boards.install, editor.boards.rules, section.board)
        if editor.tree.kind(path):
            with editor.editing(section) as (lines, _):
                migrate(lines, section.board)
    return draft.plan("board.migrate", "Move the boards' data into regions")
