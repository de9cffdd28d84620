"""The clock jumps between two steps."""

import os
import time
from datetime import timedelta

import pytest

from ctx_tui.state.gate import caller, run_files
from ctx_tui.state.repo import times
from support import boards
from support.agent import Agent


@pytest.fixture(params=[-400, 400], ids=["back", "ahead"])
def jump(request, monkeypatch):
    def by_days():
        moment = times.now() + timedelta(days=request.param)
        monkeypatch.setattr(times, "now", lambda: moment)

    return by_days


def test_undo_and_the_ledger_keep_their_order(repo, jump):
    ticket = boards.install(repo)
    for priority in ("p0", "p1", "p2"):
        repo.ctx("ticket", "priority", "retry", priority)
        jump()
    repo.ctx("undo", "--yes")
    assert "Priority: p1" in repo.read(ticket)
    report = repo.json("ledger", "verify")
    assert (report["entries"], report["findings"]) == (4, [])


def test_each_question_waits_until_it_is_answered(repo, jump):
    boards.install(repo)
    for question in ("First?", "Second?", "Third?"):
        repo.ctx("ticket", "note", "retry", "--type", "DECISION_REQUEST", "--claim", question)
        jump()
        [(kind, title)] = repo.inbox()
        assert kind == "answer" and question in title
        repo.ctx("ticket", "answer", "retry", "Yes.", "--yes")
        jump()
        assert repo.inbox() == []


def test_the_later_vouch_counts(repo, jump):
    repo.write("README.md", "`tax.rate` is the rate.\n")
    repo.ctx("docs", "mark", "README.md")
    jump()
    repo.replace("app/tax.py", "20", "25")
    repo.ctx("docs", "mark", "README.md")
    assert repo.doc("README.md")["status"] == "fresh"
    repo.replace("app/tax.py", "25", "20")
    assert repo.doc("README.md")["status"] == "needs-verification"


def test_a_jump_neither_grants_nor_ends_a_certification(repo, jump):
    repo.ctx("agent", "enable", "claude", "--yes")
    agent = Agent(repo).certified()
    jump()
    assert not agent.edit() and Agent(repo, session="s2").edit()
    agent.send("PreCompact")
    jump()
    assert agent.edit()


@pytest.mark.parametrize("hours", [-1, 1])
def test_a_call_announced_before_a_jump_names_no_caller(tmp_path, hours):
    run_files.expect_call(str(tmp_path), "run", ["status"])
    [path] = tmp_path.glob(".ctx/local/calls/*")
    os.utime(path, (time.time() + hours * 3600,) * 2)
    assert caller.claim_call(tmp_path, ["status"]) == "" and not path.exists()
