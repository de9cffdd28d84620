"""A real Git repository, and ways to run our commands in it."""

import io
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from ctx_tui.app.main import main
from ctx_tui.state.actions.context import Context
from ctx_tui.state.repo.plan import Actor
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot.reader import Reader

PROJECT = Path(__file__).parents[2]

TAX = """CAP = 500


def rate():
    return 20


def limit():
    return CAP


def label():
    return "tax"
"""
FILES = {
    "Makefile": "test:\n\tpytest\nlint:\n\truff check\n",
    "app/tax.py": TAX,
    "app/cart.py": "import lib.text\n\n\ndef total(prices):\n    return sum(prices)\n",
    "lib/text.py": "def shout(text):\n    return text.upper()\n",
}
ATTESTATION = """ONBOARD: COMPLETE
AGENT_NAME: helper_1
ROLES:
- general: Findings go in the ticket first.
- engineer: I read a file whole before I change it.
NO_ACTION_TAKEN_YET: true
"""


def shared(path):
    found = PROJECT.parent / "shared" / path
    if not found.exists():
        pytest.skip(f"the sample {path} is not beside this checkout")
    return found


def until(condition, what="the condition", seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.02)
    return value


@dataclass
class Result:
    code: int
    out: str
    err: str


class Repo:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, files=FILES):
        repo = cls(root)
        repo.root.mkdir(parents=True)
        repo.git("init", "-q")
        for path, text in files.items():
            repo.write(path, text)
        repo.commit()
        return repo

    def copy(self, root):
        copy = Repo(shutil.copytree(self.root, root, symlinks=True))
        copy.git("update-index", "-q", "--refresh")  # the index holds the original's inodes
        return copy

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def append(self, path, text):
        self.write(path, self.read(path) + text)

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new, 1))

    def remove(self, path):
        (self.root / path).unlink()

    def copy_in(self, folder, name):
        shutil.copytree(folder, self.root / name, copy_function=shutil.copyfile)
        for path in (self.root / name, *(self.root / name).rglob("*/")):
            path.chmod(0o755)

    def files(self, folder="."):
        """Every file and its bytes, less Git's own and our local state."""
        paths = (path for path in (self.root / folder).rglob("*") if path.is_file())
        named = ((path.relative_to(self.root).as_posix(), path) for path in paths)
        return {
            name: path.read_bytes() for name, path in named if not name.startswith((".git/", ".ctx/local/"))
        }

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, subject="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)

    def worktree(self, name):
        self.git("worktree", "add", "-q", "-b", name, str(self.root.parent / name))
        return Repo(self.root.parent / name)

    def clone(self, name, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), str(self.root.parent / name))
        return Repo(self.root.parent / name)

    def ctx(self, *arguments, code=0, stdin="", env=None):
        """Run a command in this process, which is quick. `spawn` starts a real one."""
        out, err, piped = io.StringIO(), io.StringIO(), io.TextIOWrapper(io.BytesIO(stdin.encode()))
        with (
            redirect_stdout(out),
            redirect_stderr(err),
            mock.patch.object(sys, "stdin", piped),
            mock.patch.object(sys, "argv", ["ctx-tui", *map(str, arguments)]),
            mock.patch.dict(os.environ, env or {}),
            chdir(self.root),
        ):
            try:
                status = main()
            except SystemExit as stop:
                status = stop.code
        assert "Unexpected error" not in err.getvalue(), Path(err.getvalue().split()[-1][:-1]).read_text()
        assert code in (status, None), out.getvalue() + err.getvalue()
        return Result(status, out.getvalue(), err.getvalue())

    def json(self, *arguments, **options):
        return json.loads(self.ctx(*arguments, "--json", **options).out)

    def spawn(self, *arguments, env=None):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            ["ctx-tui", *arguments], cwd=self.root, text=True, env=os.environ | (env or {}), **pipes
        )

    def status(self):
        return self.json("status")

    def inbox(self):
        return [(item["kind"], item["title"]) for item in self.status()["inbox"]]

    def problem_codes(self):
        return {problem["code"] for problem in self.status()["problems"]}

    def doc(self, name):
        return next(doc for doc in self.json("docs", "status") if name in (doc["doc"], doc["path"]))

    def context(self, name="Tester", human=True):
        return Context(Reader(Workspace.open(self.root)), Actor(name, human))

    def request(self, name="helper_1", **options):
        return self.json(
            "gate", "request", "--name", name, "--role", "engineer", stdin=ATTESTATION, **options
        )["id"]

    def propose(self, title="Tax is 20", evidence="app/tax.py:4-5"):
        return self.json(
            "proposal", "new", "--title", title, "--text", "It is flat.", "--evidence", evidence
        )["id"]

    def ticket(self, title="Fix rounding", status=None, agent="helper_1"):
        """Create a ticket as an agent, and return its path in the repository."""
        made = self.json("ticket", "new", title, "--agent", agent, "--author", agent)
        if status:
            self.ctx(
                "ticket", "status", made["work_item"], status, "--reason", "It is so.", "--author", agent
            )
        return f"context_compass/{made['path']}"
