"""A throwaway Git checkout on a desk, seen only through files and the `ctx-tui` command."""

import json

from real_hosts.driver import home
from real_hosts.driver.waiting import until


class Checkout:
    def __init__(self, desk, root):
        self.desk, self.root = desk, root

    @classmethod
    def create(cls, desk, name, hosts=("claude", "codex", "gemini", "copilot")):
        """With the boards and the hooks of `hosts`, committed. Every host trusts it."""
        checkout = cls(desk, desk.folder / name)
        checkout.root.mkdir()
        home.trust(desk.folder, checkout.root)
        (checkout.root / "tax.py").write_text("RATE = 20\n")
        checkout.git("init", "-q")
        checkout.commit()
        checkout.ctx("init")
        for host in hosts:
            checkout.ctx("agent", "enable", host, "--yes")
        checkout.commit()
        return checkout

    def __truediv__(self, path):
        return self.root / path

    def git(self, *arguments):
        return self.desk.run("git", *arguments, cwd=self.root)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "-m", "Change")

    def ctx(self, *arguments):
        return self.desk.run("ctx-tui", *arguments, cwd=self.root)

    def status(self):
        return json.loads(self.ctx("status", "--json"))

    def gate(self, **fields):
        """Wait for a gate with these values in `status --json`, and return it."""
        return until(
            lambda: next((gate for gate in self.status()["gates"] if fields.items() <= gate.items()), None),
            f"a gate with {fields}",
        )
