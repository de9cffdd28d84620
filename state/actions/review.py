"""Mark files, and write, send, answer and resolve comments."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ctx_tui.state.actions import mail, proposals, ticket_review
from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.actions.lookup import find_work, names_work
from ctx_tui.state.code.diff import FileDiff, lines_of
from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import Refusal, Unfilled, UsageError
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.secrets import find_secrets, without
from ctx_tui.state.repo.text import count, shorten
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review import comments, local_records
from ctx_tui.state.review.comments import Comment, Placed, Round
from ctx_tui.state.review.marks import mark_of, write_marks
from ctx_tui.state.review.target import HEADS, ReviewTarget
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.state.snapshot.review import Review, read_review
from ctx_tui.state.snapshot.review_target import ReviewTargets

QUOTED_LINES = 12


def find_target(context: Context, name: str = "") -> ReviewTarget:
    """A ticket, an agent, a branch or a worktree, in that order. With no name, the current checkout."""
    workspace, gates = context.workspace, context.reader.gates()
    workspace.require_git()
    targets = ReviewTargets(workspace, context.boards, gates)
    if not name:
        return targets.of_worktree(workspace.here)
    if names_work(context, name):
        return targets.of_work(find_work(context, name))
    if gate := next((gate for gate in reversed(gates) if name in (gate.agent, gate.id)), None):
        return targets.of_agent(gate)
    if context.reader.primary.git.ask("show-ref", "--verify", HEADS + name.removeprefix(HEADS)):
        return targets.of_branch(name.removeprefix(HEADS))
    for worktree in workspace.worktrees():
        if name == worktree.label or (workspace.start / name.replace("\0", "")).resolve() == worktree.root:
            return targets.of_worktree(worktree)
    raise UsageError(
        f"{name} is no open ticket, agent, branch or worktree. `ctx-tui status` and `git branch` list them."
    )


def find_review(context: Context, name: str = "", *, since_round: bool = False) -> Review:
    return read_review(context.reader, context.boards, find_target(context, name), since_round=since_round)


def as_agents_see_it(review: Review) -> Review:
    """A draft is the human's own until it is sent."""
    return replace(review, comments=tuple(each for each in review.comments if each.comment.round))


def find_comment(context: Context, name: str) -> Comment:
    everything = comments.read_comments(context.workspace, context.reader.primary, [])
    visible = (each for each in everything if each.round or context.actor.human)
    if found := next((each for each in visible if each.id == name.strip("[] ")), None):
        return found
    raise UsageError(f"There is no comment {name}. `ctx-tui review show` lists them with their ids.")


def _file(review: Review, path: str) -> FileDiff:
    found = review.shown.by_path.get(path) or review.whole.by_path.get(path)
    found = found or next((file for file in review.whole.files if file.old_path == path), None)
    if found is None:
        raise UsageError(
            f"{path} is not in this change. `ctx-tui review show {review.target.name}` lists its files."
        )
    return found


def mark(context: Context, review: Review, paths: Sequence[str], *, reviewed: bool = True) -> Plan:
    """The mark is for the content that `review` holds, whatever is on disk by now."""
    files, draft = [review.marked_as(_file(review, path)) for path in paths], context.draft()
    write_marks(draft, context.workspace, map(mark_of, files), reviewed=reviewed)
    what = files[0].path if len(files) == 1 else count(len(files), "file")
    title = f"Mark {what} as {'reviewed' if reviewed else 'not reviewed'}"
    return draft.plan(PlanKind.REVIEW_MARK, title, paths=[file.path for file in files], reviewed=reviewed)


def split_place(place: str) -> tuple[str, int, int]:
    """`PATH`, `PATH:LINE` or `PATH:FIRST-LAST`."""
    if (match := re.fullmatch(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", place, re.DOTALL)) is None:
        return place, 0, 0
    first, last = int(match[2]), int(match[3] or match[2])
    if not 0 < first <= last:
        raise UsageError(f"{place} names no lines. Use PATH:LINE or PATH:FIRST-LAST, counting from 1.")
    return match[1], first, last


def blank_comment(
    context: Context, review: Review, path: str, first: int = 0, last: int = 0, *, on_removed: bool = False
) -> Comment:
    """On the code as `review` holds it. A file outside the change may be commented on too."""
    change, target = review.shown, review.target
    tree = change.content.tree
    if path in change.by_path or on_removed or not (blob := change.store.blob_at(tree, path)):
        file = _file(review, path)
        on_removed = on_removed or not file.blob
        if first and file.is_opaque:
            raise UsageError(
                f"{path} has no lines to comment on ({change.about(file)}). Comment on the file."
            )
        path, blob, tree = (
            (file.old_path, file.old_blob, change.start) if on_removed else (file.path, file.blob, tree)
        )
        lines = change.lines(file, old=on_removed) if first else []
    else:
        lines = lines_of(change.store.read(blob))
    if max(first, last) > len(lines):
        raise UsageError(f"{path} has {count(len(lines), 'line')}. Name one of them.")
    return Comment(
        id=records.new_id("r")[:8],
        at=context.now.isoformat(),
        worktree=target.label,
        branch=target.branch,
        ticket=target.ticket,
        tree=tree,
        path=path,
        line=first,
        code=tuple(lines[first - 1 : max(first, last)]) if first else (),
        blob=blob,
        on_removed=on_removed,
    )


def save_comment(context: Context, comment: Comment, text: str) -> Plan:
    """Write a draft, or with no text take it away."""
    draft, workspace = context.draft(), context.workspace
    stored = comments.read_comments(workspace, context.reader.primary, [])
    if any(each.id == comment.id and each.round for each in stored):
        raise Refusal(f"{comment.id} has been sent, so its words stay. Reply to it instead.")
    if text.strip():
        comments.write(draft, workspace, replace(comment, text=text.strip()))
    else:
        draft.delete(local_records.record_path(workspace, comments.COMMENTS, comment.id))
    return draft.plan(PlanKind.REVIEW_COMMENT, f"Comment on {comment.path}", id=comment.id)


def reply(context: Context, comment: Comment, text: str, *, again: bool = False) -> Plan:
    """An agent's answer. With `again` it is the human's, which reopens the comment for the next round."""
    draft, said = context.draft(), f"{context.actor.name}: {required(text, 'The reply')}"
    if comment.closed:
        raise Refusal(f"{comment.id} belongs to work that has been accepted. Nothing more is needed.")
    if not comment.round:
        raise Refusal(f"{comment.id} has not been sent yet, so there is nothing to answer.")
    changed = replace(comment, replies=(*comment.replies, said))
    comments.write(
        draft, context.workspace, replace(changed, resolved=False, is_due_again=True) if again else changed
    )
    return draft.plan(PlanKind.REVIEW_REPLY, f"Reply to {comment.id}", id=comment.id)


def resolve(context: Context, chosen: Sequence[Comment], *, resolved: bool = True) -> Plan:
    draft, ids = context.draft(), [comment.id for comment in chosen]
    for comment in chosen:
        comments.write(draft, context.workspace, replace(comment, resolved=resolved))
    return draft.plan(
        PlanKind.REVIEW_RESOLVE, f"{'Resolve' if resolved else 'Reopen'} {', '.join(ids)}", ids=ids
    )


def send(context: Context, review: Review, note: str = "") -> Plan:
    """Send the drafts as the next round, and the ticket back with them."""
    target, work, due = review.target, review.work, review.drafts
    if not due and not note.strip():
        raise Unfilled("There is nothing to send. Write a comment first, or add a note.")
    number, draft = review.round + 1, context.draft(work.worktree if work else None)
    text = round_text(context, review, number, note)
    if work:
        summary = f"Review round {number}{_how_many(review)}. {note.strip()}".strip()
        ticket_review.return_to_agent(context, draft, work, summary)
    mail.tell(context, draft, target.agents, text)
    if not target.agents:
        draft.remarks.append("No agent is known for this work. Pass the round on yourself, or name an agent.")
    for each in due:
        comments.write(
            draft,
            context.workspace,
            replace(each.comment, round=each.comment.round or number, is_due_again=False),
        )
    whole = review.whole
    sent = Round(
        id=records.new_id("round"),
        at=context.stamp,
        worktree=target.label,
        branch=target.branch,
        ticket=target.ticket,
        tree=whole.content.tree,
        number=number,
        base=whole.span.base,
    )
    comments.write(draft, context.workspace, sent)
    title = f"Send round {number} to {', '.join(target.agents) or target.name}"
    plan = draft.plan(
        PlanKind.REVIEW_SEND,
        title,
        round=number,
        to=list(target.agents),
        comments=[each.comment.id for each in due],
    )
    return replace(plan, remarks=(*plan.remarks, text))


def _how_many(review: Review) -> str:
    return f": {count(len(review.drafts), 'comment')}" if review.drafts else ""


def round_text(context: Context, review: Review, number: int, note: str = "") -> str:
    privacy = Privacy(context.reader.primary)
    opening = f"Review round {number} of {review.target.ticket or review.target.name}{_how_many(review)}."
    closing = (
        "Deal with each, then answer it by its id with the `review` tool, or with "
        '`ctx-tui review reply ID "what you did"`. The human resolves them.'
    )
    again = "Then run the checks" + (", and set the ticket to review again." if review.work else ".")
    listed = (comment_text(each, privacy) for each in review.drafts)
    return "\n\n".join(
        filter(None, (opening, note.strip(), *listed, f"{closing} {again}" if review.drafts else again))
    )


def comment_text(placed: Placed, privacy: Privacy) -> str:
    """For an agent: with its id, place and code."""
    comment = placed.comment
    code = (
        "" if privacy.reason(comment.path) else "\n".join(line[:200] for line in comment.code[:QUOTED_LINES])
    )
    quoted = [f"> {line}".rstrip() for line in without(code, find_secrets(code)).split("\n") if code]
    more = ["> …"] if code and comment.code[QUOTED_LINES:] else []
    outdated = " (this code has changed since)" if placed.is_outdated else ""
    return "\n".join(
        (f"[{comment.id}] {placed.place}{outdated}", *quoted, *more, comment.text, *comment.replies)
    )


def propose(
    context: Context, review: Review, placed: Placed, title: str = "", text: str = "", kind: str = ""
) -> Plan:
    """Turn a comment into a proposal that cites its code."""
    comment, worktree = placed.comment, review.target.worktree
    if worktree is None:
        raise Refusal(
            f"{review.target.branch} is checked out nowhere, so its code cannot be cited. Land it first."
        )
    has_lines = placed.line and not placed.is_outdated and not comment.on_removed
    ref = placed.place if has_lines else placed.path
    there = Context(Reader(Workspace.open(worktree.root)), context.actor, now=context.now)
    return proposals.new(
        there, title or shorten(comment.text, 80), text or comment.text, [ref], kind=kind or "convention"
    )
