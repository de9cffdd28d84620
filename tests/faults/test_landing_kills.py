"""A kill at any step of a landing loses nothing, and landing again finishes it."""

import shutil
import subprocess
from unittest import mock

import pytest

from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review.landing_note import recover
from support import boards
from support.crash import before_each_change
from support.review import checkout_state, configure, land

_NO_STEP = {"objects", "logs", "cache", "journal", "ledger", "undo", "runs"}
"""Git's objects, and what the journal writes, whose every step `test_kills.py` tries."""


@pytest.fixture
def work(repo):
    boards.install(repo, "review")
    repo.commit()
    made = repo.worktree("retry")
    made.write("staged.py", "a = 1\n")
    made.git("add", "staged.py")
    made.append("app/cart.py", "# unstaged\n")
    repo.write("other.py", "b = 2\n")
    repo.commit("Other work")
    repo.append("lib/text.py", "# the human's\n")
    return made


def copies_at_each_step(folder, store, action):
    """What a kill before each Git command and each write would leave on disk, from one run."""
    copies, states, real = [], [], subprocess.Popen._execute_child
    is_copying = False

    def keep():
        nonlocal is_copying
        if is_copying:
            return
        is_copying = True
        files = (path for path in folder.rglob("*") if path.is_file() and _NO_STEP.isdisjoint(path.parts))
        state = {path: path.read_bytes() for path in files if "tmp" not in path.name}
        if state not in states[-1:]:
            states.append(state)
            copies.append(shutil.copytree(folder, store / str(len(copies)), symlinks=True))
        is_copying = False

    def start(process, *arguments):
        keep()
        return real(process, *arguments)

    with mock.patch.object(subprocess.Popen, "_execute_child", start), before_each_change(keep):
        action()
    return copies


def assert_landed_once(repo, work):
    assert repo.git("diff", "--name-only", "main^", "main").split() == ["app/cart.py", "staged.py"]
    assert repo.git("log", "-1", "--format=%s", "main^") == "Other work"
    assert repo.git("diff", "HEAD", "--name-only", "--", "app", "lib", "*.py") == "lib/text.py"
    assert work.git("branch", "--show-current") == "retry" and not work.git("status", "--short")
    assert "accept" not in dict(repo.inbox()) and list(repo.root.glob("*/tickets/*/completed/*retry*"))


def test_a_kill_at_each_step(repo, work, tmp_path, tmp_path_factory):
    configure(repo, checks=["true"])
    before = repo.git("rev-parse", "main"), checkout_state(work)
    copies = copies_at_each_step(tmp_path, tmp_path_factory.mktemp("steps"), lambda: land(repo, "retry"))
    outcomes = []
    for copy in copies:
        for path in [path for path in tmp_path.rglob("*") if not path.is_dir()]:
            path.unlink()  # the folders stay, as a clone is known by its inode
        shutil.copytree(copy, tmp_path, symlinks=True, dirs_exist_ok=True)
        recover(Workspace.open(repo.root))
        outcomes.append(repo.git("rev-parse", "main") != before[0])
        assert outcomes[-1] or checkout_state(work) == before[1], copy
        if outcomes[-1] or copy in copies[::4]:
            land(repo, "retry")
            assert_landed_once(repo, work)
    assert outcomes.count(False) > 8 and outcomes.count(True) > 4


def test_a_real_kill_while_the_checks_run_keeps_an_edit_made_afterwards(repo, work):
    configure(repo, checks=["kill -9 $PPID"])
    with repo.spawn("land", "retry", "--yes") as process:
        assert process.wait() == -9
    work.append("staged.py", "# written since\n")
    configure(repo, checks=[])
    land(repo, "retry")
    assert_landed_once(repo, work)
    assert repo.read("staged.py") == "a = 1\n# written since\n"
