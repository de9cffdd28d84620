"""Typing, pasting and editing text."""

import sys

from support.screen import running
from support.terminal import Terminal

BULLETS = "Prices are:\n\n- whole cents\n- never negative"


def pasted(text):
    """As a terminal sends it."""
    return "\x1b[200~" + text.replace("\n", "\r") + "\x1b[201~"


def test_a_pasted_reason_reaches_the_agent_whole_and_the_editor_can_add_to_it(project, tmp_path):
    project.ticket(status="review")
    editor = tmp_path / "editor"
    editor.write_text(
        f"#!{sys.executable}\nimport sys\nopen(sys.argv[-1], 'a').write('From the editor.\\n')\n"
    )
    editor.chmod(0o755)
    with Terminal(["ctx-tui"], project.root, env={"EDITOR": str(editor)}) as terminal:
        terminal.sees("x send back")
        terminal.type("x")
        terminal.sees("ctrl+g editor")
        terminal.type(pasted("First line.\nSecond [b]line.") + "\nTyped third.")
        terminal.sees("Typed third.")
        terminal.confirm("\x07", "From the editor.")
    [message] = project.json("mail", "read", "--as", "helper_1")["messages"]
    assert "First line. Second [b]line. Typed third. From the editor." in message["claim"]


async def test_edit_and_approve_keeps_a_bullet_list(project):
    project.ctx("proposal", "new", "--title", "Prices", "--text", BULLETS, "--evidence", "tax.rate")
    async with running(project.root) as app:
        await app.confirm("E", "ctrl+j", *"- rounded")
    assert project.status()["claims"][0]["text"] == f"{BULLETS}\n- rounded"


def test_a_ticket_and_a_message_keep_the_lines_of_a_list(project):
    project.ctx("ticket", "new", "Round", "--objective", f"{BULLETS}\n## Notes", "--exit-gate", BULLETS)
    project.ctx("mail", "send", "--to", "helper_1", "--from", "helper_2", BULLETS)
    [ticket] = project.root.glob("context_compass/tickets/tasks/*round*")
    indented = "Prices are:\n    - whole cents\n    - never negative\n"
    assert f"## Objective\n{BULLETS}\n\\## Notes\n" in ticket.read_text()
    assert f"EXIT_GATE: {indented}" in ticket.read_text()
    assert f"CLAIM: {indented}" in (project.root / "context_compass/mailbox_board.md").read_text()


def test_a_paste_into_a_one_line_field_is_joined(project):
    with Terminal(["ctx-tui"], project.root) as terminal:
        terminal.sees("Nothing waits on you")
        terminal.type("n")
        terminal.sees("Title")
        terminal.confirm(pasted("Round the\ntotal\n"), "round_the_total")
    assert project.status()["tickets"][0]["title"] == "Round the total"


async def test_the_filter_line_has_a_cursor(repo):
    async with running(repo.root) as app:
        await app.press("/", *"tx cart", "ctrl+left", "left", "left", "a", "home", "delete", "T", "end", "s")
        assert app.board.pane.query_text == "Tax carts"
        await app.press("ctrl+left", "ctrl+w", "right", "ctrl+k")
        assert app.board.pane.query_text == "c"
