"""The settings that take one of a few words. Apart from `config`, which is too slow for the hook to load."""

from enum import StrEnum


class GateMode(StrEnum):
    ENFORCE = "enforce"
    OBSERVE = "observe"
    OFF = "off"


class AfterCompaction(StrEnum):
    HUMAN = "human"
    ATTESTATION = "attestation"


class LandStyle(StrEnum):
    SQUASH = "squash"
    KEEP = "keep"


SLATE_ACCESS = ".slate/agent-access"
"""Holds Slate's own ceiling on agents."""


class AgentAccess(StrEnum):
    READ = "read"
    FULL = "full"
