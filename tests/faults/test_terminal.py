"""However the app ends, the terminal is as it was."""

import re
import signal
import sys
from pathlib import Path

import pytest
from textual.events import Resize
from textual.geometry import Size

from ctx_tui.state.gate.prompts import is_app_open
from ctx_tui.state.repo import logs
from ctx_tui.state.repo.workspace import Workspace
from support import boards
from support.review import git_hook, sign_commits
from support.screen import running
from support.terminal import Terminal


@pytest.fixture
def busy(repo):
    boards.install(repo, "review")
    return repo


def with_fault(patch):
    script = f"import sys\ndef fail(*_, **__): raise KeyError('planted')\n{patch}\n"
    return [sys.executable, "-c", f"{script}from ctx_tui.app.main import main\nsys.exit(main())"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_restores_the_terminal_and_an_open_preview_writes_nothing(busy, number):
    before = busy.files()
    with Terminal(["ctx-tui"], busy.root) as terminal:
        terminal.sees("retry")
        terminal.type("a")
        terminal.sees("enter confirm")
        assert not terminal.is_restored
        terminal.process.send_signal(number)
        assert terminal.exit_code() == 128 + number and terminal.is_restored
    assert busy.files() == before


@pytest.mark.parametrize("signals", [True, False])
def test_closing_the_window_ends_the_app_so_that_hooks_stop_waiting_for_it(busy, signals):
    busy.ctx("agent", "enable", "claude", "--yes")
    workspace = Workspace.open(busy.root)
    with Terminal(["ctx-tui"], busy.root) as terminal:
        terminal.wait(lambda: any(workspace.local.glob("apps/*.lock")))
        terminal.close_window(signals=signals)
        terminal.process.wait(60)
    assert not is_app_open(workspace)


@pytest.mark.parametrize(
    "patch",
    [
        "from ctx_tui.app.tui.app import CtxApp; CtxApp._after_first_paint = fail",
        "from ctx_tui.state.details import kinds; kinds.describe = fail",
    ],
    ids=["handler", "worker"],
)
def test_an_unexpected_error_restores_the_terminal_and_names_its_log(busy, patch):
    with Terminal(with_fault(patch), busy.root, (400, 40)) as terminal:
        assert terminal.exit_code() == 1 and terminal.is_restored and b"Traceback" not in terminal.raw
    log = re.search(rb"Unexpected error: KeyError: 'planted'\. .* with (\S+\.log)", terminal.raw)[1]
    assert "in fail\n" in Path(log.decode()).read_text()


def test_an_error_that_repeats_is_logged_once(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    messages = {logs.log_unexpected(ValueError(text)) for text in ("one", "one", "two")}
    assert len(messages) == len(list(tmp_path.glob("*.log"))) == 2


def test_an_unexpected_error_is_still_told_if_its_log_cannot_be_written(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    assert logs.log_unexpected(ValueError("planted")) == "Unexpected error: ValueError: planted."


def test_the_app_follows_a_terminal_that_starts_tiny_and_is_dragged_to_size(busy):
    with Terminal(["ctx-tui"], busy.root, (1, 1)) as terminal:
        terminal.wait(lambda: b"\x1b]2;" in terminal.raw)
        for size in ((12, 4), (80, 24), (140, 40)):
            terminal.resize(size)
        terminal.sees("── 7 Proposals")
        terminal.sees("docs 0")
        assert terminal.quit() == 0 and terminal.is_restored


def test_the_terminal_has_the_last_word_when_its_sizes_are_reported_out_of_order(busy):
    patch = (
        "from textual.drivers.linux_driver import LinuxDriver\n"
        "LinuxDriver._get_terminal_size = lambda _: (80, 24)"
    )
    with Terminal(with_fault(patch), busy.root, (80, 24)) as terminal:
        terminal.sees("retry")
        terminal.resize((140, 40))
        terminal.sees("── 7 Proposals")


async def test_a_size_that_is_already_outdated_is_not_laid_out(busy):
    async with running(busy.root, (80, 24)) as app:
        await app.pilot.resize_terminal(140, 40)
        await app.wait(lambda: app.board.outer_size == (140, 40))
        app.board.post_message(Resize(Size(80, 24), Size(80, 24)))
        await app.pilot.pause()
        assert app.board.outer_size == (140, 40)


async def test_an_open_preview_outlives_tiny_sizes(busy):
    async with running(busy.root, (1, 1)) as app:
        await app.press("a")
        await app.wait(lambda: app.app.screen is not app.board)
        for size in ((12, 4), (2, 60), (200, 2), (80, 24)):
            await app.pilot.resize_terminal(*size)
            await app.wait(lambda size=size: app.app.screen.outer_size == app.board.outer_size == size)
            await app.pilot.pause()
        await app.confirm()
    assert len(busy.status()["closed"]) == 1


def test_at_the_watch_limit_the_app_says_so_and_still_follows_changes(repo):
    patch = (
        "import watchfiles\nfrom ctx_tui.state.repo import watch\nwatch.POLL_SECONDS = 0.1\n"
        "def refuse(*_, **__): raise OSError('OS file watch limit reached')\nwatchfiles.watch = refuse"
    )
    with Terminal(with_fault(patch), repo.root) as terminal:
        terminal.sees("Cannot watch files (OS file watch limit reached)")
        repo.request()
        terminal.sees("helper_1 asks to be certified")
        assert terminal.quit() == 0


def test_ctrl_c_after_a_signed_landing_has_moved_the_branch_does_not_call_it_cancelled(repo, tmp_path):
    sign_commits(repo, tmp_path / "key")
    repo.worktree("work").write("new.py", "a = 1\n")
    with Terminal(["ctx-tui"], repo.root) as terminal:
        git_hook(repo, "post-merge", f"kill -INT {terminal.process.pid}")
        for text, keys in (("q quit", "D"), ("Proof", "bwork\r"), ("a = 1", "a"), ("enter confirm", "\r")):
            terminal.sees(text)
            terminal.type(keys)
        terminal.sees("Landed on main")


def test_ctrl_c_in_the_editor_keeps_the_app_and_what_was_typed(busy, tmp_path):
    (editor := tmp_path / "editor").write_text("#!/bin/sh\nkill -INT $PPID $$\n")
    editor.chmod(0o755)
    with Terminal(["ctx-tui"], busy.root, env={"EDITOR": str(editor)}) as terminal:
        for text, keys in (("send back", "x"), ("enter confirm", "Too slow"), ("Too slow", "\x07")):
            terminal.sees(text)
            terminal.type(keys)
        terminal.sees("The editor ended with an error")
        terminal.type("\r")
        terminal.wait(lambda: "Too slow" in busy.read(f"context_compass/{boards.ticket_path('retry')}"))
