"""The words of proposals, claims and sources, as they are stored."""

from enum import StrEnum


class StatementKind(StrEnum):
    """What a proposal or a claim is about."""

    FACT = "fact"
    OVERVIEW = "overview"
    GOAL = "goal"
    DECISION = "decision"
    CONVENTION = "convention"
    CONSTRAINT = "constraint"
    INTERFACE = "interface"
    RISK = "risk"


class ProposalStatus(StrEnum):
    PENDING = "pending"
    DEFERRED = "deferred"
    APPROVED = "approved"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"


class RevisionAction(StrEnum):
    APPROVE = "approve"
    REAFFIRM = "reaffirm"
    EDIT = "edit"
    WITHDRAW = "withdraw"


class ClaimStatus(StrEnum):
    CURRENT = "current"
    UNSETTLED = "unsettled"
    CONFLICTING = "conflicting"
    WITHDRAWN = "withdrawn"
    UPCOMING = "upcoming"
    EXPIRED = "expired"


class SourceType(StrEnum):
    DOCUMENT = "document"
    CONVERSATION = "conversation"


class Authority(StrEnum):
    DOCUMENTED = "documented"
    HUMAN = "human"
    UNKNOWN = "unknown"


class Sensitivity(StrEnum):
    NORMAL = "normal"
    SENSITIVE = "sensitive"
