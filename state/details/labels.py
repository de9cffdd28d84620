"""Tones, and short pieces of text that rows and details share."""

from typing import Literal

Tone = Literal["", "good", "warn", "bad", "accent", "info", "muted"]
FRESHNESS_TONES: dict[str, Tone] = {
    "stale": "bad",
    "needs-verification": "warn",
    "fresh": "good",
    "unchecked": "muted",
}


def dotted(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def meter(part: float, whole: float, width: int = 5) -> str:
    filled = min(round(width * part / whole), width) if whole else 0
    return "■" * filled + "□" * (width - filled)
