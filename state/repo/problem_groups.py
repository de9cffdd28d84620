"""Problems of one kind, under one title."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctx_tui.state.repo.problems import Problem, ProblemCode

_GROUP_TITLES = {
    ProblemCode.UNREADABLE: "Unreadable files",
    ProblemCode.DAMAGED: "Half-written or conflicted files",
    ProblemCode.SHORT_ROW: "Incomplete rows and messages",
    ProblemCode.BACKEND: "Another backend is in use",
    ProblemCode.TICKET_MISSING: "Rows whose ticket is missing",
    ProblemCode.ROW_SHELVED: "Rows for closed or parked tickets",
    ProblemCode.STATUS_DIFFERS: "Board and ticket disagree",
    ProblemCode.STATUS_UNKNOWN: "Unknown statuses",
    ProblemCode.REVIEW_OVERDUE: "Long in review",
    ProblemCode.AGENT_STALE: "Agents gone quiet",
    ProblemCode.MAIL_DORMANT: "Mail for absent agents",
    ProblemCode.ARTIFACT_ORPHAN: "Artifacts whose ticket is missing",
    ProblemCode.ARTIFACT_MISSING: "Artifacts that do not exist",
    ProblemCode.EVIDENCE_DEAD: "Evidence that points at nothing",
    ProblemCode.FACT_CHANGED: "Facts whose code has changed",
    ProblemCode.TICKET_UNROUTED: "Tickets with no row",
    ProblemCode.CONTRACT: "Unfilled contracts",
    ProblemCode.TIME: "Unclear or future times",
    ProblemCode.UNGATED: "Worktrees with no gate",
    ProblemCode.SHARED_FILE: "Two agents on one file",
}


@dataclass(frozen=True)
class ProblemGroup:
    code: ProblemCode
    problems: tuple[Problem, ...]

    @property
    def title(self) -> str:
        return _GROUP_TITLES.get(self.code) or self.code.replace("-", " ").capitalize()

    @property
    def warning(self) -> bool:
        return all(problem.warning for problem in self.problems)


def grouped(problems: Sequence[Problem]) -> list[ProblemGroup]:
    groups: dict[ProblemCode, list[Problem]] = {}
    for problem in problems:
        groups.setdefault(problem.code, []).append(problem)
    return [ProblemGroup(code, tuple(members)) for code, members in groups.items()]
