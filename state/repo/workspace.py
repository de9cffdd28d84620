"""A clone and its worktrees."""

import os
from dataclasses import dataclass
from pathlib import Path

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.errors import UsageError

JOURNAL = "journal"

_PROJECT_MARKERS = (".ctx", ".slate", "context_compass")


@dataclass(frozen=True)
class Worktree:
    root: Path
    label: str = ""
    """Empty for the primary checkout."""


@dataclass(frozen=True)
class Workspace:
    start: Path
    root: Path
    """The checkout that holds `start`."""
    primary: Path
    in_git: bool

    @classmethod
    def open(cls, start: Path) -> "Workspace":
        start = Path(os.path.realpath(start))
        if not start.is_dir():
            raise UsageError(f"{start} is not a folder. Give -C the path of a repository.")
        if root := locate.find_root(str(start)):
            return cls(start, Path(root), Path(locate.primary_root(root)), in_git=True)
        folders = (start, *start.parents)
        marked = next((f for f in folders if any((f / name).is_dir() for name in _PROJECT_MARKERS)), start)
        return cls(start, marked, marked, in_git=False)

    @property
    def local(self) -> Path:
        return self.primary / locate.LOCAL

    @property
    def token(self) -> str:
        return locate.clone_token(str(self.primary))

    def local_folder(self, name: str) -> Path:
        return Path(locate.local_folder(str(self.primary), name))

    def has_journal_notes(self) -> bool:
        """Whether a write may need settling. It is here so that asking does not import the journal."""
        return any((self.local / JOURNAL).glob("*.json"))

    def worktrees(self) -> list[Worktree]:
        """The primary checkout, then each linked worktree that still exists."""
        found = [Worktree(self.primary)]
        for entry in sorted(Path(locate.common_dir(str(self.root)), "worktrees").glob("*")):
            dot_git = Path(os.path.realpath(entry / locate.first_line(str(entry / "gitdir"))))
            if dot_git.is_file() and dot_git.parent != self.primary:
                found.append(Worktree(dot_git.parent, entry.name))
        return found

    def worktree(self, label: str) -> Worktree:
        for worktree in self.worktrees():
            if worktree.label == label:
                return worktree
        raise UsageError(f"The worktree {label} is gone. See `git worktree list`.")

    @property
    def here(self) -> Worktree:
        return next((tree for tree in self.worktrees() if tree.root == self.root), Worktree(self.root))

    def branch(self) -> str:
        """The branch's name, or the short id of a detached HEAD."""
        head = locate.first_line(os.path.join(locate.git_dir(str(self.root)), "HEAD"))
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:7]

    def require_git(self) -> None:
        if not self.in_git:
            raise UsageError(f"{self.start} is not in a Git repository. Run `git init`, or use -C DIR.")
