"""Set a repository up, and keep its boards, shipped files and ledger in order."""

from dataclasses import replace

from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.docs import fresh_judge
from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards.migrate import migrate
from ctx_tui.state.boards.read import board_path
from ctx_tui.state.boards.shipping import (
    INSTRUCTION,
    MANIFEST,
    OUR_BOARD_MARK,
    read_manifest,
    ship,
    shipped_files,
)
from ctx_tui.state.docs.sync import LayerWriter
from ctx_tui.state.repo import config, ledger
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.text import count
from ctx_tui.state.verdicts import findings_in

_BOARDS = (sections.ATTENTION, sections.MAILBOX, sections.ARTIFACTS)


def _files_to_ship(context: Context, draft: Draft) -> dict[str, bytes]:
    """All of ours, or only the instruction if the install is Context Compass's."""
    boards = context.reader.own_boards(context.root(), routed_only=True)
    texts = (draft.read(draft.root / boards.path(name)) for name in _BOARDS)
    foreign_boards = any(text is not None and OUR_BOARD_MARK.encode() not in text for text in texts)
    ours = boards.path("AGENTS.MD") in read_manifest(draft)
    foreign = not ours and (foreign_boards or context.tree().kind(boards.path("MANIFEST.md")) is not None)
    return {
        boards.path(name): data for name, data in shipped_files().items() if (name == INSTRUCTION) == foreign
    }


def init(context: Context) -> Plan:
    judge, draft = fresh_judge(context), context.draft()
    outcomes = dict(ship(draft, _files_to_ship(context, draft), update=False))
    if draft.read(context.workspace.primary / config.PATH) is None:
        config.write(draft, context.workspace.primary)
    LayerWriter(judge, draft, context.now).create()
    if outcomes and draft.created():
        draft.remarks.append(f"This adds {count(len(draft.created()), 'file')}, and erases no text of yours.")
    return draft.plan("init", "Set up ctx-tui", files=outcomes)


def upgrade(context: Context) -> Plan:
    draft = context.draft()
    if draft.read(draft.root / MANIFEST) is None:
        raise UsageError("Nothing of ours has been set up here. Run `ctx-tui init`.")
    outcomes = dict(ship(draft, _files_to_ship(context, draft), update=True))
    config.write(draft, context.workspace.primary)
    draft.remarks += [f"{path}: {outcome}" for path, outcome in outcomes.items()]
    return draft.plan("upgrade", "Upgrade the files that ctx-tui ships", files=outcomes)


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


def recover_ledger(context: Context) -> Plan:
    """Record the damage as it is. Nothing is rewritten."""
    findings, draft = ledger.verify(context.tree()).findings, context.draft()
    if not findings:
        return draft.plan("ledger.intact", "Record the ledger's damage")
    plan = draft.plan(
        ledger.RECOVER, "Record the ledger's damage", damage=list(map(ledger.describe, findings))
    )
    return replace(
        plan, remarks=tuple(f"{finding.entry} is {finding.kind}" for finding in findings), recorded=True
    )
