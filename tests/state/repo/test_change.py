import errno
import os
import shutil
import stat
from functools import partial
from itertools import count

import pytest

from ctx_tui.state.actions import ticket_review
from ctx_tui.state.actions.lookup import find_work
from ctx_tui.state.repo import change
from ctx_tui.state.repo.errors import Conflict, Refusal
from support import boards
from support.crash import forked, killed_at, killed_when
from support.repo import Repo

LOG = "artifacts/logs/"


@pytest.fixture
def ticket(repo):
    repo.write(boards.ARTIFACTS, boards.artifacts(boards.artifact(LOG)))
    repo.write(f"context_compass/{LOG}run.txt", "output\n")
    return boards.install(repo, "review")


def accepting(repo):
    context = repo.context()
    return context.workspace, ticket_review.accept(context, [find_work(context, "retry")])


def accept(repo):
    repo.ctx("ticket", "accept", "retry", "--delete", LOG, "--yes")


def crash(repo, step):
    return killed_at(step, lambda: accept(repo))


def crash_once_committed(repo):
    assert killed_when((repo.root / ".ctx/local/journal/committed.json").exists, lambda: accept(repo))


def test_an_edit_elsewhere_between_preview_and_confirm_is_kept(repo, ticket):
    workspace, plan = accepting(repo)
    repo.replace(
        boards.ATTENTION,
        "<!-- END USER-DEFINED: active",
        boards.row("other") + "<!-- END USER-DEFINED: active",
    )
    repo.replace(ticket, "## Notes\n", "## Notes\n" + boards.note(claim="A late note."))
    change.apply(workspace, plan)
    assert [row["work_item"] for row in repo.status()["attention"]] == ["other"]
    closed = repo.read(f"context_compass/{boards.ticket_path('retry', 'completed/')}")
    assert "A late note." in closed and "- Status: done" in closed


def test_a_change_to_the_previewed_lines_refuses_the_whole_plan(repo, ticket):
    workspace, plan = accepting(repo)
    repo.replace(boards.ATTENTION, "| retry | review", "| retry | blocked")
    before = repo.files()
    with pytest.raises(Conflict, match=r"attention_board\.md has changed"):
        change.apply(workspace, plan)
    assert repo.files() == before


def test_two_people_cannot_both_decide_one_item(repo, ticket):
    first, second = accepting(repo), accepting(repo)
    change.apply(*first)
    with pytest.raises(Conflict):
        change.apply(*second)
    assert len(repo.status()["closed"]) == 1


def test_a_kill_at_any_step_leaves_the_closure_whole_or_absent(repo, ticket, tmp_path):
    before, outcomes = repo.files(), set()
    for step in count():
        copy = Repo(shutil.copytree(repo.root, tmp_path / f"copy{step}"))
        killed = crash(copy, step)
        status, after = copy.status(), copy.files()
        outcomes.add(after == before)
        if after != before:
            assert (len(status["attention"]), len(status["closed"]), len(status["cleared"])) == (0, 1, 1)
            assert ticket not in after and not any(name.endswith((".tmp", "run.txt")) for name in after)
            assert copy.json("ledger", "verify")["entries"] == 1
        if not killed:
            break
    assert outcomes == {True, False} and step > 10


def test_recovery_never_overwrites_a_later_edit(repo, ticket):
    before = repo.files()
    crash_once_committed(repo)
    repo.replace(boards.ATTENTION, "| retry | review", "| retry | blocked")
    edited = repo.read(boards.ATTENTION).encode()
    repo.status()
    assert repo.files() == before | {boards.ATTENTION: edited}


def test_a_full_disk_writes_nothing_and_says_so(repo, ticket, monkeypatch):
    (workspace, plan), before, calls = accepting(repo), repo.files(), count()

    def fsync(descriptor):
        if next(calls) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(Refusal, match="No space left"):
        change.apply(workspace, plan)
    assert repo.files() == before


def test_a_journal_that_arrived_from_another_clone_is_never_replayed(repo, ticket, tmp_path):
    crash_once_committed(repo)
    before, copy = repo.files(), Repo(shutil.copytree(repo.root, tmp_path / "copy"))
    assert "journal" in copy.problem_codes()
    assert repo.files() == before


def test_undo_restores_every_byte_and_mode(repo, ticket):
    (repo.root / "context_compass" / LOG / "run.txt").chmod(0o751)
    (repo.root / "context_compass" / LOG / "link").symlink_to("run.txt")
    before = repo.files("context_compass")
    repo.ctx("ticket", "accept", "retry", "--delete", LOG, "--yes")
    assert not (repo.root / "context_compass" / LOG).exists()
    repo.ctx("undo", "--yes")
    assert repo.files("context_compass") == before
    assert stat.S_IMODE((repo.root / "context_compass" / LOG / "run.txt").stat().st_mode) == 0o751
    assert os.readlink(repo.root / "context_compass" / LOG / "link") == "run.txt"
    assert repo.json("ledger", "verify")["entries"] == 2
    assert "nothing to undo" in repo.ctx("undo", "--yes", code=1).err


def test_undo_keeps_later_edits_elsewhere_and_refuses_if_its_lines_changed(repo, ticket):
    repo.ctx("ticket", "accept", "retry", "--yes")
    repo.replace(boards.ATTENTION, "| retry | done", "| retry | DONE")
    assert "has changed in the lines" in repo.ctx("undo", "--yes", code=1).err
    repo.replace(boards.ATTENTION, "| retry | DONE", "| retry | done")
    repo.ctx("mail", "send", "--from", "a", "--to", "b", "Hello")
    repo.ctx("undo", "--yes")
    status = repo.status()
    assert (len(status["attention"]), len(status["alerts"]), status["closed"]) == (1, 1, [])


def test_a_symlinked_board_stays_a_symlink_and_keeps_its_mode(repo, ticket):
    board = repo.root / boards.ATTENTION
    board.rename(repo.root / "board.md")
    board.symlink_to("../board.md")
    (repo.root / "board.md").chmod(0o640)
    repo.ctx("ticket", "accept", "retry", "--yes")
    assert board.is_symlink() and "| retry | done" in repo.read("board.md")
    assert stat.S_IMODE(board.stat().st_mode) == 0o640


def test_a_symlink_never_leads_a_write_out_of_the_repository(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo.root / "context_compass").symlink_to(tmp_path / "outside")
    assert "outside the repository" in repo.ctx("ticket", "new", "Escape", code=1).err
    assert not list((tmp_path / "outside").iterdir())


def test_eight_processes_lose_no_note_and_no_message(project, monkeypatch):
    monkeypatch.setattr(change, "LOCK_TIMEOUT", 600)  # the lock has no queue, and the machine may be busy
    project.ticket()

    def write(me):
        for n in range(25):
            project.ctx("ticket", "note", "fix_rounding", "--type", "PLAN", "--claim", f"{me}-{n}")
            project.ctx("mail", "send", "--from", me, "--to", "reader", f"{me}-{n}")

    writers = [forked(partial(write, f"w{n}")) for n in range(8)]
    assert [wait() for wait in writers] == [0] * 8
    status, expected = project.status(), sorted(f"w{w}-{n}" for w in range(8) for n in range(25))
    assert sorted(note["claim"] for note in status["tickets"][0]["notes"]) == expected
    assert sorted(message["claim"] for message in status["messages"]) == expected
    assert len({(m["from"], m["datetime"]) for m in status["messages"]}) == len(status["alerts"]) == 200
    assert project.json("ledger", "verify")["findings"] == []


def test_an_action_that_cannot_be_undone_can_be_skipped(repo, ticket):
    repo.ctx("ticket", "priority", "retry", "p0")
    repo.ctx("mail", "send", "--to", "b", "Hello")
    repo.ctx("mail", "read", "--as", "b")
    assert "--skip" in repo.ctx("undo", "--yes", code=1).err
    repo.ctx("undo", "--skip", "--yes")
    repo.ctx("undo", "--yes")
    assert "p0" not in repo.read(ticket)
