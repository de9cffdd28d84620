"""One pane of a desk's tmux server."""

import re

from real_hosts.driver.waiting import until


class Pane:
    def __init__(self, tmux, pane_id):
        self._tmux, self.id = tmux, pane_id

    def screen(self):
        return self._tmux("capture-pane", "-p", "-t", self.id).rstrip()

    def shows(self, pattern):
        return re.search(pattern, self.screen(), re.MULTILINE)

    def wait(self, pattern):
        return until(lambda: self.shows(pattern), f"{pattern!r} in pane {self.id}")

    def loses(self, pattern):
        until(lambda: not self.shows(pattern), f"{pattern!r} to leave pane {self.id}")

    def keys(self, *names):
        """Press keys by their tmux names: `c`, `Enter`, `Escape`, `Down`, `C-c`."""
        self._tmux("send-keys", "-t", self.id, *names)

    def type(self, text):
        """Paste text. A host that has to guess where fast typing ends takes the next Enter for a new line."""
        self._tmux("set-buffer", "-b", self.id, "--", text)
        self._tmux("paste-buffer", "-d", "-p", "-b", self.id, "-t", self.id)

    def format(self, name):
        """One of tmux's facts about the pane, such as `pane_pid` or `window_name`."""
        return self._tmux("display-message", "-p", "-t", self.id, f"#{{{name}}}").strip()

    def exit_code(self):
        return int(until(self._dead_status, f"the end of pane {self.id}"))

    def _dead_status(self):
        # tmux can miss the end of a child until another one ends. It can miss this one's too, hence -b.
        self._tmux("run-shell", "-b", "true")
        return self.format("pane_dead_status")
