"""The human's word on a ticket: accept it, send it back, or answer what it asks."""

from collections.abc import Collection, Sequence

from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.actions.lookup import as_it_is_now
from ctx_tui.state.actions.mail import tell_about_work
from ctx_tui.state.actions.work_edit import WorkEditor
from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards import ticket_edit
from ctx_tui.state.boards.model import Anchor, ArtifactRow, Boards, Entry, plain
from ctx_tui.state.boards.states import Disposition, MailType, NoteType, Shelf, TicketStatus, WorkMode
from ctx_tui.state.boards.work import Work
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.git import GitError
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import count, shorten
from ctx_tui.state.repo.times import stamp
from ctx_tui.state.repo.tree import normalise
from ctx_tui.state.repo.vocabulary import Unlisted
from ctx_tui.state.snapshot.review_target import ReviewTargets


def deletable(boards: Boards, works: Sequence[Work]) -> list[str]:
    """The artifacts that the human may tick for deletion."""
    linked = (artifact for work in works for artifact in work.artifacts(boards))
    marked = (artifact.path for artifact in linked if artifact.disposition is Disposition.DELETE_ON_CLOSE)
    return list(dict.fromkeys(marked)) if boards.rules.clean_up_on_close else []


def accept(context: Context, works: Sequence[Work], summary: str = "", delete: Collection[str] = ()) -> Plan:
    draft = context.draft(works[0].worktree)
    result = close(context, draft, works, summary, delete)
    draft.remarks += _unlanded(context, works)
    title = f"Accept {works[0].name if len(result['paths']) == 1 else count(len(result['paths']), 'ticket')}"
    return draft.plan(PlanKind.TICKET_ACCEPT, title, **result)


def _unlanded(context: Context, works: Sequence[Work]) -> list[str]:
    if not context.workspace.in_git:
        return []
    targets = ReviewTargets(context.workspace, context.boards, context.reader.gates())
    try:
        apart = [target for target in map(targets.of_work, works) if target.is_apart]
    except GitError:  # a ticket can be closed without Git
        return []
    return [
        f"This lands nothing. `ctx-tui land {each.branch or each.label}` lands {each.ticket}."
        for each in apart
    ]


def close(
    context: Context, draft: Draft, works: Sequence[Work], summary: str = "", delete: Collection[str] = ()
) -> dict[str, list[str]]:
    """Returns the tickets' new paths, and the artifacts deleted."""
    works = list({work.key: as_it_is_now(context, work) for work in works}.values())
    marked = {path.rstrip("/") for path in deletable(context.boards, works)}
    delete = {path.rstrip("/") for path in delete}
    if unmarked := delete - marked:
        path = min(unmarked)
        raise Refusal(f"{path} is not a delete_on_close artifact of these tickets. Leave it out.")
    _end_reviews(context, draft, works)
    paths = [_close(WorkEditor(context, draft, work), summary, delete) for work in works]
    if kept := sorted(marked - delete):
        draft.remarks.append(f"Marked delete_on_close, and kept unless you choose them: {', '.join(kept)}")
    return {"paths": paths, "deleted": sorted(delete)}


def _end_reviews(context: Context, draft: Draft, works: Sequence[Work]) -> None:
    if not (context.workspace.local / "review").is_dir():
        return
    from ctx_tui.state.review import comments  # only once something has been reviewed

    targets = ReviewTargets(context.workspace, context.boards, context.reader.gates())
    for work in works:
        if left := comments.close(draft, context.workspace, context.reader.primary, targets.of_work(work)):
            draft.remarks.append(f"{work.name} has {count(left, 'review comment')} not resolved.")


def _close(editor: WorkEditor, summary: str, delete: Collection[str]) -> str:
    work, context, remarks = editor.work, editor.context, editor.draft.remarks
    if work.ticket and work.ticket.shelf is Shelf.COMPLETED and work.row is None:
        raise Refusal(f"{work.name} is already completed.")
    if work.status is not TicketStatus.REVIEW and not work.status.startswith(TicketStatus.DONE):
        remarks.append(f"{work.name} is {work.status or 'without a status'}, not in review.")
    summary = (
        summary.strip()
        or (work.row["outcome"] if work.row else "")
        or (work.ticket.title if work.ticket else "")
    )
    path = work.path
    if work.ticket:
        if unticked := sum(not ticked for ticked, _ in work.ticket.checks):
            remarks.append(f"{work.name} has {count(unticked, 'unticked check')}.")
        if work.ticket.open_requests:
            remarks.append(f"{work.name} still has an unanswered request.")
        editor.transition(TicketStatus.DONE, f"Accepted by {context.actor.name}.")
        with editor.ticket() as lines:
            ticket_edit.mark_completed(lines, context.stamp, shorten(summary, 300), editor.wrap)
        path = editor.shelve(Shelf.COMPLETED)
    elif work.issue:
        editor.release_claims("Ticket accepted.")
    else:
        remarks.append(f"{work.name} has no ticket file, so only the boards change.")
    boards, closure = editor.boards, {"ticket": path, "closed_at": context.stamp, "cleared_at": context.stamp}
    if not boards.remove_work_items(work.owns) and work.row:
        raise Refusal(f"{work.name} is no longer on the board. Someone else has closed or parked it.")
    boards.remove_rows(sections.CLOSED, Anchor, work.owns)
    anchor = {
        "work_item": work.name,
        "status": TicketStatus.DONE,
        "agent_name": ", ".join(work.agents) or "unassigned",
    }
    boards.add_anchor(
        {**(work.row.cells if work.row else {}), **anchor, "note": shorten(summary, 240), **closure}
    )
    for row in boards.remove_rows(sections.LINKED, ArtifactRow, work.owns):
        reason = _dispose(editor, ArtifactRow(row.cells, row.file, row.line), delete)
        boards.add_row(sections.CLEARED, {**row.cells, "reason": reason, **closure}, first=True)
    for row in boards.remove_rows(sections.CONTEXT_LINKS, Entry, work.owns):
        boards.add_row(
            sections.CONTEXT_CLEARED, {**row.cells, "reason": "Ticket accepted.", **closure}, first=True
        )
    return path


def _dispose(editor: WorkEditor, artifact: ArtifactRow, delete: Collection[str]) -> str:
    if artifact.disposition is Disposition.PROMOTE_TO_DOCUMENTATION:
        editor.draft.remarks.append(f"{artifact.path} is kept, and is still to be turned into documentation.")
        return "Ticket accepted; kept, to be promoted to documentation."
    if artifact.path.rstrip("/") not in delete:
        return "Ticket accepted; kept."
    whole = plain(artifact["artifact_path"])
    if whole != artifact.path and editor.boards.path(whole).exists():
        raise Refusal(f"The row could mean {whole} or {artifact.path}. Put the path in backticks.")
    # A board is agents' text. It may not aim a deletion at source code, tickets or the boards.
    clean, install = normalise(artifact.path) or "", editor.boards.path("").resolve()
    target = editor.boards.path(clean)
    real = target.parent.resolve() / target.name
    inside = real.relative_to(install).parts if real.is_relative_to(install) else ()
    if len(inside) < 2 or inside[0] in ("tickets", "config", "agent_onboarding", "templates", "tools"):
        raise Refusal(
            f"{artifact.path} is not inside the install's artifact folders, so it is never "
            f"deleted. Untick it."
        )
    for other in editor.boards.entries(sections.LINKED, ArtifactRow):
        theirs = f"{ArtifactRow(other.cells, '', 0).path.rstrip('/')}/"
        if theirs.startswith(f"{clean}/") or f"{clean}/".startswith(theirs):
            raise Refusal(f"{artifact.path} is also an artifact of {other.ticket}. Untick it.")
    editor.draft.delete(target)
    return "Ticket accepted; deleted."


def send_back(context: Context, work: Work, reason: str) -> Plan:
    work, reason = as_it_is_now(context, work), required(reason, "The reason")
    editor = _decide(context, work, f"Sent back: {reason}", TicketStatus.IN_PROGRESS)
    return editor.draft.plan(PlanKind.TICKET_RETURN, f"Send {work.name} back", path=work.path, reason=reason)


def return_to_agent(context: Context, draft: Draft, work: Work, reason: str) -> None:
    """As `send_back`, for a caller that tells the agent itself."""
    _record(context, draft, as_it_is_now(context, work), f"Sent back: {reason}", TicketStatus.IN_PROGRESS)


def answer(context: Context, work: Work, text: str) -> Plan:
    work, text = as_it_is_now(context, work), required(text, "The answer")
    editor = _decide(
        context, work, text, TicketStatus.IN_PROGRESS if work.status is TicketStatus.BLOCKED else work.status
    )
    return editor.draft.plan(PlanKind.TICKET_ANSWER, f"Answer {work.name}", path=work.path, answer=text)


def _decide(context: Context, work: Work, decision: str, status: TicketStatus | Unlisted) -> WorkEditor:
    editor = _record(context, context.draft(work.worktree), work, decision, status)
    askers = [note.fields.get("author", "") for note in work.ticket.open_requests] if work.ticket else []
    tell_about_work(
        context, editor.draft, [*work.agents, *askers], f"On {work.name}: {decision}", work, MailType.NOTICE
    )
    return editor


def _record(
    context: Context, draft: Draft, work: Work, decision: str, status: TicketStatus | Unlisted
) -> WorkEditor:
    """A DECISION note, and the row unblocked."""
    if work.ticket and work.ticket.shelf:
        raise Refusal(f"{work.name} is in {work.ticket.shelf}/. Reopen it first.")
    editor = WorkEditor(context, draft, work)
    if work.ticket:
        if status != work.status:
            editor.transition(status, decision)
        latest = work.ticket.notes[-1].at if work.ticket.notes else None
        ahead = stamp(latest) if latest and latest > context.now else ""  # an agent's clock, or its guess
        editor.add_note(
            NoteType.DECISION,
            decision,
            {"NEXT": "Act on this decision.", "REREAD": "REQUIRED", "ANSWERS": ahead},
        )
    cells: dict[str, str] = {"status": status, "blocker": "none"}
    if status != TicketStatus.REVIEW:
        cells |= {
            "mode": WorkMode.IMPLEMENTATION,
            "next": f"Act on the decision in the ticket ({context.stamp}).",
        }
        cells |= {} if work.ticket else {"next": f"Act on this decision: {decision}"}
    editor.update_row(**cells)
    return editor
