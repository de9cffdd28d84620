"""The checkouts of a clone, and the verdicts on its docs. This part of the reader loads no board or gate."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_tui.state.docs import known
from ctx_tui.state.repo import config
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.home import HomeCheckout
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.watch import is_git_path
from ctx_tui.state.repo.workspace import Workspace

if TYPE_CHECKING:
    from ctx_tui.state.docs.judge import Judge
    from ctx_tui.state.docs.model import Doc

Progress = Callable[[Sequence["Doc"], int], object]
"""Hears of the docs that are judged so far, and of how many are left."""


class DocsReader:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.primary = HomeCheckout(workspace.primary)
        self._trees: dict[Path, Checkout] = {workspace.primary: self.primary}

    def tree(self, root: Path) -> Checkout:
        return self._trees.get(root) or self._trees.setdefault(root, Checkout(root))

    def tree_of(self, worktree: str) -> Checkout:
        return self.tree(self.workspace.worktree(worktree).root)

    @cached_property
    def judge(self) -> "Judge":
        """Docs are judged in the checkout that we were started in."""
        from ctx_tui.state.docs.judge import Judge  # not needed for the app's first paint

        return Judge(self.workspace, self.tree(self.workspace.root))

    def notice(self, changed: Iterable[str] | None) -> None:
        """Forget what these absolute paths may have outdated. None means that anything may have changed."""
        paths = None if changed is None or any(map(is_git_path, changed)) else list(changed)
        for root, tree in list(self._trees.items()):
            inside = (
                None
                if paths is None
                else [p[len(str(root)) + 1 :] for p in paths if p.startswith(f"{root}/")]
            )
            tree.notice(inside)
            if root == self.workspace.root:
                self.judge.notice(inside)

    def settings(self, problems: list[Problem]) -> config.Config:
        return config.load_or_report(self.primary, problems)

    def docs(self, problems: list[Problem], progress: Progress | None = None) -> tuple["Doc", ...]:
        if not self.workspace.in_git:
            return ()
        docs, paths = [], self.judge.paths(self.settings(problems))
        for doc in self.judge.each(paths, problems):
            docs.append(doc)
            if progress:
                progress(docs, len(paths) - len(docs))
        self.remember_stale_lines(docs)
        return tuple(docs)

    def remember_stale_lines(self, docs: Sequence["Doc"]) -> None:
        """Only a hook reads them, so a repository without one gets no file."""
        if self.settings([]).hosts or self.workspace.local.is_dir():
            with suppress(OSError, Refusal):
                known.remember(
                    str(self.workspace.primary), str(self.workspace.root), self.judge.stale_lines(docs)
                )
