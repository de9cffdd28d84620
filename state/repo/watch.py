"""Report changed paths in every worktree, without watching ignored trees."""

import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.git import Git, GitError
from ctx_tui.state.repo.workspace import Workspace

POLL_SECONDS = 3.0

# Ours to read even where the user has Git ignore them.
_ALWAYS_WATCHED = {".ctx", ".slate", "context_compass"}
_GIT_FOLDERS = ("refs/heads", "reftable", "worktrees", "info")
_NEVER_WATCHED = tuple(
    f"{locate.LOCAL}/{name}" for name in ("cache", "journal", "undo", "logs", "retired", "objects")
)

Changes = frozenset[str] | None
"""Absolute paths, or None when anything may have changed."""


def is_git_path(path: str) -> bool:
    """The watcher reports Git's own files as under `.git`, wherever they really are."""
    return "/.git/" in path


class Watcher:
    def __init__(
        self,
        workspace: Workspace,
        on_change: Callable[[Changes], None],
        on_polling: Callable[[str], None],
        *,
        install: Callable[[], str] = str,
        relaxed: bool = False,
    ) -> None:
        """`install` gives the folder of the boards, which is watched even if Git ignores it."""
        self._install, self._git_folders = install, dict[str, str]()
        self._step_ms = 250 if relaxed else 25
        self._workspace, self._on_change, self._on_polling = workspace, on_change, on_polling
        self._roots: list[Path] = []

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._watch(stop)
            except FileNotFoundError:  # a folder went between listing and watching
                stop.wait(0.05)
            except (OSError, RuntimeError) as error:
                self._on_polling(str(getattr(error, "strerror", None) or error))
                while not stop.wait(POLL_SECONDS):
                    self._on_change(None)

    def folders(self) -> set[str]:
        if not self._workspace.root.is_dir():
            self._on_change(None)
            raise OSError("the folder no longer exists")
        self._roots = [worktree.root for worktree in self._workspace.worktrees()]
        found = {folder for root in self._roots for folder in self._work_folders(root)}
        if self._workspace.in_git:
            common = locate.common_dir(str(self._workspace.root))
            inner = (folder for name in _GIT_FOLDERS for folder, _, _ in os.walk(os.path.join(common, name)))
            dot_git = f"{self._workspace.primary}/.git"
            self._git_folders = {folder: dot_git + folder[len(common) :] for folder in (common, *inner)}
        return found | set(self._git_folders)

    def _watch(self, stop: threading.Event) -> None:
        """Return when the set of folders has to change."""
        from ctx_tui.state.repo.watch_sources import source_for

        install, folders = self._install(), self.folders()
        batches = source_for(self._workspace.root)(folders, stop, self._step_ms)
        for number, batch in enumerate(batches):
            if number == 0:  # the watch now stands: catch up on what happened while it did not
                self._on_change(None)
                if self.folders() != folders:
                    return
            changed = frozenset(filter(self._matters, map(self._reported, batch)))
            if changed:
                self._on_change(changed)
            added = [path for path, is_new in batch.items() if is_new and os.path.isdir(path)]
            if self._needs_watching(added) or any(
                path.endswith((".gitignore", "/gitdir")) for path in changed
            ):
                return
            if not self._workspace.root.is_dir() or self._install() != install:
                return

    def _reported(self, path: str) -> str:
        folder, name = os.path.split(path)
        return os.path.join(self._git_folders.get(folder, folder), name)

    def _matters(self, path: str) -> bool:
        if is_git_path(path):
            return not path.endswith(".lock")
        return not path.endswith((".tmp", ".db-shm")) and not any(
            f"/{name}" in path for name in _NEVER_WATCHED
        )

    def _needs_watching(self, added: Iterable[str]) -> bool:
        for path in filter(self._matters, added):
            root = max((root for root in self._roots if Path(path).is_relative_to(root)), default=None)
            if root is None or is_git_path(self._reported(path)):
                return True
            relative = Path(path).relative_to(root)
            if self._is_ours(relative.as_posix()) or not self._ignored(root, relative):
                return True
        return False

    def _ignored(self, root: Path, relative: Path) -> bool:
        try:
            return not self._workspace.in_git or bool(Git(root).ignored([relative.as_posix()]))
        except GitError:
            return True

    def _work_folders(self, root: Path) -> list[str]:
        try:
            ignored = Git(root).ignored_folders() if self._workspace.in_git else None
        except GitError:
            ignored = None  # with no ignore rules to go by, watch only our own folders
        found = []
        for folder, children, _ in os.walk(root):
            found.append(folder)
            prefix = f"{folder}/"[len(str(root)) + 1 :]
            children[:] = [name for name in children if self._is_watched(prefix + name, ignored)]
        return found

    def _is_watched(self, folder: str, ignored: set[str] | None) -> bool:
        parts = folder.split("/")
        if parts[-1] == ".git" or folder in _NEVER_WATCHED:
            return False
        return self._is_ours(folder) or (
            ignored is not None and folder not in ignored and not ignored.intersection(_parents(parts))
        )

    def _is_ours(self, folder: str) -> bool:
        """Inside one of our folders, though not deep among artifacts, or on the way to the install."""
        install = self._install()
        is_inside = folder.partition("/")[0] in _ALWAYS_WATCHED or folder.startswith(f"{install}/")
        return (is_inside and "/artifacts/" not in folder) or f"{install}/".startswith(f"{folder}/")


def _parents(parts: list[str]) -> list[str]:
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]
