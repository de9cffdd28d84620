"""Git is missing, locked, damaged, or in the middle of a rebase."""

import subprocess

import pytest

from support import boards
from support.agent import Agent
from support.repo import Repo


@pytest.fixture
def busy(repo):
    boards.install(repo, "review")
    repo.write("README.md", "`tax.rate` returns 20.\n")
    repo.commit()
    return repo


def test_without_git_boards_and_the_gate_work_and_docs_say_why_not(busy, monkeypatch):
    busy.ctx("agent", "enable", "claude", "--yes")
    monkeypatch.setenv("PATH", str(busy.root / "nowhere"))
    status = busy.status()
    assert status["docs"] == [] and any("Install Git" in p["message"] for p in status["problems"])
    for command in (("docs", "status"), ("docs", "mark", "README.md")):
        assert "Git is not on PATH" in busy.ctx(*command, code=1).err
    assert "Install Git" in busy.ctx("doctor", code=1).out
    busy.ctx("ticket", "accept", "retry", "--yes")
    assert len(busy.status()["closed"]) == 1 and Agent(busy).edit() and not Agent(busy).certified().edit()


def test_gits_locks_stop_nothing_and_are_left_alone(busy):
    locks = [f".git/{name}.lock" for name in ("index", "HEAD", "config", "refs/heads/main")]
    for lock in locks:
        busy.write(lock, "held")
    busy.replace("app/tax.py", "20", "25")
    assert busy.doc("README.md")["status"] == "unchecked"
    for command in (("docs", "mark", "README.md"), ("init",), ("ticket", "accept", "retry")):
        busy.ctx(*command, "--yes")
    assert busy.doc("README.md")["status"] == "fresh" and {busy.read(lock) for lock in locks} == {"held"}


def test_a_damaged_index_is_named_and_the_boards_are_shown(busy):
    busy.write(".git/index", "not an index")
    status = busy.status()
    assert status["docs"] == [] and len(status["attention"]) == 1
    assert any("index" in p["message"] and "git status" in p["message"] for p in status["problems"])


def test_mid_rebase_a_conflicted_board_is_named_and_not_written_and_the_rebase_can_go_on(busy):
    for checkout, text in ((("-b", "side"), "Side."), (("main",), "Main.")):
        busy.git("checkout", "-q", *checkout)
        busy.replace(boards.ATTENTION, "Write the test.", text)
        busy.commit()
    assert subprocess.run(["git", "rebase", "side"], cwd=busy.root, capture_output=True).returncode == 1
    before = busy.files()
    assert "damaged" in busy.problem_codes() and busy.doc("README.md")["status"] == "fresh"
    assert "Resolve the conflict" in busy.ctx("ticket", "accept", "retry", "--yes", code=1).err
    assert busy.files() == before
    busy.propose()
    busy.git("checkout", "--theirs", boards.ATTENTION)
    busy.git("add", "-A")
    busy.git("-c", "core.editor=true", "rebase", "--continue")
    busy.ctx("ticket", "accept", "retry", "--yes")
    assert busy.json("ledger", "verify")["findings"] == []


def test_a_repository_that_git_distrusts_is_named_with_the_fix(busy, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    fix = f"git config --global --add safe.directory {busy.root}"
    assert fix in busy.ctx("doctor", code=1).out and fix in busy.ctx("docs", "status", code=1).err
    subprocess.run(fix.split(), check=True)
    assert "safe.directory" not in busy.ctx("doctor").out


@pytest.mark.parametrize(
    ("script", "told"), [("echo git version 2.25.1", "Git 2.25 is too old"), ("exit 1", "does not run")]
)
def test_a_git_that_cannot_serve_is_refused_and_the_boards_are_shown(
    busy, monkeypatch, tmp_path, script, told
):
    busy.write(tmp_path / "bin/git", f"#!/bin/sh\n{script}\n")
    (tmp_path / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    assert told in busy.ctx("docs", "status", code=1).err and told in busy.ctx("doctor", code=1).out
    assert len(busy.status()["attention"]) == 1


def test_reftable_shows_its_branch_and_a_bare_clone_finds_its_home(repo, tmp_path):
    clone = ["git", "clone", "-q", "--bare", "--ref-format=reftable", repo.root, tmp_path / "store"]
    if subprocess.run(clone, capture_output=True).returncode:
        pytest.skip("reftable needs Git 2.45")
    store, side, home = (Repo(tmp_path / name) for name in ("store", "side", "trunk"))
    store.git("worktree", "add", "-q", "-b", "side", str(side.root))
    store.git("worktree", "add", "-q", str(home.root), "main")
    assert (home.root / side.ticket()).exists()
    assert [each.context().workspace.branch() for each in (side, home)] == ["side", "main"]
    side.git("checkout", "-q", "--detach")
    assert side.context().workspace.branch() == side.git("rev-parse", "HEAD")[:7]
