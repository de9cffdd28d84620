"""Git is missing, locked, damaged, or in the middle of a rebase."""

import subprocess

import pytest

from support import boards
from support.agent import Agent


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
    assert busy.doc("README.md")["status"] == "needs-verification"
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
