"""Every file at every step of the current branch, from one pass over its history."""

import os
from bisect import bisect_right
from functools import cached_property, lru_cache, partial

from ctx_tui.state.repo.commits import Commit, commit_that_changed
from ctx_tui.state.repo.git import SUBMODULE_MODE, Git
from ctx_tui.state.repo.tree import Listing
from ctx_tui.state.repo.ui_priority import give_way

MAX_STEPS = 20_000
"""Older history counts as one step."""


class Timeline:
    """Steps are the commits along first parents, oldest first. A merge is one step."""

    def __init__(self, git: Git, head: str) -> None:
        self.git = git
        listed = git.run("rev-list", "--first-parent", f"-{MAX_STEPS}", head, "--") if head else b""
        self.commits = listed.decode().split()[::-1]
        self.is_cut = bool(self.commits) and self.commits[0] in git.shallow_commits()
        """The clone lacks what came before the first step."""
        self.changed: list[list[str]] = [[] for _ in self.commits]
        self.submodule_commits: set[str] = set()
        self._steps: dict[str, list[int]] = {}
        self._blobs: dict[str, list[str]] = {}
        self.renames = lru_cache(maxsize=256)(self._renames)
        self._commit_that_changed = lru_cache(maxsize=1024)(partial(commit_that_changed, git))
        if self.commits:
            self._read()

    @property
    def last(self) -> int:
        return len(self.commits) - 1

    @cached_property
    def ever(self) -> Listing:
        """Every path that there has been."""
        return Listing(list(self._steps))

    def steps_of(self, path: str) -> list[int]:
        """Those that added, changed or removed the file."""
        return self._steps.get(path, [])

    def blob(self, path: str, step: int) -> str:
        """Empty if there was no such file then."""
        place = bisect_right(self._steps.get(path, ()), step)
        return self._blobs[path][place - 1] if place else ""

    def commit_that_changed(self, step: int, path: str, word: str) -> Commit:
        """Within a merge, the commit of the branch that changed how often the file has the word."""
        commit = self.commits[step]
        is_merge = commit in self._merges
        return self._commit_that_changed(commit, *((path, word) if is_merge else ("", "")))

    @cached_property
    def _merges(self) -> set[str]:
        return set(
            self.git.run("rev-list", "--first-parent", "--merges", self.commits[-1], "--").decode().split()
        )

    def _renames(self, step: int) -> dict[str, str]:
        """Old path to new path."""
        paths = self.changed[step]
        if not step or all(self.blob(p, step) for p in paths) or all(self.blob(p, step - 1) for p in paths):
            return {}
        return self.git.renames_between(self.commits[step - 1], self.commits[step])

    def _read(self) -> None:
        root = self.git.run("ls-tree", "-r", "-z", self.commits[0])
        for entry in os.fsdecode(root).split("\0")[:-1]:
            about, _, path = entry.partition("\t")
            mode, _, blob = about.split()
            self._add(0, path, mode, blob)
        pairs = "".join(f"{new} {old}\n" for old, new in zip(self.commits, self.commits[1:], strict=False))
        options = (
            "--stdin",
            "-r",
            "-z",
            "--always",
            "--no-renames",
            "--no-abbrev",
            "--ignore-submodules=none",
        )
        fields = iter(os.fsdecode(self.git.run("diff-tree", *options, stdin=pairs.encode())).split("\0")[:-1])
        step = 0
        for field in fields:
            if field.startswith(":"):
                _, mode, _, blob, status = field.split()
                self._add(step, next(fields), mode, "" if status == "D" else blob)
            else:
                step += 1
                give_way()

    def _add(self, step: int, path: str, mode: str, blob: str) -> None:
        if mode == SUBMODULE_MODE:
            self.submodule_commits.add(blob)
        self.changed[step].append(path)
        self._steps.setdefault(path, []).append(step)
        self._blobs.setdefault(path, []).append(blob)
