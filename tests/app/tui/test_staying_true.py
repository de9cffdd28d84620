"""The screen never says more than has been read, and catches up with whatever it missed."""

import threading

import pytest

from ctx_tui.app.tui.launch import open_app
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.snapshot import live
from ctx_tui.state.snapshot.reader import PARTIAL_BYTES, Reader
from support import boards
from support.boards import ATTENTION, attention, note, row
from support.screen import Session, running


@pytest.fixture
def no_timer(monkeypatch):
    """So that only a file event can bring the news."""
    monkeypatch.setattr(live, "TICK_SECONDS", 600)


async def test_the_detail_follows_an_edit_to_the_code_that_it_quotes(repo, no_timer):
    repo.ticket("retry")
    repo.ctx(
        "ticket", "note", "retry", "--type", "MEASURE", "--claim", "Flat", "--evidence", "app/tax.py:4-5"
    )
    repo.ctx("ticket", "status", "retry", "review", "--reason", "Done")
    async with running(repo.root) as app:
        for old, new in (("20", "25"), ("25", "30"), ("30", "35")):
            await app.sees(f"return {old}")
            repo.replace("app/tax.py", old, new)
        await app.sees("return 35")
        assert "unchanged" not in app.text


async def test_an_install_in_an_ignored_folder_is_watched(repo, no_timer):
    repo.write(".gitignore", "notes/\n")
    repo.write(f"notes/{ATTENTION}", attention(row("first")))
    async with running(repo.root) as app:
        for name in ("second", "third", "fourth"):
            repo.write(f"notes/{ATTENTION}", attention(row(name)))
            await app.sees(name)


async def test_a_git_folder_that_lies_elsewhere_is_watched(repo, no_timer):
    boards.install(repo)
    repo.git("init", "-q", "--separate-git-dir", str(repo.root.parent / "store"))
    async with running(repo.root) as app:
        for branch in ("second", "third", "fourth"):
            repo.git("checkout", "-qb", branch)
            await app.sees(f"· {branch}")


async def test_a_read_that_failed_is_made_again(repo, monkeypatch):
    monkeypatch.setattr(live, "TICK_SECONDS", 0.2)
    boards.install(repo)
    async with running(repo.root) as app:
        with monkeypatch.context() as broken:

            def fail(*_, **__):
                raise Refusal("The disk is away.")

            broken.setattr(Reader, "boards", fail)
            repo.write(ATTENTION, attention(row("second")))
            await app.sees("The disk is away.")
        await app.sees("second")
        await app.wait(lambda: app.board.snapshot.is_checked and not app.board.warning)


async def test_a_proposal_that_is_read_late_is_still_checked(repo, monkeypatch, no_timer):
    boards.install(repo)
    repo.commit()
    side = repo.clone("side")
    path = f".ctx/proposals/{side.propose()}.json"
    repo.replace("app/tax.py", "20", "25")
    repo.propose("Other", "lib/text.py")
    async with running(repo.root) as app:
        read, checks_done = Reader.quick_snapshot, threading.Event()
        monkeypatch.setattr(Reader, "quick_snapshot", lambda *a, **k: checks_done.wait(30) and read(*a, **k))
        repo.write(path, side.read(path))
        repo.write(".ctx/sources/broken.json", "{")
        await app.sees("broken.json")
        checks_done.set()
        await app.wait(lambda: app.board.snapshot.verdicts.evidence)


async def test_nothing_is_called_clear_until_it_has_been_checked(project, monkeypatch):
    may_check, check = threading.Event(), live.Live._read_slow
    monkeypatch.setattr(live.Live, "_read_slow", lambda *given: may_check.wait(30) and check(*given))
    async with open_app(project.root).run_test(size=(140, 40)) as pilot:
        app = Session(pilot)
        await app.sees("… waiting", "problems …", "─ Checking… ─")
        assert "All clear" not in app.text and "Nothing waits" not in app.text
        may_check.set()
        await app.sees("0 waiting", "problems 0", "All clear", "Nothing waits")


async def test_a_ticket_too_long_for_the_first_paint_gets_no_verb_until_it_is_read(repo, monkeypatch):
    padding = note(claim="x " * 400) * (PARTIAL_BYTES // 800)
    boards.install(repo, "review", notes=padding + note("DECISION_REQUEST", "Which?"))
    monkeypatch.setattr(live.Live, "start", lambda _: None)
    async with open_app(repo.root).run_test(size=(140, 40)) as pilot:
        app = Session(pilot)
        await app.sees("retry")
        assert not app.board.panes["inbox"].rows
        await app.press("ctrl+p")
        await app.wait(lambda: app.app.screen is not app.board)
        assert [item.tag for item in app.board.panes["inbox"].rows] == ["answer"]


async def test_the_cursor_stays_in_view_when_a_short_list_outgrows_its_pane(repo):
    repo.write(ATTENTION, attention(row("mine")))
    async with running(repo.root, (80, 24)) as app:
        await app.press("2")
        await app.sees("▌working mine")
        repo.write(ATTENTION, attention("".join(row(f"new{n}") for n in range(20)) + row("mine")))
        await app.sees("new19", "▌working mine")


async def test_the_end_of_a_long_detail_can_be_asked_for_before_it_is_drawn(repo):
    boards.install(repo, "review", notes="".join(note(claim=f"Note {n}") for n in range(200)))
    repo.write(ATTENTION, attention(row("a", status="review") + row(status="review")))
    async with running(repo.root) as app:
        detail = app.board.detail
        await app.press("j")
        await app.wait(lambda: detail.max_scroll_y)
        detail.scroll_lines(1_000_000)
        await app.wait(lambda: detail.scroll_y == detail.max_scroll_y > 400)
