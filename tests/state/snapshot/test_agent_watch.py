"""The size of each agent's change, as the app keeps it current."""

import threading

import pytest

from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot import agent_watch
from ctx_tui.state.snapshot.reader import Reader
from support.agent import Agent
from support.repo import until


@pytest.fixture
def watch(project, monkeypatch):
    monkeypatch.setattr(agent_watch, "_COUNT_SECONDS", 0.02)
    monkeypatch.setattr(agent_watch, "_RECOUNT_SECONDS", 0)
    monkeypatch.setattr(agent_watch, "_REST_FACTOR", 0)
    project.ctx("agent", "enable", "claude", "--yes")
    project.commit()
    reader, stop = Reader(Workspace.open(project.root)), threading.Event()
    watch = agent_watch.AgentWatch(reader.workspace, reader.quick_snapshot, lambda: None, stop)
    watch.start()
    yield watch
    stop.set()


def test_a_change_is_counted_again_after_a_step_and_after_an_edit_by_another(project, watch):
    def sizes():
        return sorted(watch.change_sizes.values())

    work = project.worktree("work")
    Agent(project, session="home").send("prompt", prompt="Go")
    apart = Agent(work, session="apart")
    apart.send("prompt", prompt="Go")
    until(lambda: sizes() == [(0, 0), (0, 0)], sizes)
    work.write("new.py", "a = 1\nb = 2\n")
    apart.send("stop")
    until(lambda: sizes() == [(0, 0), (2, 0)], sizes)
    project.replace("app/tax.py", "20", "25")
    watch.files_changed()
    until(lambda: sizes() == [(1, 1), (2, 0)], sizes)
