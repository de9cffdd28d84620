"""How far a statement can be trusted. Every piece of knowledge that is shown carries one of these."""

from enum import StrEnum


class Trust(StrEnum):
    APPROVED = "human-approved"
    """A person approved it, and its evidence still holds."""
    OBSERVED = "observed"
    """Read from code, manifests or history."""
    DOCUMENTED = "documented"
    """A doc or a ticket says so."""
    INFERRED = "inferred"
    """Worked out by a rule of thumb."""
    PROPOSED = "proposed"
    UNSETTLED = "unsettled"
    """Once approved, but no longer proved."""
    NOT_IN_FORCE = "not-in-force"
    """Approved, but for a period that is over or has not begun."""
    WITHDRAWN = "withdrawn"
    UNTRUSTED = "untrusted"
    """Brought in from outside."""
