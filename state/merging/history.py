"""What Git knows of a merge: the commits on each side, and each side's version of a file."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.text import conflict_line, split_lines
from ctx_tui.state.repo.tree import Checkout, CommitTree


class MergedCommits(NamedTuple):
    base: str
    """Empty if the sides have no common ancestor."""
    ours: str
    theirs: str


def added_on_any_branch(git: Git, folder: str, since: str) -> list[str]:
    options = ("-z", "--format=", "--name-only", "--no-renames", "--diff-filter=A", "--full-history")
    listed = git.run(
        "log",
        "--branches",
        "--remotes",
        f"--since={since}",
        *options,
        "--",
        f":(literal){folder}",
        allow=(128,),
    )
    return os.fsdecode(listed).split("\0")[:-1]


class MergeHistory:
    def __init__(self, tree: Checkout) -> None:
        self._git, self._folder = tree.git, Path(locate.git_dir(str(tree.root)))

    def file_at(self, commit: str, path: str | None) -> bytes | None:
        return CommitTree(self._git, commit).read(path) if commit and path else None

    def versions(self, path: str) -> list[bytes | None]:
        """The base, ours and theirs. None where there is none, or Git no longer knows."""
        if path in self.unmerged:
            blobs = (self.unmerged[path].get(stage) for stage in "123")
            return [self._git.run("cat-file", "blob", blob) if blob else None for blob in blobs]
        commits = self.in_progress or self._merge_that_marked(path)
        return [self.file_at(commit, path) for commit in commits] if commits else [None, None, None]

    @cached_property
    def unmerged(self) -> dict[str, dict[str, str]]:
        """The blob of each stage, by path."""
        stages: dict[str, dict[str, str]] = {}
        listed = self._git.run("ls-files", "-zu") if self._folder.is_dir() else b""
        for entry in os.fsdecode(listed).split("\0")[:-1]:
            about, _, path = entry.partition("\t")
            _, blob, stage = about.split()
            stages.setdefault(path, {})[stage] = blob
        return stages

    @cached_property
    def in_progress(self) -> MergedCommits | None:
        """Of a merge, rebase, cherry-pick, revert or squash that has stopped."""
        git = self._git
        if other := self._commit_in("MERGE_HEAD"):
            return MergedCommits(git.merge_base(other), git.commit_id(), other)
        if other := self._commit_in("REVERT_HEAD"):
            return MergedCommits(other, git.commit_id(), git.commit_id(f"{other}^"))
        if not self.unmerged:  # a rebase also stops to let a commit be edited
            return None
        if other := self._commit_in("CHERRY_PICK_HEAD") or self._being_rebased():
            return MergedCommits(git.commit_id(f"{other}^"), git.commit_id(), other)
        with suppress(OSError):
            message = (self._folder / "SQUASH_MSG").read_text(errors="replace")
            if squashed := re.search(r"(?m)^commit ([0-9a-f]{40,})", message):
                return MergedCommits(git.merge_base(squashed[1]), git.commit_id(), squashed[1])
        return None

    def _commit_in(self, name: str) -> str:
        return locate.first_line(str(self._folder / name))

    def _being_rebased(self) -> str:
        """Git can leave REBASE_HEAD behind when it is done."""
        is_running = any((self._folder / name).is_dir() for name in ("rebase-merge", "rebase-apply"))
        return self._commit_in("REBASE_HEAD") if is_running else ""

    def _merge_that_marked(self, path: str) -> MergedCommits | None:
        """The last merge that touched the file, if it was committed with markers in it."""
        if not self._folder.is_dir():
            return None
        found = self._git.run("rev-list", "-1", "--merges", "HEAD", "--", f":(literal){path}", allow=(128,))
        merge = found.decode().strip()
        if not conflict_line(split_lines(self.file_at(merge, path) or b"")):
            return None
        ours, theirs = self._git.commit_id(f"{merge}^1"), self._git.commit_id(f"{merge}^2")
        return MergedCommits(
            self._git.run("merge-base", ours, theirs, allow=(1,)).decode().strip(), ours, theirs
        )
