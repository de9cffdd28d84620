"""A tmux server of the test's own, with a small host on its PATH."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.repo import until


class Server:
    def __init__(self, repo, folder):
        self.repo, self.socket = repo, str(folder / "socket")
        host = folder / "claude"
        host.write_text(f"#!{sys.executable}\n{Path(__file__).with_name('small_host.py').read_text()}")
        host.chmod(0o755)
        self.env = {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
        pane = self("-f", os.devnull, "new-session", "-d", "-P", "-F", "#{pane_id}", "-x", "120", "cat")
        self.env |= {"TMUX": f"{self.socket},1,0", "TMUX_PANE": pane}

    def __call__(self, *words):
        command = ["tmux", "-u", "-S", self.socket, *words]
        return subprocess.check_output(command, env=os.environ | self.env, text=True).strip()

    def start_host(self, *prompt):
        pane = self(
            "new-window", "-d", "-P", "-F", "#{pane_id}", "-c", self.repo.root, "env", "claude", *prompt
        )
        self.wait(pane, "Ask me anything")
        return pane

    def wait(self, pane, text):
        until(lambda: text in self("capture-pane", "-p", "-t", pane), f"{text} in the pane")

    def enter(self, pane, text):
        self("send-keys", "-t", pane, "-l", text)
        self.wait(pane, text)
        self("send-keys", "-t", pane, "Enter")

    def fact(self, pane, name):
        return self("display-message", "-p", "-t", pane, f"#{{{name}}}")

    def heard(self):
        log = Path.home() / "heard"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


@contextmanager
def tmux_server(repo):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path must be short
        server = Server(repo, Path(folder))
        try:
            yield server
        finally:
            server("kill-server")
