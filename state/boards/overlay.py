"""Lay what linked worktrees changed over the primary checkout's boards."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any

from ctx_tui.state.boards.model import Boards, file_name
from ctx_tui.state.repo.overlay import overlay

_COLLECTIONS = (
    *("attention", "closed", "details", "alerts", "artifacts", "cleared"),
    *("roster", "messages", "context_links", "issue_claims", "tickets"),
)


def with_worktree(
    shown: Boards, linked: Boards, base: Boards, label: str, is_closed: Callable[[str], bool]
) -> Boards:
    """`base` is the boards where the worktree's branch left the primary's.

    `is_closed` tells, by its file name, whether a ticket has closed there since.
    """
    if shown.moved or linked.moved:
        return shown
    closed_at = {file_name(anchor.ticket): anchor.at for anchor in shown.closed}

    def is_settled(ticket: str, changed: datetime | None) -> bool:
        """As after a squash merge, which leaves the worktree looking ahead."""
        closed = closed_at.get(file_name(ticket))
        return is_closed(file_name(ticket)) and not (closed and changed and changed > closed)

    linked = replace(
        linked,
        attention=tuple(row for row in linked.attention if not is_settled(row.ticket, row.at)),
        artifacts=tuple(row for row in linked.artifacts if not is_settled(row.ticket, row.at)),
        tickets=tuple(ticket for ticket in linked.tickets if not is_settled(ticket.path, ticket.updated)),
    )
    merged: dict[str, Any] = {
        name: overlay(getattr(shown, name), getattr(linked, name), getattr(base, name), label)
        for name in _COLLECTIONS
    }
    known = {(problem.path, problem.message) for problem in (*shown.problems, *base.problems)}
    problems = (replace(p, worktree=label) for p in linked.problems if (p.path, p.message) not in known)
    return replace(
        shown, folder=shown.folder or linked.folder, problems=(*shown.problems, *problems), **merged
    )
