"""A running host: its pane, and its lane of the model."""

import re

from real_hosts.driver.steps import Mcp, Say
from real_hosts.driver.waiting import until

_BUSY = r"esc (to )?(interrupt|cancel)"
_PROMPT_LINE = re.compile(r"^\s*[❯›>](?:[^\S\n]+(.*))?$", re.MULTILINE)


class Session:
    def __init__(self, pane, lane):
        self.pane, self.lane = pane, lane

    @classmethod
    def start(cls, checkout, *command, prompt):
        """The prompt is the command's last word, and the lane's cue."""
        lane = checkout.desk.model.lane(prompt)
        command += ("-i",) if command[0] == "copilot" else ()
        return cls(checkout.desk.open(*command, prompt, cwd=checkout.root), lane).begin()

    def begin(self):
        """Wait until the host's first prompt has reached the model."""
        until(lambda: self._trust_hooks() or self.lane.context, "the host's first request")
        return self

    def _trust_hooks(self):
        """Codex has new hooks reviewed. It drops early keys, and each of these is safe to repeat."""
        if choice := self.pane.shows(r"^(›?)\s*(\d)\. Trust all and continue"):
            self.pane.keys("Enter" if choice[1] else choice[2])

    def reach_server(self):
        """Call our MCP server until it answers: a host's first request does not wait for it to start."""
        until(lambda: "gate request" in self.lane.do(Mcp("onboard")), "an answer from our MCP server")

    def end_turn(self, text):
        """The text must be new to the screen."""
        self.lane.play(Say(text))
        self.pane.wait(re.escape(text))
        self.wait_idle()

    def wait_idle(self):
        self.pane.loses(_BUSY)

    def send(self, line):
        """Enter a short prompt or a slash command. An Enter right after a paste may be ignored."""
        self.pane.type(line)
        until(lambda: self.draft() == line, f"{line!r} on the input line")
        if line == "/compress":  # Enter takes the first of Gemini's suggestions, which lag behind the line
            self.pane.wait(r"(?s)\A(?!.*\bclear  ).*Compresses the context")
        until(lambda: self.draft() != line or self.pane.keys("Enter"), f"the host to take {line!r}")

    def draft(self):
        """The text on the input line, which is the lowest with a prompt mark. It may be the host's hint."""
        lines = _PROMPT_LINE.findall(self.pane.screen())
        return lines[-1].strip() if lines else ""

    def compact(self, command="/compact"):
        before = self.lane.summaries
        self.send(command)
        until(lambda: self.lane.summaries > before, "a request for a summary")
        self.wait_idle()
