"""What waits on the human."""

from collections.abc import Iterator

from ctx_tui.app.tui.views.base import STATUS_TONES
from ctx_tui.state.boards.work import Work
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.snapshot.inbox import InboxItem, InboxKind, inbox
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row


def inbox_row(item: InboxItem) -> Row:
    work = item.subject if isinstance(item.subject, Work) else None
    note = (
        work.row["next"]
        if work and work.row and item.kind is not InboxKind.ANSWER
        else getattr(item.subject, "reason", "")
        or (item.subject.text if isinstance(item.subject, Proposal) else "")
    )
    return Row(
        item.id,
        item.subject,
        item.kind,
        STATUS_TONES[item.kind],
        item.title,
        note,
        item.since,
        item.worktree,
        True,
    )


def rows(snapshot: Snapshot) -> Iterator[Row]:
    return map(inbox_row, inbox(snapshot))
