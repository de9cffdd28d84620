"""Something wrong in a file, reported without hiding the rest."""

from dataclasses import dataclass
from enum import StrEnum


class ProblemCode(StrEnum):
    """Problems of one kind share a code, and are shown as a group."""

    UNREADABLE = "unreadable"
    DAMAGED = "damaged"
    SHORT_ROW = "short-row"
    BACKEND = "backend"
    NO_REGIONS = "no-regions"
    OUTSIDE_REGION = "outside-region"
    SWAPPED = "swapped"
    TICKET_COUNT = "ticket-count"
    TICKET_MISSING = "ticket-missing"
    TICKET_PATH = "ticket-path"
    ROW_SHELVED = "row-shelved"
    ROW_DUPLICATE = "row-duplicate"
    CELL_EMPTY = "cell-empty"
    STATUS_DIFFERS = "status-differs"
    STATUS_UNKNOWN = "status-unknown"
    REVIEW_OVERDUE = "review-overdue"
    TWO_AGENTS = "two-agents"
    AGENT_DEPARTED = "agent-departed"
    AGENT_STALE = "agent-stale"
    DETAIL_ORPHAN = "detail-orphan"
    DETAIL_DIFFERS = "detail-differs"
    DETAIL_MISSING = "detail-missing"
    ANCHOR_OPEN = "anchor-open"
    ANCHOR_CAP = "anchor-cap"
    MAIL_DORMANT = "mail-dormant"
    MAIL_UNREAD = "mail-unread"
    ALERT_MISSING = "alert-missing"
    ALERT_ORPHAN = "alert-orphan"
    ARTIFACT_ORPHAN = "artifact-orphan"
    ARTIFACT_FINISHED = "artifact-finished"
    ARTIFACT_UNROUTED = "artifact-unrouted"
    ARTIFACT_MISSING = "artifact-missing"
    ARTIFACT_SHARED = "artifact-shared"
    ARTIFACT_UNLISTED = "artifact-unlisted"
    CONTEXT_FINISHED = "context-finished"
    CONTEXT_MISSING = "context-missing"
    ISSUE_CLAIM = "issue-claim"
    TIME = "time"
    UPDATED = "updated"
    DONE_NOT_CLOSED = "done-not-closed"
    TICKET_UNROUTED = "ticket-unrouted"
    CONTRACT = "contract"
    NOTE_SCORE = "note-score"
    NOTE_FORM = "note-form"
    EVIDENCE_DEAD = "evidence-dead"
    FACT_CHANGED = "fact-changed"
    ROLE = "role"
    SHARED_FILE = "shared-file"
    ATLAS = "atlas"
    EXTENSION = "extension"
    GIT = "git"
    INDEX = "index"
    JOURNAL = "journal"
    HELD = "held-settings"
    UNGATED = "ungated"
    LEDGER = "ledger"


@dataclass(frozen=True)
class Problem:
    path: str
    """Relative to the root of its worktree."""
    line: int
    message: str
    code: ProblemCode = ProblemCode.UNREADABLE
    worktree: str = ""
    warning: bool = False
    """Rot and style, as opposed to a broken file or invariant."""


def location(problem: Problem) -> str:
    return f"{problem.path}:{problem.line}" + (f" (in {problem.worktree})" if problem.worktree else "")
