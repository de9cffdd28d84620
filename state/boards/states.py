"""The words of tickets and boards, as they are stored."""

from enum import StrEnum


class TicketKind(StrEnum):
    EPIC = "epic"
    STORY = "story"
    TASK = "task"


class TicketStatus(StrEnum):
    DRAFT = "draft"
    READY = "ready"
    IN_PROGRESS = "in_progress"
    BLOCKED = "blocked"
    REVIEW = "review"
    DONE = "done"


class Priority(StrEnum):
    P0 = "p0"
    P1 = "p1"
    P2 = "p2"
    P3 = "p3"


class Shelf(StrEnum):
    """The folder that a ticket lies in."""

    OPEN = ""
    COMPLETED = "completed"
    BACKLOG = "backlog"
    ARCHIVE = "archive"


class NoteType(StrEnum):
    FACT = "FACT"
    UNKNOWN = "UNKNOWN"
    HYPOTHESIS = "HYPOTHESIS"
    DECISION = "DECISION"
    DECISION_REQUEST = "DECISION_REQUEST"
    PLAN = "PLAN"
    STRATEGY_DISCUSSION = "STRATEGY_DISCUSSION"
    ASSUMPTION_CHALLENGE = "ASSUMPTION_CHALLENGE"
    CONFLICT = "CONFLICT"
    TRADEOFF = "TRADEOFF"
    BLOCKER = "BLOCKER"
    ALIGNMENT_CHECK = "ALIGNMENT_CHECK"
    MEASURE = "MEASURE"
    RISK = "RISK"
    RAISE = "RAISE"


class WorkMode(StrEnum):
    DISCOVERY = "discovery"
    IMPLEMENTATION = "implementation"
    VALIDATION = "validation"
    HANDOFF = "handoff"


class Disposition(StrEnum):
    """What becomes of an artifact when its ticket closes."""

    DELETE_ON_CLOSE = "delete_on_close"
    RETAIN_AS_REFERENCE = "retain_as_reference"
    PROMOTE_TO_DOCUMENTATION = "promote_to_documentation"


class MailType(StrEnum):
    NOTICE = "NOTICE"
    HANDOFF = "HANDOFF"
    QUESTION = "QUESTION"
    ACK = "ACK"


class RosterStatus(StrEnum):
    ACTIVE = "active"
    STALE = "stale"
    DEPARTED = "departed"


class WaitsFor(StrEnum):
    """What the human must do for a piece of work."""

    NOTHING = ""
    ANSWER = "answer"
    ACCEPT = "accept"
    DECIDE = "decide"


class TicketBackend(StrEnum):
    """Where tickets are kept."""

    LOCAL = "local"
    GITHUB_CODEX_PLUGIN = "github_codex_plugin"
    """Tickets are Issues. The boards are still files."""
    GITHUB_ISSUES = "github_issues"
    """Tickets and boards are Issues, and nobody reads the files."""
