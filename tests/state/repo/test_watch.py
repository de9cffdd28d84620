import threading
from contextlib import contextmanager

import watchfiles

from ctx_tui.state.repo import watch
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


def test_a_file_in_a_new_folder_is_reported_from_then_on(repo):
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
