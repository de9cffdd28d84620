import os
import sys
import threading
from contextlib import contextmanager

import pytest
import watchfiles

from ctx_tui.state.repo import mounts, watch, watch_sources
from ctx_tui.state.repo.workspace import Workspace
from support.repo import until


@contextmanager
def watching(repo):
    changes, warnings, stop = [], [], threading.Event()
    thread = threading.Thread(
        target=watch.Watcher(Workspace.open(repo.root), changes.append, warnings.append).run, args=(stop,)
    )
    thread.start()
    try:
        until(lambda: changes, "the watch to stand")
        yield changes, warnings
    finally:
        stop.set()
        thread.join()


def test_ignored_trees_are_not_watched_but_our_own_folders_are(repo):
    repo.write(".gitignore", "node_modules/\n*.log\ncontext_compass/\n")
    for path in ("node_modules/a/b.js", "logs/only.log", "context_compass/tickets/tasks/a.md"):
        repo.write(path, "")
    repo.request()
    folders = {
        folder.removeprefix(f"{repo.root}/")
        for folder in watch.Watcher(Workspace.open(repo.root), print, print).folders()
    }
    assert {"app", "logs", "context_compass/tickets/tasks", ".ctx/local/gates", ".git"} <= folders
    assert not any("node_modules" in folder or "objects" in folder for folder in folders)


@pytest.fixture(params=["each_folder", "whole_trees", "polled"])
def source(request, monkeypatch):
    if (request.param, sys.platform) == ("each_folder", "darwin"):
        pytest.skip("macOS does not watch that way")
    monkeypatch.setattr(watch_sources, "source_for", lambda _: getattr(watch_sources, request.param))


def heard(changes):
    return {path for paths in changes for path in paths or ()}


def test_work_and_commits_are_heard_in_each_worktree_but_not_ignored_trees(repo, source):
    repo.write(".gitignore", "node_modules/\n")
    repo.write("node_modules/a/b.js", "")
    side = repo.worktree("side")
    with watching(repo) as (changes, warnings):
        repo.write("node_modules/a/b.js", "new")
        side.write("app/tax.py", "new")
        side.commit()
        repo.remove("lib/text.py")
        wanted = (side.root / "app/tax.py", repo.root / ".git/refs/heads/side", repo.root / "lib/text.py")
        until(lambda: heard(changes).issuperset(map(str, wanted)))
    assert not warnings and not [path for path in heard(changes) if "b.js" in path or "/objects/" in path]


def test_a_second_write_within_one_second_is_heard(repo, source):
    path = repo.root / "app/tax.py"
    second = int(path.stat().st_mtime)
    with watching(repo) as (changes, _):
        for tenth in (1, 2):
            changes.clear()
            path.write_text(str(tenth))
            os.utime(path, (second, second + tenth / 10))
            until(lambda: str(path) in heard(changes))


def test_macos_gets_one_recursive_watch_for_each_worktree_in_any_spelling(repo, monkeypatch):
    side, asked, changes, stop = repo.worktree("side"), [], [], threading.Event()
    repo.git("worktree", "add", "-q", "inner")

    def as_fsevents(*paths, recursive, **_):
        asked.append((set(paths), recursive))
        yield {(watchfiles.Change.modified, f"{str(repo.root).upper()}/app/tax.py")}
        stop.set()

    monkeypatch.setattr(watchfiles, "watch", as_fsevents)
    monkeypatch.setattr(watch_sources, "sys", type("Mac", (), {"platform": "darwin"}))
    watch.Watcher(Workspace.open(repo.root), changes.append, print).run(stop)
    assert asked == [({str(repo.root), str(side.root)}, True)]
    assert heard(changes) == {str(repo.root / "app/tax.py")}


def test_only_a_drive_that_sends_no_events_is_polled(tmp_path, monkeypatch):
    (tmp_path / "mounts").write_text("/dev/sdc / ext4 rw 0 0\nC:\\134 /mnt/my\\040c 9p rw 0 0\n")
    monkeypatch.setattr(mounts, "TABLE", tmp_path / "mounts")
    places = ("/mnt/my c/shop", "/mnt/my cd", "/home/me")
    polls = [watch_sources.source_for(tmp_path / place) is watch_sources.polled for place in places]
    assert polls == [True, False, False]


def test_a_file_in_a_new_folder_is_reported_from_then_on(repo, source):
    with watching(repo) as (changes, _):
        repo.write("a/b/c.txt", "one")
        until(lambda: changes.count(None) >= 2, "a rescan")
        changes.clear()

        def is_reported():
            repo.write("a/b/c.txt", "two")  # again and again, as a second rescan may be under way
            return any(str(repo.root / "a/b/c.txt") in (paths or ()) for paths in changes)

        assert until(is_reported)


def test_when_watching_is_impossible_it_polls_and_says_why(repo, monkeypatch):
    def refuse(*_, **__):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    monkeypatch.setattr(watch, "POLL_SECONDS", 0.01)
    with watching(repo) as (changes, warnings):
        assert warnings == ["OS file watch limit reached"] and changes[0] is None
