"""An isolated place to work: one network namespace, one tmux server, one home and one scripted model.

The network has only loopback and the environment is fresh. Files are not isolated.
"""

import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

from real_hosts.driver import home, namespace
from real_hosts.driver.model import Model
from real_hosts.driver.pane import Pane
from real_hosts.driver.waiting import PATIENCE, until

PORT = 8400  # each desk has a loopback of its own


class Desk:
    def __init__(self, folder, env, model):
        self.folder, self.env, self.model = folder, env, model

    def run(self, *command, cwd=None):
        """Run a command of the test's own and return its output. It is outside the namespace: no hosts."""
        done = subprocess.run(
            command,
            cwd=cwd or self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
        return done.stdout

    def tmux(self, *arguments):
        # -N: never start a server, since that one would be outside the namespace.
        return self.run("tmux", "-N", "-u", "-S", self.folder / "tmux", *arguments)

    def open(self, *command, cwd):
        """Run a command inside, in a new window that is named after it."""
        window = ("new-window", "-d", "-P", "-F", "#{pane_id}", "-n", command[0], "-c", cwd)
        return Pane(self.tmux, self.tmux(*window, "env", *command).strip())  # `env`: no shell reads it

    def panes(self):
        """Every pane, whoever opened it."""
        return [Pane(self.tmux, found) for found in self.tmux("list-panes", "-a", "-F", "#{pane_id}").split()]

    def window(self, name):
        """Wait for a window that something else opens, and return its pane."""
        return until(
            lambda: next((pane for pane in self.panes() if pane.format("window_name") == name), None),
            f"a window named {name}",
        )

    def report(self):
        """(title, text) for each screen, and for what each lane has heard."""
        screens = [(f"pane {pane.id}: {pane.format('window_name')}", pane.screen()) for pane in self.panes()]
        lanes = [
            (f"lane {lane.cue!r}", "\n".join(entry[:600] for entry in lane.log)) for lane in self.model.lanes
        ]
        return [(title, text) for title, text in (*screens, *lanes) if text]


def _listener_in_namespace(stack, folder, env):
    """Start the namespace. It lasts as long as our end of the socket pair is open."""
    ours, theirs = socket.socketpair()
    unshare = ["unshare", "--net"] if os.geteuid() == 0 else ["unshare", "--net", "--map-root-user"]
    command = [*unshare, sys.executable, "-I", namespace.__file__, str(PORT), folder / "tmux"]
    with theirs:
        holder = subprocess.Popen(command, cwd=folder, env=env, stdin=theirs, start_new_session=True)
    stack.callback(holder.wait, PATIENCE)
    stack.enter_context(ours).settimeout(PATIENCE)
    descriptors = socket.recv_fds(ours, 1, 1)[1]
    assert descriptors, "no network namespace could be made: see the captured stderr"
    return socket.socket(fileno=descriptors[0])


@contextmanager
def open_desk(folder):
    """The folder must be empty, and its path short: sockets are made in it."""
    env = home.furnish(folder, f"http://127.0.0.1:{PORT}")
    with ExitStack() as stack:
        model = stack.enter_context(Model(_listener_in_namespace(stack, folder, env)))
        threading.Thread(target=model.serve_forever, daemon=True).start()
        stack.callback(model.shutdown)
        desk = Desk(folder, env, model)
        until((folder / "tmux").exists, "the tmux server")
        desk.tmux("new-session", "-d", "-n", "idle", "cat")
        yield desk
