"""The states of an agent run, as they are stored."""

from enum import StrEnum

APPROVAL = "CERTIFY: APPROVED"
"""A whole line of a prompt that certifies."""


class GateState(StrEnum):
    UNCERTIFIED = "uncertified"
    PENDING = "pending"
    CERTIFIED = "certified"
    REJECTED = "rejected"
    REVOKED = "revoked"
    ENDED = "ended"


class Step(StrEnum):
    """A line of a run's activity log."""

    START = "start"
    PROMPT = "prompt"
    TOOL = "tool"
    """A call that needed no certification, or was only observed."""
    PASSED = "passed"
    DENIED = "denied"
    """For want of certification."""
    REFUSED = "refused"
    """As no agent may make it."""
    PERMISSION = "permission"
    ANSWERED = "answered"
    RESULT = "result"
    COMPACT = "compact"
    STOP = "stop"
    END = "end"
