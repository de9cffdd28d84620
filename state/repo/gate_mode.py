"""How strictly a clone gates its agents. Apart from `config`, which is too slow for the hook to load."""

from enum import StrEnum


class GateMode(StrEnum):
    ENFORCE = "enforce"
    OBSERVE = "observe"
    OFF = "off"
