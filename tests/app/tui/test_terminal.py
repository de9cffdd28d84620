"""The installed command in a real pseudo-terminal, while other processes write."""

import os
import shutil
from pathlib import Path

import pytest

from support.repo import ATTESTATION
from support.review import sign_commits
from support.terminal import Terminal

ALTERNATE_SCREEN_OFF = b"\x1b[?1049l"


def test_changes_appear_and_certify_approve_and_sync_take_effect(project):
    def elsewhere(*arguments, stdin=""):
        return project.spawn(*arguments).communicate(stdin)[0]

    with Terminal(["ctx-tui"], project.root / "app") as terminal:
        terminal.sees("Nothing waits on you")
        request = elsewhere("gate", "request", "--role", "engineer", stdin=ATTESTATION).split()[-1]
        waiting = project.spawn("gate", "wait", request)
        terminal.sees("helper_1 asks to be certified")
        terminal.wait(lambda: terminal.screen.title.startswith("(1) ") and b"\x07" in terminal.raw)
        terminal.confirm("c", "Certify helper_1")
        assert "CERTIFY: APPROVED" in waiting.communicate(timeout=30)[0]

        elsewhere(
            "proposal", "new", "--title", "Tax is flat", "--text", "It is 20.", "--evidence", "tax.rate"
        )
        terminal.sees("return 20")
        terminal.confirm("a", "Note (optional)")
        assert project.status()["proposals"][0]["status"] == "approved"

        project.write("billing/invoice.py", "x = 1\n")
        terminal.sees("Sync will write")
        terminal.confirm("s", "edit .slate/")
        assert "`billing/`" in project.read(".slate/architecture.md")
        assert terminal.quit() == 0 and ALTERNATE_SCREEN_OFF in terminal.raw


def test_escape_sequences_in_files_never_reach_the_terminal(repo):
    nasty = "list[int] [/] \x1b]0;stolen\x07\x1b[2J\x9b31m"
    repo.json("gate", "request", "--name", nasty, stdin=nasty)
    with Terminal(["ctx-tui"], repo.root, (80, 24), {"NO_COLOR": "1"}) as terminal:
        terminal.sees("list[int] [/] ␛]0;stolen␇")
        terminal.confirm("c", "enter confirm")
        terminal.sees("✓ Certify list[int] [/]")
        assert (
            terminal.quit() == 0 and b"\x1b]0;stolen" not in terminal.raw and b"\xc2\x9b" not in terminal.raw
        )


def test_the_editor_opens_at_the_line_and_the_app_comes_back(repo):
    repo.write("README.md", "# Shop\n\nSee `lib/text.py`.\n")
    repo.write("../editor", '#!/bin/sh\necho "$@" > ../opened\n')
    (repo.root.parent / "editor").chmod(0o755)
    repo.commit()
    repo.remove("lib/text.py")
    with Terminal(["ctx-tui"], repo.root, env={"EDITOR": str(repo.root.parent / "editor")}) as terminal:
        terminal.sees("e edit")
        terminal.type("e")
        terminal.wait(lambda: terminal.raw.count(b"\x1b[?1049h") == 2)
        assert repo.read("../opened") == f"+3 {repo.root}/README.md\n" and terminal.quit() == 0


def test_a_humans_command_shows_its_plan_and_asks(repo):
    key = repo.request()
    for answer, state in (("", "pending"), ("y", "certified")):
        with Terminal(["ctx-tui", "gate", "certify", key], repo.root) as terminal:
            terminal.sees("Go ahead? [y/N]")
            assert "Certify helper_1" in terminal.text
            terminal.type(f"{answer}\n")
            terminal.wait(lambda: terminal.process.poll() is not None)
        assert repo.status()["gates"][0]["state"] == state


def test_what_to_do_after_enabling_a_host_is_on_screen_at_the_question(project):
    with Terminal(["ctx-tui", "agent", "enable", "claude"], project.root) as terminal:
        terminal.sees("Go ahead? [y/N]")
        assert "Trust this folder" in terminal.text


def test_the_demo_plays_through_a_reply_and_a_compaction_and_cleans_up(tmp_path):
    with Terminal(["ctx-tui", "demo"], tmp_path) as terminal:
        terminal.sees("Scripted agents")
        terminal.sees("✓ the hook is in force")
        terminal.confirm("c", "Certify helper_1")
        terminal.confirm("7a", "Note (optional)")
        terminal.sees("approved Retries")
        terminal.confirm("s", "edit .slate/modules.md")
        terminal.loses("1 stale")
        terminal.sees("finished helper_1")
        terminal.type("1/finished\r")
        terminal.sees("Each line can differ")
        terminal.confirm("rOnce", "Message helper_1: Once")
        terminal.type("5")
        terminal.sees("After compaction")
        terminal.sees("✓ ticket is open")
        assert terminal.quit() == 0
    assert not list(Path(os.environ["TMPDIR"]).glob("ctx-tui-*"))


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="signing needs ssh-keygen")
def test_a_signed_landing_has_the_terminal_and_gives_it_back(repo, tmp_path):
    sign_commits(repo, tmp_path / "key")
    repo.worktree("work").write("new.py", "a = 1\n")
    with Terminal(["ctx-tui"], repo.root) as terminal:
        terminal.sees("Nothing waits on you")
        terminal.type("Dbwork\r")
        terminal.sees("a = 1")
        terminal.confirm("a", "Land work on main")
        terminal.sees("Landed on main")
        terminal.type("\r")
        terminal.sees("Waiting on you")
        assert terminal.quit() == 0
    assert "SSH SIGNATURE" in repo.git("cat-file", "commit", "main")
