"""The real app in a pane, driven by keys."""

import re

_PREVIEW = "enter confirm"


class App:
    def __init__(self, checkout):
        self.pane = checkout.desk.open("ctx-tui", cwd=checkout.root)
        self.pane.wait("Nothing waits on you")

    def waits(self, kind, title):
        """Wait for an item under "Waiting on you"."""
        self.pane.wait(rf"^│.{kind} +[^│]*{re.escape(title)}")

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
        self.waits("certify", agent)
        self.confirm("c", f"Certify {agent}")
        self.pane.wait(rf"\bcertified +{re.escape(agent)}")
