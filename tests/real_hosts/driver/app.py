"""The real app in a pane, driven by keys."""

import re

_PREVIEW = "enter confirm"


def _row(kind, title):
    return rf"{kind} +[^│]*{re.escape(title)}"


class App:
    def __init__(self, checkout, showing="Nothing waits on you"):
        self.pane = checkout.desk.open("ctx-tui", cwd=checkout.root)
        self.pane.wait(showing)

    def waits(self, kind, title):
        """Wait for an item under "Waiting on you", and return its place in the list, from 0."""
        found = self.pane.wait(rf"^│.{_row(kind, title)}")
        return found.string[: found.start()].partition("Waiting on you")[2].count("\n") - 1

    def select(self, kind, title):
        """Put the cursor on a waiting item. Without a move, a key for one that just changed is refused."""
        self.pane.keys("1", "g", *["Down"] * self.waits(kind, title))
        self.pane.wait(rf"^│▌{_row(kind, title)}")

    def confirm(self, key, title, text=""):
        """Press a key, wait for the dialog with this title, fill in its first field, and confirm it."""
        self.pane.keys(key)
        self.pane.wait(rf"(?s)╭─ {re.escape(title)}.*{_PREVIEW}")
        if text:
            self.pane.type(text)
            self.pane.wait(re.escape(text))
        self.pane.keys("Enter")
        self.pane.loses(_PREVIEW)

    def certify(self, agent):
        self.select("certify", agent)
        self.confirm("c", f"Certify {agent}")
        self.pane.wait(rf"\bcertified +{re.escape(agent)}")
