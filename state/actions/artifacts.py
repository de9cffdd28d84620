"""Link a file to a ticket, and say what becomes of it."""

from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.lookup import start_folder
from ctx_tui.state.actions.work_edit import WorkEditor
from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards import ticket_edit
from ctx_tui.state.boards.markup import fold
from ctx_tui.state.boards.model import ArtifactRow, Boards, path_in
from ctx_tui.state.boards.work import Work
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.tree import normalise


def _disposition(boards: Boards, text: str) -> str:
    """A unique start will do: `delete`, `retain` or `promote`."""
    allowed = boards.rules.dispositions
    matches = [name for name in allowed if name.startswith(fold(text) or boards.rules.default_disposition)]
    if len(matches) != 1:
        raise UsageError(f"{text} is not a disposition. Use one of: {', '.join(allowed)}.")
    return matches[0]


def link(context: Context, work: Work, path: str, disposition: str = "", kind: str = "") -> Plan:
    editor = WorkEditor(context, context.draft(work.worktree), work)
    tree, boards = editor.boards.tree, editor.boards.boards
    given = path.removeprefix(f"{editor.code.root}/").removeprefix(f"{tree.root}/")
    spellings = filter(
        None, map(normalise, (boards.path(given), f"./{start_folder(context)}/{given}", given))
    )
    found = next((name for name in spellings if editor.code.kind(name) or tree.kind(name)), None)
    if found is None or given.startswith("/"):
        raise Refusal(
            f"{path} is not in this repository. Create it first, under {boards.path('artifacts/')}."
        )
    is_folder = (editor.code.kind(found) or tree.kind(found)) == "folder"
    path = found.removeprefix(boards.path("")) + ("/" if is_folder else "")
    if editor.made_in and found.startswith(boards.path("")):
        _bring_home(editor, found)
    for other in boards.artifacts:
        if other.path.rstrip("/") == path.rstrip("/"):
            raise Refusal(f"{path} already belongs to {other.ticket}. See `ctx-tui artifact disposition`.")
    chosen = _disposition(boards, disposition)
    written = f"`{path}`" if " " in path else path
    cells = {
        "ticket": work.path,
        "artifact_path": written,
        "artifact_type": kind or "file",
        "status": "active",
    }
    cells |= {"disposition": chosen, "next": "Keep it until the ticket closes.", "updated_at": context.stamp}
    editor.boards.add_row(sections.LINKED, cells | {"reread": "HELPFUL"})
    if not work.issue and path not in editor.current().artifact_paths:
        with editor.ticket() as lines:
            ticket_edit.add_artifact_path(lines, written)
    _copy_to_ticket(editor, chosen)
    return editor.draft.plan(
        PlanKind.ARTIFACT_LINK, f"Link {path} to {work.name}", path=path, disposition=chosen
    )


def _bring_home(editor: WorkEditor, path: str) -> None:
    """An artifact lives with its board, so that it outlasts the worktree and stays off its branch."""
    source, home = editor.code, editor.boards.tree
    for name in (new := source.git.untracked([path])):
        editor.draft.move(source.root / name, home.root / name)
    if new:
        editor.draft.remarks.append(f"It moves to {home.root / path}, beside the boards.")


def find_artifact(context: Context, path: str) -> ArtifactRow:
    matches = [a for a in context.boards.artifacts if a.path.rstrip("/") == path_in(f"`{path}`").rstrip("/")]
    if not matches:
        raise Refusal(f"{path} has no row on the artifact board. Add one with `ctx-tui artifact link`.")
    return min(matches, key=lambda artifact: artifact.worktree != context.workspace.here.label)


def set_disposition(context: Context, artifact: ArtifactRow, disposition: str) -> Plan:
    work = Work(context.boards.ticket_of(artifact)).placed(artifact.worktree)
    draft, chosen = context.draft(artifact.worktree), _disposition(context.boards, disposition)
    changes = {"disposition": chosen, "updated_at": context.stamp}
    context.editor(draft, artifact.worktree).update_rows(
        sections.LINKED, ArtifactRow, lambda a: a.key == artifact.key, changes
    )
    if work.ticket and not work.ticket.agile and not work.ticket.damage:
        _copy_to_ticket(WorkEditor(context, draft, work), chosen)
    return draft.plan(
        PlanKind.ARTIFACT_DISPOSITION,
        f"Mark {artifact.path} {chosen}",
        path=artifact.path,
        disposition=chosen,
    )


def _copy_to_ticket(editor: WorkEditor, disposition: str) -> None:
    """A ticket states one disposition for all its artifacts, so it follows the board only when they agree."""
    rows = filter(editor.work.owns, editor.boards.entries(sections.LINKED))
    if not editor.work.issue and all(fold(row["disposition"]) == disposition for row in rows):
        with editor.ticket() as lines:
            ticket_edit.set_artifact_field(lines, "DISPOSITION", disposition)
