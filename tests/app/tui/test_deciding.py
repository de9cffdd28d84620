"""The way from a key to a decision."""

import gc
import threading

import pytest

from ctx_tui.state.details import kinds
from support import boards
from support.agent import Agent
from support.screen import running


@pytest.fixture
def denied(project):
    project.ctx("agent", "enable", "claude", "--yes")
    agent = Agent(project)
    assert agent.edit()
    return agent


async def test_an_attestation_that_arrives_during_the_preview_is_shown_and_certified(denied):
    async with running(denied.repo.root, (80, 24)) as app:
        await app.sees("agents 1 waiting")
        await app.press("c")
        await app.sees("claude_1", "enter confirm")
        assert "space tick" not in app.text  # the name has the focus
        denied.request()
        await app.sees("Its attestation has just arrived.", "Certify helper_1")
        await app.confirm()
    assert not denied.edit()


async def test_a_compaction_during_the_preview_is_not_certified(denied):
    denied.request()
    async with running(denied.repo.root) as app:
        await app.press("c")
        await app.sees("Certify helper_1")
        denied.send("PreCompact")
        await app.press("enter")
        await app.sees("no longer stands")
    assert denied.edit()


async def test_an_agent_field_submits_the_name_that_it_shows(project):
    project.ticket("retry")
    for name in ("claude_10", "claude_1"):
        project.ctx("mail", "check-in", "--as", name)
    async with running(project.root) as app:
        await app.press("2", "A")
        await app.sees("claude_1, claude_10", "→ complete")
        await app.confirm(*"cl")
        assert project.status()["attention"][0]["agent_name"] == "claude_1"
        await app.wait(lambda: app.board.subjects[0].agents == ("claude_1",))
        await app.confirm("A", *"cl", "space")
    assert project.status()["attention"][0]["agent_name"] == "cl"


async def test_a_blocked_agent_is_announced_and_reached_from_another_pane(project):
    project.propose()
    async with running(project.root, (80, 24)) as app:
        await app.press("j", "6")
        project.ctx("gate", "ask", "Which port?")
        await app.sees("Blocked:")
        await app.press("1")
        assert app.board.pane.current.tag == "answer"
        await app.press("j", "6")
        await app.confirm("r", "8")
    assert project.inbox() == [("approve", project.status()["proposals"][0]["title"])]


async def test_the_preview_of_accepting_leads_with_what_speaks_against_it(repo):
    boards.install(repo, "review", notes=boards.note("FACT", "Flat.", rest="  EVIDENCE: app/gone.py:1\n"))
    async with running(repo.root, (80, 24)) as app:
        await app.press("a")
        await app.sees("enter confirm", "Before you accept retry", "✗ evidence: 1 gone")


async def test_a_slow_detail_shows_no_other_item_and_holds_up_none(project, monkeypatch, caplog):
    for title in ("First", "Slow", "Third"):
        project.ctx(
            "proposal", "new", "--title", title, "--text", f"{title} words.", "--evidence", "Makefile"
        )
    may_finish, read = threading.Event(), kinds.describe

    def read_or_fail_late(reader, snapshot, subject):
        if subject.title == "Slow" and may_finish.wait(30):
            raise KeyError("planted")
        return read(reader, snapshot, subject)

    monkeypatch.setattr(kinds, "describe", read_or_fail_late)
    async with running(project.root) as app:
        titles = [row.title for row in app.board.pane.rows]
        await app.press(*"j" * titles.index("Slow"))
        await app.sees("─ Slow ─", "Reading…")
        await app.press("j" if titles[-1] != "Slow" else "k")
        await app.wait(lambda: app.board.pane.current.title in app.board.detail.detail.title)
        await app.loses("Reading…")
        may_finish.set()
        await app.press("R")
    gc.collect()
    assert "never retrieved" not in caplog.text
