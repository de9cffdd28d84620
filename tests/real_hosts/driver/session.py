"""A running host: its pane, and its lane of the model."""

import re

from real_hosts.driver import dialogs
from real_hosts.driver.steps import Say
from real_hosts.driver.waiting import until

_BUSY = r"esc to (interrupt|cancel)"


class Session:
    def __init__(self, pane, lane):
        self.pane, self.lane = pane, lane

    @classmethod
    def start(cls, checkout, *command, prompt):
        """The prompt is the command's last word, and the lane's cue."""
        lane = checkout.desk.model.lane(prompt)
        return cls(checkout.desk.open(*command, prompt, cwd=checkout.root), lane).begin()

    def begin(self):
        """Answer the host's opening dialogs until its first prompt has reached the model."""
        until(lambda: dialogs.advance(self.pane) or self.lane.context, "the host's first request")
        return self

    def end_turn(self, text):
        """The text must be new to the screen."""
        self.lane.play(Say(text))
        self.pane.wait(re.escape(text))
        self.wait_idle()

    def wait_idle(self):
        self.pane.loses(_BUSY)

    def send(self, line):
        """Enter a short prompt or a slash command."""
        self.pane.type(line)
        self.pane.wait(rf"^\s*[❯›>]\s+{re.escape(line)}\s*$")
        self.pane.keys("Enter")

    def compact(self, command="/compact"):
        before = self.lane.summaries
        self.send(command)
        until(lambda: self.lane.summaries > before, "a request for a summary")
        self.wait_idle()
