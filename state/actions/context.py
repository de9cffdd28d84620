"""Who acts, when, and on which files."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_tui.state.boards.install import find_install
from ctx_tui.state.boards.model import Boards
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.repo import config, times
from ctx_tui.state.repo.config import AgentAccess
from ctx_tui.state.repo.errors import Refusal, Unfilled
from ctx_tui.state.repo.plan import Actor, Draft
from ctx_tui.state.repo.text import one_line
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot.reader import Reader, human_name

if TYPE_CHECKING:
    from ctx_tui.state.boards.board_edit import BoardEditor


def human(workspace: Workspace) -> Actor:
    return Actor(human_name(workspace), human=True)


def required(text: str, what: str) -> str:
    if not one_line(text):
        raise Unfilled(f"{what} is needed.")
    return text.strip()


class Context:
    """Plans made from one context all start from the same file contents, so a preview can be redrawn."""

    def __init__(
        self, reader: Reader, actor: Actor, caller: Gate | None = None, now: datetime | None = None
    ) -> None:
        self.reader, self.workspace, self.actor = reader, reader.workspace, actor
        self.caller = caller
        """The agent run behind the action, if it is known."""
        self.now = now or times.now()
        self.stamp = times.stamp(self.now)
        self._seen: dict[Path, bytes | None] = {}

    @classmethod
    def of_human(cls, reader: Reader) -> Context:
        return cls(reader, Actor(reader.human, human=True))

    def renewed(self) -> Context:
        """The same actor, looking at the files afresh."""
        return Context(self.reader, self.actor, self.caller)

    def root(self, worktree: str | None = None) -> Path:
        """None is the worktree that we were started in."""
        return self.workspace.root if worktree is None else self.workspace.worktree(worktree).root

    def tree(self, worktree: str | None = None) -> Checkout:
        return self.reader.tree(self.root(worktree))

    def draft(self, worktree: str | None = None) -> Draft:
        return Draft(self.workspace, self.actor, self.root(worktree), self._seen)

    def write_config(self, draft: Draft, values: Mapping[str, str | list[str]]) -> None:
        """Change the config that is in force, wherever it is held."""
        root = self.reader.primary.root_of(config.PATH)
        if root != self.workspace.primary:
            draft.allow(root)
        config.write(draft, root, values)

    def label_of(self, root: Path) -> str:
        return next((tree.label for tree in self.workspace.worktrees() if tree.root == root), "")

    @cached_property
    def board_home(self) -> str:
        """The worktree that takes new rows: the home checkout, unless only this one has boards."""
        here = self.workspace.here
        is_only_here = (
            here.label and not find_install(self.reader.primary, "") and find_install(self.tree(), "")
        )
        return here.label if is_only_here else ""

    def editor(self, draft: Draft, worktree: str | None = None) -> BoardEditor:
        from ctx_tui.state.boards.board_edit import BoardEditor  # most commands edit no board

        root = self.root(worktree)
        return BoardEditor(draft, self.reader.tree(root), self.reader.own_boards(root))

    @cached_property
    def boards(self) -> Boards:
        return self.reader.boards()

    def gate(self, key: str) -> Gate | None:
        return next((gate for gate in self.reader.gates() if gate.key == key), None)

    def require_access(self) -> None:
        """The ceiling on agents' writes. The config is read on every call."""
        if not self.actor.human and config.load(self.reader.primary).access is not AgentAccess.FULL:
            raise Refusal(
                "Agents have read access only. The human can lift that with `ctx-tui agent access full`."
            )
