import pytest

from ctx_tui.app.tui.notifications import desktop_notification
from ctx_tui.app.tui.screens.heights import FOLDED, share_height
from support.agent import Agent
from support.repo import until
from support.screen import running
from support.terminal import Terminal
from support.tmux import tmux_server


@pytest.fixture
def hooked(project):
    project.ctx("agent", "enable", "claude", "--yes")
    project.commit()
    return project


async def test_a_finished_turn_is_drawn_as_markdown_and_replied_to(hooked):
    agent = Agent(hooked).certified()
    agent.send("prompt", prompt="Fix the tax")
    agent.shell("make lint")
    hooked.append("app/tax.py", "A = 1\nB = 2\n")
    async with running(hooked.root) as app:
        await app.sees("helper_1  Bash make lint", "+2 -0")
        agent.send("stop", last_assistant_message="**Which** <one>?\n\n- [red]a[/]\n- [b](http://b.invalid)")
        await app.sees("finished helper_1", "Which <one>?", "• [red]a[/]", "http://b.invalid", "app/tax.py")
        await app.press("5")
        await app.sees("Recent turns", "● Fix the tax", "│ Bash make lint")
        await app.confirm("1", "r", *"Both")
        await app.sees("Not delivered to helper_1 yet")
        assert "✓" not in app.text
        assert "Both" in agent.send("prompt", prompt="Go on")["hookSpecificOutput"]["additionalContext"]
        await app.loses("finished helper_1")


async def test_a_turn_that_our_hook_began_and_that_has_no_last_message(hooked):
    agent = Agent(hooked).certified()
    wrapped = "<task-notification>\n<reminder>\nStop hook: Relayed by ctx-tui:\nGo on\n</reminder>"
    agent.send("prompt", prompt=wrapped)
    agent.send("stop")
    async with running(hooked.root) as app:
        await app.sees("finished helper_1 ", "Its host gave no last message.")
        await app.press("5")
        await app.sees("● Relayed by ctx-tui: Go on ")
        assert "reminder" not in app.text
        agent.send("SessionEnd")
        await app.sees("helper_1 has ended")
        assert "in force" not in app.text


async def test_the_way_to_an_agent_is_offered_before_its_first_hook(hooked, monkeypatch):
    hooked.ctx("ticket", "new", "Fix it", "--agent", "claude_1")
    monkeypatch.setattr("ctx_tui.state.gate.tmux.own_socket", lambda: "socket")
    async with running(hooked.root) as app:
        await app.press("2")
        await app.sees("W go to its terminal")


async def test_the_cursor_lands_on_a_new_ticket(hooked):
    hooked.ticket("An older one")
    async with running(hooked.root) as app:
        await app.confirm("2", "n", *"Newer", "tab", *"Why", "tab", *"Green")
        await app.confirm("A", *"helper_9 ")
    ticket = next(each for each in hooked.status()["tickets"] if each["title"] == "Newer")
    assert (ticket["metadata"]["agent_name"], ticket["contract"]["exit_gate"]) == ("helper_9", "Green")
    assert "## Objective\nWhy\n" in hooked.read(f"context_compass/{ticket['path']}")


def test_a_finished_turn_rings_once_and_not_while_its_pane_is_in_front(hooked):
    with tmux_server(hooked) as server, Terminal(["ctx-tui"], hooked.root) as app:
        pane = server.start_host()
        app.sees("claude_1")
        server.enter(pane, "First")
        app.wait(lambda: b"]9;" in app.raw)
        server("select-window", "-t", pane)
        with Terminal(["tmux", "-S", server.socket, "attach"], hooked.root) as viewer:
            viewer.sees("Ask me anything")
            server.enter(pane, "Second")
            until(lambda: len(server.heard()) == 2)
            server.wait(pane, "Ask me anything")
            Agent(hooked, session="other").edit()
            app.wait(lambda: b"Blocked: claude_2" in app.raw)
        assert app.raw.count(b"Finished: claude_1") == 1


def test_a_notification_holds_no_control_character_of_an_agents():
    assert (
        desktop_notification("a", "b\x1b\\\x07;c", {"VTE_VERSION": "1"}) == "\x1b]777;notify;a;b␛\\␇,c\x1b\\"
    )


@pytest.mark.parametrize("rows", [(0,) * 7, (50,) * 7, (3, 4, 0, 90, 0, 1, 0)])
@pytest.mark.parametrize("height", [25, 38])
def test_all_panes_fit_and_only_an_empty_one_folds_while_there_is_room(rows, height):
    for focused in range(7):
        heights = share_height(height, rows, focused)
        assert sum(heights) == height
        assert heights[focused] >= min(rows[focused], 8) + 2
        assert all(
            each == FOLDED for index, each in enumerate(heights) if not rows[index] and index != focused
        )
        assert height < 30 or all(each > FOLDED for index, each in enumerate(heights) if rows[index])
