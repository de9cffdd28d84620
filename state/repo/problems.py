"""Something wrong in a file, reported without hiding the rest."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    path: str
    """Relative to the root of its worktree."""
    line: int
    message: str
    code: str = "unreadable"
    """Problems of one kind share a code, and are shown as a group."""
    worktree: str = ""
    warning: bool = False
    """Rot and style, as opposed to a broken file or invariant."""
