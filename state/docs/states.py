"""What a doc or a statement can be."""

from enum import StrEnum


class Freshness(StrEnum):
    STALE = "stale"
    NEEDS_VERIFICATION = "needs-verification"
    FRESH = "fresh"
    UNCHECKED = "unchecked"
