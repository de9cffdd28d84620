"""A clone and its worktrees."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.errors import UsageError

JOURNAL = "journal"

_PROJECT_MARKERS = (".ctx", ".slate", "context_compass")


class Worktree(NamedTuple):
    root: Path
    label: str = ""
    """Empty for the primary checkout."""


@dataclass(frozen=True)
class Workspace:
    start: Path
    root: Path
    """The checkout that holds `start`."""
    primary: Path
    """The home checkout."""
    in_git: bool

    @classmethod
    def open(cls, start: Path) -> "Workspace":
        start = Path(os.path.realpath(start))
        if not start.is_dir():
            raise UsageError(f"{start} is not a folder. Give -C the path of a repository.")
        if root := locate.find_root(str(start)):
            primary = Path(locate.primary_root(root))
            if not locate.is_bare(locate.git_dir(root)):
                return cls(start, Path(root), primary, in_git=True)
            if primary == Path(root):
                raise UsageError(f"{root} is a bare clone with no worktree. Add one with `git worktree add`.")
            return cls(primary, primary, primary, in_git=True)
        folders = (start, *start.parents)
        marked = next((f for f in folders if any((f / name).is_dir() for name in _PROJECT_MARKERS)), start)
        return cls(start, marked, marked, in_git=False)

    @property
    def local(self) -> Path:
        return self.primary / locate.LOCAL

    @property
    def token(self) -> str:
        return locate.clone_token(str(self.primary))

    def owns(self, stored_token: object) -> bool:
        return locate.is_same_clone(stored_token, self.token)

    def relocated(self, stored_token: str, path: Path) -> Path:
        """Where a path that was stored under that token is now, if our folder or one above it was renamed."""
        old, new = Path(stored_token.partition(":")[2]), self.primary
        while not path.is_relative_to(old) and old.name and old.name == new.name:
            old, new = old.parent, new.parent
        return new / path.relative_to(old) if path.is_relative_to(old) else path

    def local_folder(self, name: str) -> Path:
        return Path(locate.local_folder(str(self.primary), name))

    def has_journal_notes(self) -> bool:
        """Whether a write may need settling. It is here so that asking does not import the journal."""
        return any((self.local / JOURNAL).glob("*.json"))

    def worktrees(self) -> list[Worktree]:
        """The primary checkout, then each linked worktree that still exists."""
        linked = locate.linked_worktrees(locate.common_dir(str(self.root))).items()
        others = (Worktree(Path(root), name) for name, root in linked if Path(root) != self.primary)
        return [Worktree(self.primary), *others]

    def worktree(self, label: str) -> Worktree:
        for worktree in self.worktrees() if label else [Worktree(self.primary)]:
            if worktree.label == label:
                return worktree
        raise UsageError(f"The worktree {label} is gone. See `git worktree list`.")

    @property
    def here(self) -> Worktree:
        is_home = self.root == self.primary
        return Worktree(self.root, "" if is_home else os.path.basename(locate.git_dir(str(self.root))))

    def branch(self) -> str:
        """The branch's name, or the short id of a detached HEAD."""
        head = locate.head(locate.git_dir(str(self.root)))
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:7]

    def require_git(self) -> None:
        if not self.in_git:
            raise UsageError(f"{self.start} is not in a Git repository. Run `git init`, or use -C DIR.")
