"""Repair and migrate the boards."""

from collections.abc import Sequence
from pathlib import Path

from ctx_tui.state.actions.context import Context
from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards.migrate import migrate
from ctx_tui.state.boards.read import board_path
from ctx_tui.state.boards.repairs import Repair
from ctx_tui.state.merging import conflicts
from ctx_tui.state.merging.settlement import Settlement
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import count
from ctx_tui.state.snapshot.checks import findings_in


def repair_boards(context: Context, worktree: str | None = None) -> Plan:
    """Merge conflicts go first, and alone: until they are settled, the other checks see both sides."""
    draft, repaired = context.draft(worktree), []
    tree = context.tree(worktree)
    settlements = conflicts.settlements(tree, context.reader.own_boards(tree.root))
    draft.remarks += filter(None, (settlement.objection for settlement in settlements))
    if changed := [settlement for settlement in settlements if settlement.data is not None]:
        return _settle(draft, tree.root, changed)
    editor = context.editor(draft, worktree)
    messages: dict[Repair, list[str]] = {}
    for finding in findings_in(context.reader, draft.root, context.now):
        if finding.repair:
            messages.setdefault(finding.repair, []).append(finding.problem.message)
    for repair, mended in messages.items():
        try:
            repair.run(editor)
            repaired += mended
        except Refusal as error:
            draft.remarks.append(f"Not repaired: {error}")
    draft.remarks += repaired
    return draft.plan(
        PlanKind.BOARD_REPAIR, f"Repair {count(len(repaired), 'problem')}", repaired=len(repaired)
    )


def _settle(draft: Draft, root: Path, settlements: Sequence[Settlement]) -> Plan:
    for settlement in settlements:
        draft.write(root / settlement.path, settlement.data or b"", whole=True)
        for path in settlement.other_copies:
            draft.delete(root / path)
    if settled := [settlement.path for settlement in settlements if not settlement.objection]:
        draft.remarks.append(f"Settled: {', '.join(settled)}. Stage the changes with `git add`, and go on.")
    return draft.plan(
        PlanKind.BOARD_REPAIR,
        f"Settle the conflicts in {count(len(settlements), 'file')}",
        repaired=len(settled),
    )


def migrate_boards(context: Context) -> Plan:
    draft = context.draft()
    editor = context.editor(draft)
    for section in (sections.ACTIVE, sections.ROSTER, sections.LINKED):
        path = board_path(editor.tree, editor.boards.install, editor.boards.rules, section.board)
        if editor.tree.kind(path):
            with editor.editing(section) as (lines, _):
                migrate(lines, section.board)
    return draft.plan(PlanKind.BOARD_MIGRATE, "Move the boards' data into regions")
