"""The questions that hosts ask on their first start in a folder, answered as a user would."""

import re

from real_hosts.driver.waiting import within

CHOICES = (
    "Yes, I trust this folder",  # Claude Code
    "Use this MCP server",
    "No, keep manual mode",
    "Trust and continue",  # Codex
    "Trust all and continue",
    "Use existing model",
)


def advance(pane):
    """Press the next key that a dialog on the screen needs, if there is one."""
    for label in CHOICES:
        if _distance(pane, label) is not None:
            _move(pane, label)


def _distance(pane, label):
    """How many lines the choice is below the cursor. None unless both are on the screen."""
    lines = pane.screen().split("\n")
    rows = [n for n, line in enumerate(lines) if re.match(rf"[\s❯›]*(\d\. )?{re.escape(label)}\s*$", line)]
    cursors = [n for n, line in enumerate(lines) if re.match(r"\s*[❯›] ", line)]
    return min((row - cursor for row in rows for cursor in cursors), key=abs, default=None)


def _move(pane, label):
    """A new dialog drops or undoes keys, with no sign of when it is ready: hence the pause."""
    distance = _distance(pane, label)

    def changed():
        return _distance(pane, label) != distance

    if distance is None or within(1, changed):
        return
    pane.keys("Enter" if distance == 0 else "Up" if distance < 0 else "Down")
    within(15, changed)  # long, since a repeated Enter would answer the next dialog
