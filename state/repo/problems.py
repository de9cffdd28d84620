"""Something wrong in a file, reported without hiding the rest."""

from collections.abc import Sequence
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


_GROUP_TITLES = {
    "unreadable": "Unreadable files",
    "damaged": "Half-written or conflicted files",
    "short-row": "Incomplete rows and messages",
    "backend": "Another backend is in use",
    "ticket-missing": "Rows whose ticket is missing",
    "row-shelved": "Rows for closed or parked tickets",
    "status-differs": "Board and ticket disagree",
    "status-unknown": "Unknown statuses",
    "review-overdue": "Long in review",
    "agent-stale": "Agents gone quiet",
    "mail-dormant": "Mail for absent agents",
    "artifact-orphan": "Artifacts whose ticket is missing",
    "artifact-missing": "Artifacts that do not exist",
    "evidence-dead": "Evidence that points at nothing",
    "fact-changed": "Facts whose code has changed",
    "ticket-unrouted": "Tickets with no row",
    "contract": "Unfilled contracts",
    "time": "Unclear or future times",
    "shared-file": "Two agents on one file",
}


@dataclass(frozen=True)
class ProblemGroup:
    code: str
    problems: tuple[Problem, ...]

    @property
    def title(self) -> str:
        return _GROUP_TITLES.get(self.code) or self.code.replace("-", " ").capitalize()

    @property
    def warning(self) -> bool:
        return all(problem.warning for problem in self.problems)


def grouped(problems: Sequence[Problem]) -> list[ProblemGroup]:
    groups: dict[str, list[Problem]] = {}
    for problem in problems:
        groups.setdefault(problem.code, []).append(problem)
    return [ProblemGroup(code, tuple(members)) for code, members in groups.items()]


def location(problem: Problem) -> str:
    return f"{problem.path}:{problem.line}" + (f" (in {problem.worktree})" if problem.worktree else "")
