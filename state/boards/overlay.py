"""Lay what linked worktrees changed over the primary checkout's boards."""

from dataclasses import replace
from typing import Any

from ctx_tui.state.boards.model import Boards
from ctx_tui.state.repo.overlay import overlay

_COLLECTIONS = (
    *("attention", "closed", "details", "alerts", "artifacts", "cleared"),
    *("roster", "messages", "context_links", "tickets"),
)


def with_worktree(shown: Boards, linked: Boards, base: Boards, label: str) -> Boards:
    """`base` is the boards at the commit where the worktree's branch left the primary's."""
    merged: dict[str, Any] = {
        name: overlay(getattr(shown, name), getattr(linked, name), getattr(base, name), label)
        for name in _COLLECTIONS
    }
    known = {(problem.path, problem.message) for problem in (*shown.problems, *base.problems)}
    problems = (replace(p, worktree=label) for p in linked.problems if (p.path, p.message) not in known)
    return replace(
        shown, folder=shown.folder or linked.folder, problems=(*shown.problems, *problems), **merged
    )
